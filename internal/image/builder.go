package image

import (
	"reflect"
	"slices"

	"github.com/entities/entities/internal/column"
	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/sparse"
	"github.com/entities/entities/internal/tree"
)

// A Builder makes an image from data that is not trusted. It raises a fault for
// whatever would break the image's invariants.
type Builder struct {
	img      Image
	maxSlots int
	slots    []claim
	tables   []*core.Table // beside img.Tables
	orders   map[reflect.Type][]ids.ID
	tree     tree.Tree
}

type claim struct {
	generation uint32
	use        int32 // the entity's table plus one, or one of these
}

const (
	unclaimed = -iota
	free
	skipped
)

// NewBuilder returns a builder that refuses slots from maxSlots on.
func NewBuilder(maxSlots int) *Builder {
	return &Builder{maxSlots: min(maxSlots, ids.MaxSlots), orders: map[reflect.Type][]ids.ID{}}
}

// Reach makes the world have at least n slots.
func (b *Builder) Reach(n int64) {
	if n > int64(b.maxSlots) {
		fault.Raise("slot %d is far beyond what a file of this size needs; use numbers below %d", n-1, b.maxSlots)
	}
	if n := int(n); n > len(b.slots) {
		b.slots = slices.Grow(b.slots, n-len(b.slots))[:n]
	}
}

func (b *Builder) claim(id ids.ID, use int32) {
	if uint(id.Index()) >= uint(len(b.slots)) {
		b.Reach(int64(id.Index()) + 1)
	}
	switch taken := b.slots[id.Index()]; {
	case id.Generation() == 0:
		fault.Raise("no entity can have the ID %v; generations begin at 1", id)
	case taken.use != unclaimed:
		fault.Raise("duplicate ID: the slot of %v is taken by %v; give it a slot of its own, or no ID", id, ids.New(id.Index(), taken.generation))
	}
	b.slots[id.Index()] = claim{id.Generation(), use}
}

// Free adds a free slot by its next ID, to be issued before those added so far.
func (b *Builder) Free(next ids.ID) {
	b.claim(next, free)
	b.img.Free = append(b.img.Free, next)
}

// Retire adds a slot that has no generation left, by its last ID.
func (b *Builder) Retire(last ids.ID) {
	b.claim(last, free)
	b.img.Retired = append(b.img.Retired, last.Index())
}

// Skip adds an entity that is left out, so its ID is dead.
func (b *Builder) Skip(id ids.ID) {
	b.claim(id, skipped)
	b.release(id)
}

func (b *Builder) release(id ids.ID) {
	slots := ids.Slots{Free: b.img.Free, Retired: b.img.Retired}
	slots.Release(id)
	b.img.Free, b.img.Retired = slots.Free, slots.Retired
}

// Table adds the table of a type, and returns its rows for the caller to Push. A
// sidecar field there may point at any memory. Each owner must be given to Own.
func (b *Builder) Table(t *core.Table) *column.Column {
	if slices.Contains(b.tables, t) {
		fault.Raise("duplicate key: the entities of %v are listed twice; merge the two lists", t.Type)
	}
	b.tables, b.img.Tables = append(b.tables, t), append(b.img.Tables, Table{b.img.column(t.Type), t.Layout})
	return b.img.column(t.Type)
}

// Own adds an entity of the table added last.
func (b *Builder) Own(id ids.ID) { b.claim(id, int32(len(b.tables))) }

// FillGaps frees each slot not yet added, past the last generation that is said
// to be in use for it, and gives an ID to each row whose owner is zero.
func (b *Builder) FillGaps(used func(slot uint32) (generation uint32)) {
	listed := b.img.Free
	b.img.Free = nil
	for i, c := range slices.Backward(b.slots) {
		if c.use == unclaimed {
			b.slots[i].use = free
			b.release(ids.New(uint32(i), used(uint32(i))))
		}
	}
	b.img.Free = append(b.img.Free, listed...)
	for number, t := range b.img.Tables {
		for row, id := range t.Owners {
			if id != (ids.ID{}) {
				continue
			}
			if last := len(b.img.Free) - 1; last >= 0 {
				id, b.img.Free = b.img.Free[last], b.img.Free[:last]
			} else {
				id, b.slots = ids.New(uint32(len(b.slots)), 1), append(b.slots, claim{})
			}
			t.Owners[row], b.slots[id.Index()] = id, claim{id.Generation(), int32(number) + 1}
		}
	}
}

func (b *Builder) use(id ids.ID) int32 {
	if uint(id.Index()) < uint(len(b.slots)) && b.slots[id.Index()].generation == id.Generation() {
		return b.slots[id.Index()].use
	}
	return unclaimed
}

// TableOf returns the table of an entity that was added, or nil.
func (b *Builder) TableOf(id ids.ID) *core.Table {
	if use := b.use(id); use > 0 {
		return b.tables[use-1]
	}
	return nil
}

// Link makes child the last child of parent, unless either was skipped.
func (b *Builder) Link(child, parent ids.ID) {
	for _, id := range [...]ids.ID{parent, child} {
		if use := b.use(id); use <= 0 && use != skipped {
			fault.Raise("the tree names %v, but no entity has that ID; remove it, or give an entity that ID", id)
		}
	}
	switch other := b.tree.Parent(child); {
	case b.use(child) == skipped || b.use(parent) == skipped:
	case other != ids.ID{}:
		fault.Raise("%v is already a child of %v; list it once", child, other)
	case b.tree.Contains(child, parent):
		fault.Raise("parent cycle: %v cannot be a child of %v, which is itself or lies below it", child, parent)
	default:
		b.tree.Link(child, parent)
	}
}

// Order says which owners come first in the pool of a type. Those without such a sidecar are ignored.
func (b *Builder) Order(sidecar reflect.Type, owners []ids.ID) { b.orders[sidecar] = owners }

// Finish returns the image. Every slot must have been added.
func (b *Builder) Finish() *Image {
	if i := slices.IndexFunc(b.slots, func(c claim) bool { return c.use == unclaimed }); i >= 0 {
		fault.Raise("the data is damaged: slot %d is neither in use nor free", i)
	}
	img := &b.img
	img.Slots = len(b.slots)
	img.setFamilies(&b.tree, b.tree.AppendParents(nil))
	for i, t := range b.tables {
		rows := img.Tables[i]
		for row, id := range rows.Owners {
			header := t.Header(rows.At(row))
			header.ID, header.Alive = id, true
		}
		for _, sidecar := range t.Sidecars {
			for row, id := range rows.Owners {
				if value := *sidecar.Pointer(rows.At(row)); value != nil {
					img.set(sidecar.Pool.Type).Put(id, value)
				}
			}
		}
	}
	img.Tables = slices.DeleteFunc(img.Tables, func(t Table) bool { return t.Live() == 0 })
	for typ, set := range img.sets { // no order depends on that of Pools
		img.Pools = append(img.Pools, Pool{ordered(set, typ, b.orders[typ]), typ})
	}
	return img
}

func ordered(set *sparse.Set, typ reflect.Type, first []ids.ID) *sparse.Set {
	if first == nil || slices.Equal(first, set.Owners) {
		return set
	}
	sorted := &sparse.Set{Column: column.New(typ, set.Live())}
	for _, id := range slices.Concat(first, set.Owners) {
		if value := set.Find(id); value != nil && sorted.Find(id) == nil {
			sorted.Put(id, value)
		}
	}
	return sorted
}
