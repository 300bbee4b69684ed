package wire

import (
	"cmp"
	"iter"
	"math/bits"
	"strings"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// A Layout says how the entities of one of the server's types are sent: as a list of leaves, each with a bit in a
// record's mask. A leaf is a field, with those of nested structs in their place. Both ends work the list out from the
// server's schema, so it is the same even if their types are not.
type Layout struct {
	Table  *world.Table // nil on a client that skips the type
	Leaves []Leaf
	// A scalar leaf is a bool, an integer or a float. Any other is a blob, whose length is sent before it.
	Scalars, Blobs []*Leaf

	parts map[*plan.Type]*Part // of the fragments that have been asked for
}

// A Leaf is the unit of change.
type Leaf struct {
	Index    int // among the scalars or the blobs
	IsScalar bool
	Scalar   codec.Scalar
	Step     float64

	// Where it is in an entity of this end.
	Type   *plan.Type // nil if this end has no such field
	Size   uintptr    // 0 likewise
	Lane   int        // 0 for the struct itself, and then its columns
	Offset uintptr    // in the lane; of a sidecar, that of its field
	Pool   *world.Pool
	Field  *plan.Field

	Bit    int32 // in a mask
	IsText bool  // it is a string, which is sent as it is
	// IsPersonal is set if the leaf can hold IDs or private parts, so that each peer may get other bytes.
	IsPersonal bool
	// isOptional is set for a sidecar or a private field, whose first byte says whether there is a value.
	isOptional bool
	stored     *codec.Schema // nil unless the ends differ
	anchor     uintptr       // the offset in the entity of the leaf, or of the pointer to its column
	path       string
}

// A LeafSet has a bit for each leaf of a layout. LastInSet stands for all that follow too.
type LeafSet uint32

// These are the last leaf that has a bit of its own, and the set of all.
const (
	LastInSet = 31
	AllLeaves = ^LeafSet(0)
)

// Set returns the set of just this leaf.
func (f *Leaf) Set() LeafSet { return 1 << min(f.Bit-FirstLeafBit, LastInSet) }

// In yields the leaves of a set.
func (l *Layout) In(set LeafSet) iter.Seq[*Leaf] {
	return func(yield func(*Leaf) bool) {
		for i := bits.TrailingZeros32(uint32(set)); set != 0 && i < len(l.Leaves); i++ {
			if set>>min(i, LastInSet)&1 != 0 && !yield(&l.Leaves[i]) || set>>min(i+1, LastInSet) == 0 {
				return
			}
		}
	}
}

// OwnLayout returns the layout of one of this end's types.
func OwnLayout(table *world.Table) *Layout {
	d, adapter := Describe(table.Plan()), new(codec.Adapter)
	adapter.Match(d.Name, d.schema, table.Plan())
	return newLayout(d, table, adapter)
}

// newLayout returns the layout of a described type, whose schema an adapter has matched with the table's type if there
// is one.
func newLayout(d *Description, table *world.Table, adapter *codec.Adapter) *Layout {
	l := &Layout{Table: table}
	root := Leaf{path: d.Name}
	if table != nil {
		root.Type = table.Plan()
	}
	l.addFields(d.schema, root, adapter)
	isExact := table != nil && Describe(table.Plan()).Checksums.Schema == d.Checksums.Schema
	for i := range l.Leaves {
		f := &l.Leaves[i]
		f.Bit = int32(FirstLeafBit + i)
		if isExact {
			f.stored = nil
		}
		list := &l.Blobs
		if f.IsScalar {
			list = &l.Scalars
		}
		f.Index = len(*list)
		*list = append(*list, f)
	}
	return l
}

// addFields adds the leaves of a struct, which is described as a leaf would be.
func (l *Layout) addFields(stored *codec.Schema, outer Leaf, adapter *codec.Adapter) {
	for i, s := range stored.Fields {
		f := Leaf{path: outer.path + "." + s.Name, stored: s.Schema, Step: cmp.Or(s.Step, outer.Step)}
		if outer.Type != nil {
			f.Field = adapter.Fields(stored, outer.Type.As(plan.Sent))[i]
		}
		if f.Field != nil {
			l.locate(&f, &outer)
		}
		if s.Schema.Kind == codec.Struct && len(s.Schema.Fields) > 0 {
			l.addFields(s.Schema, f, adapter)
		} else {
			l.add(f)
		}
	}
}

func (l *Layout) locate(f, outer *Leaf) {
	f.Type = f.Field.Type
	f.Lane = outer.Lane
	f.Offset = outer.Offset + f.Field.Offset
	f.anchor = f.Offset
	if f.Lane > 0 {
		f.anchor = outer.anchor
	}
	switch place := (plan.Field{Type: f.Type, Offset: f.Offset, Storage: f.Field.Storage}); place.Storage {
	case plan.Column:
		f.Lane = l.Table.PlaceOf(&place).Lane
		f.Offset = 0
	case plan.Sidecar:
		f.Pool = l.Table.PlaceOf(&place).Pool
	}
}

func (l *Layout) add(f Leaf) {
	const maxLeaves = 1 << 16 // since a small schema can describe a huge struct
	if len(l.Leaves) == maxLeaves {
		name, _, _ := strings.Cut(f.path, ".")
		fault.RaiseAs(ErrMismatch, "%s has more than %d fields; put some in an array", fault.Quote(name), maxLeaves)
	}
	size := uintptr(8)
	if f.Type != nil {
		size = f.Type.Size
		f.Size = size
		f.IsPersonal = f.Type.HoldsIDs(plan.Sent) || f.Type.HoldsPrivate()
	}
	switch kind := f.stored.Kind; {
	case kind.IsScalar():
		f.IsScalar = true
		f.Scalar = codec.NewScalar(kind, size, f.Step)
	case kind == codec.String:
		f.IsText = true
	case kind == codec.Optional:
		f.isOptional = true
		f.stored = f.stored.Elem
	}
	l.Leaves = append(l.Leaves, f)
}

// A Part is where the entities of a layout have a fragment, and the leaves that lie in it.
type Part struct {
	Place  world.Place // whose origin is Nowhere if they have none
	Leaves []*Leaf
	Set    LeafSet
}

// PartOf returns the part of a fragment or an entity type. It panics, in the name of op, if that is ambiguous.
func (l *Layout) PartOf(op string, t *plan.Type) *Part {
	if p := l.parts[t]; p != nil {
		return p
	}
	place, err := l.Table.Find(t.Go)
	if err != nil {
		world.Panicf("%s[%v]: %w", op, t.Go, err)
	}
	p := &Part{Place: place}
	for i := range l.Leaves {
		if f := &l.Leaves[i]; f.Type != nil && p.overlaps(f, t.Size) {
			p.Leaves = append(p.Leaves, f)
			p.Set |= f.Set()
		}
	}
	if l.parts == nil {
		l.parts = map[*plan.Type]*Part{}
	}
	l.parts[t] = p
	return p
}

// overlaps reports whether a leaf has anything in common with the part, which has a size.
func (p *Part) overlaps(f *Leaf, size uintptr) bool {
	from, to := p.Place.Offset, p.Place.Offset+size
	switch {
	case p.Place.Origin != world.InRow:
		return f.Pool != nil && f.Pool == p.Place.Pool
	case f.Pool != nil || f.Lane > 0 && p.Place.Lane == 0: // the part may have the pointer to it
		return p.Place.Lane == 0 && from <= f.anchor && f.anchor < to
	}
	return f.Lane == p.Place.Lane && f.Offset < to && from < f.Offset+f.Size
}
