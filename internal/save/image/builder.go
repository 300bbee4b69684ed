package image

import (
	"slices"
	"sync"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/save/codec"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

// A builder makes an image from data that is not trusted. It raises a fault for
// whatever would break the invariants of world.Contents.
type builder struct {
	img        Image
	last       *rows.List // of img.Tables
	migrations *Migrations
	maxSlots   int // slots from here on are refused
	slots      []claim
	entities   []*schema.Entity          // beside img.Tables
	numbers    map[*shape.Shape]int      // the place in those of each type, plus one
	orders     map[*shape.Shape][]ids.ID // which owners come first in each pool
	tree       ids.Tree
	positions  ids.Positions // working memory
	list       []ids.ID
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

// Builders are pooled, as their lists are as long as the world has ever been large.
var builders = sync.Pool{New: func() any { return new(builder) }}

func (l *Loader) newBuilder(maxSlots int) *builder {
	b := builders.Get().(*builder)
	b.migrations = &l.Migrations
	b.maxSlots, b.orders, b.numbers = min(maxSlots, ids.MaxSlots), map[*shape.Shape][]ids.ID{}, map[*shape.Shape]int{}
	return b
}

func (b *builder) release() {
	b.migrations, b.last = nil, nil
	b.tree.Clear()
	b.positions.Index(nil)
	b.img = Image{Contents: world.Contents{Unused: ids.Unused{Free: b.img.Free[:0]}}}
	b.slots, b.entities, b.orders, b.numbers = b.slots[:0], nil, nil, nil
	builders.Put(b)
}

// Reach makes the world have at least n slots.
func (b *builder) Reach(n int64) {
	if n > int64(b.maxSlots) && b.img.Compacted {
		schema.Raise("with %d bytes counted for each of its %d slots, the data is %w", slotBytes, n, codec.ErrTooLarge)
	}
	if n > int64(b.maxSlots) {
		schema.Raise("slot %d is far beyond what a file of this size needs; use numbers below %d", n-1, b.maxSlots)
	}
	b.slots = mem.Lengthen(b.slots, int(n))
}

func (b *builder) claim(id ids.ID, use int32) {
	if uint(id.Index()) >= uint(len(b.slots)) {
		b.Reach(int64(id.Index()) + 1)
	}
	switch taken := b.slots[id.Index()]; {
	case id.Generation() == 0:
		schema.Raise("no entity can have the ID %v; generations begin at 1", id)
	case taken.use != unclaimed:
		schema.Raise("duplicate ID: the slot of %v is taken by %v; give it a slot of its own, or no ID", id, ids.New(id.Index(), taken.generation))
	}
	b.slots[id.Index()] = claim{id.Generation(), use}
}

// Free adds a free slot by its next ID, to be issued before those added so far.
func (b *builder) Free(next ids.ID) {
	b.claim(next, free)
	b.img.Free = append(b.img.Free, next)
}

const (
	slotBytes = 48 // about what a free slot takes while it is loaded
	// rangedSlots is how many slots a compacted world may have at any limit of bytes.
	rangedSlots = 1 << 18
)

// AllowRanges makes the world a compacted one, whose slots the size of its file does not bound.
func (b *builder) AllowRanges(maxBytes int64) {
	b.img.Compacted, b.maxSlots = true, max(b.maxSlots, rangedSlots, int(min(maxBytes/slotBytes, ids.MaxSlots)))
}

// FreeRange is Free for n slots, going down from the first.
func (b *builder) FreeRange(first ids.ID, n int64) {
	if !b.img.Compacted || n < 1 || n > int64(first.Index())+1 {
		schema.Raise("a range of free slots must go down from its first, in a world that is compacted")
	}
	b.Reach(int64(first.Index()) + 1)
	b.img.Free = slices.Grow(b.img.Free, int(n))
	for i := range uint32(n) {
		b.Free(ids.New(first.Index()-i, first.Generation()))
	}
}

// Retire adds a slot that has no generation left, by its last ID.
func (b *builder) Retire(last ids.ID) {
	b.claim(last, free)
	b.img.Retired = append(b.img.Retired, last.Index())
}

// Skip adds an entity that is left out, so its ID is dead.
func (b *builder) Skip(id ids.ID) {
	b.claim(id, skipped)
	b.img.Release(id)
}

// Table adds the table of a type, and returns its rows for the caller to Push. A
// sidecar field there may point at any memory. Each owner must be given to Own.
func (b *builder) Table(e *schema.Entity) *rows.List {
	if b.numbers[e.Go] != 0 {
		refuseListedTwice(e)
	}
	_, list := b.EnsureTable(e)
	return list
}

func refuseListedTwice(e *schema.Entity) {
	schema.Raise("duplicate key: the entities of %v are listed twice; merge the two lists", e.Go.Type)
}

// EnsureTable is Table for a type that may have one already. It also returns its number, counted from 1.
func (b *builder) EnsureTable(e *schema.Entity) (number int, list *rows.List) {
	if last := len(b.entities); last > 0 && b.entities[last-1] == e { // nearly always
		return last, b.last
	}
	if b.numbers[e.Go] == 0 {
		b.last = b.img.table(e.Go)
		b.img.Tables, b.entities = append(b.img.Tables, &b.img.table(e.Go).View), append(b.entities, e)
		b.numbers[e.Go] = len(b.entities)
	}
	return b.numbers[e.Go], b.img.table(e.Go)
}

// Own adds an entity of the table with the given number.
func (b *builder) Own(table int, id ids.ID) { b.claim(id, int32(table)) }

// FillGaps frees each slot not yet added, past the last generation that is said
// to be in use for it, and gives an ID to each row whose owner is zero.
func (b *builder) FillGaps(used func(slot uint32) (generation uint32)) {
	listed := b.img.Free
	b.img.Free = nil
	for i, c := range slices.Backward(b.slots) {
		if c.use == unclaimed {
			b.slots[i].use = free
			b.img.Release(ids.New(uint32(i), used(uint32(i))))
		}
	}
	b.img.Free = append(b.img.Free, listed...)
	for number, t := range b.img.Tables {
		for row, id := range t.Owners() {
			if id != (ids.ID{}) {
				continue
			}
			if len(b.img.Free) > 0 {
				id = b.img.Reuse()
			} else {
				id, b.slots = ids.New(uint32(len(b.slots)), 1), append(b.slots, claim{})
			}
			b.img.table(t.Shape()).SetOwner(row, id)
			b.slots[id.Index()] = claim{id.Generation(), int32(number) + 1}
		}
	}
}

func (b *builder) use(id ids.ID) int32 {
	if uint(id.Index()) < uint(len(b.slots)) && b.slots[id.Index()].generation == id.Generation() {
		return b.slots[id.Index()].use
	}
	return unclaimed
}

// Link makes each of children the last child of parent, unless either was skipped.
func (b *builder) Link(parent ids.ID, children ...ids.ID) {
	for _, child := range children {
		for _, id := range [...]ids.ID{parent, child} {
			if use := b.use(id); use <= 0 && use != skipped {
				schema.Raise("the tree names %v, but no entity has that ID; remove it, or give an entity that ID", id)
			}
		}
		switch other := b.tree.Parent(child); {
		case b.use(child) == skipped || b.use(parent) == skipped:
		case !other.IsZero():
			schema.Raise("%v is already a child of %v; list it once", child, other)
		case b.tree.Contains(child, parent):
			schema.Raise("parent cycle: %v cannot be a child of %v, which is itself or lies below it", child, parent)
		default:
			b.tree.Link(child, parent)
		}
	}
}

// Order says which owners come first in a pool, which a file names by a field of the first.
// If that is no longer a sidecar, there is no order to keep. Owners without such a sidecar are ignored.
func (b *builder) Order(field string, owners []ids.ID) {
	if len(owners) == 0 || b.use(owners[0]) <= 0 {
		return
	}
	// If the type is migrated, the sidecar may keep its type or its field's name.
	for _, e := range b.migrations.stages(b.entities[b.use(owners[0])-1]) {
		for _, i := range e.Find(field) {
			if t := e.Field(i).Type; t != nil && t.Kind == schema.Sidecar {
				b.orders[t.Elem.Go] = owners
			}
		}
	}
}

// Finish returns the contents. Every slot must have been added.
func (b *builder) Finish() *world.Contents {
	if i := slices.IndexFunc(b.slots, func(c claim) bool { return c.use == unclaimed }); i >= 0 {
		schema.Raise("the data is damaged: slot %d is neither in use nor free", i)
	}
	img := &b.img
	img.Slots = len(b.slots)
	img.Families, img.Children = b.tree.AppendFamilies(nil, nil, func(ids.ID) bool { return true })
	b.migrate()
	sidecars := map[*shape.Shape]*attached{}
	for _, t := range img.Tables {
		for row, id := range t.Owners() {
			mem.Field[world.Header](t.At(row), t.Shape().Base).Set(id)
		}
		for _, f := range t.Shape().Sidecars {
			a := ensure(&sidecars, f.Value, func(*attached, *shape.Shape) {})
			for row, id := range t.Owners() {
				if value := f.At(t.At(row)); value != nil {
					a.owners, a.values = append(a.owners, id), append(a.values, value)
				}
			}
		}
	}
	for s, a := range sidecars { // no order depends on that of Pools
		img.Pools = append(img.Pools, b.pool(s, a))
	}
	isEmpty := func(v *rows.View) bool { return v.Live() == 0 }
	img.Tables, img.Pools = slices.DeleteFunc(img.Tables, isEmpty), slices.DeleteFunc(img.Pools, isEmpty)
	return &img.Contents
}

// attached is the sidecars of one type, in the order of their entities.
type attached struct {
	owners []ids.ID
	values []mem.Addr
}

// pool puts sidecars in the order that the file gave. The result has no index by slot, which only the world needs.
func (b *builder) pool(s *shape.Shape, a *attached) *rows.View {
	var pool rows.List
	pool.Init(s)
	pool.Grow(len(a.owners))
	b.positions.Index(a.owners)
	for _, id := range slices.Concat(b.orders[s], a.owners) {
		if i := b.positions.Of(id); i >= 0 && a.values[i] != nil {
			pool.Assign(pool.Push(id), a.values[i])
			a.values[i] = nil
		}
	}
	return &pool.View
}
