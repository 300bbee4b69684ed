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
// record's mask. A leaf is a field, after nested structs have been flattened: a field Position with an X and a Y makes
// two leaves. Both ends derive the list from the server's schema, so they agree on it even if their types differ.
type Layout struct {
	Table  *world.Table // nil on a client that skips the type
	Leaves []Leaf
	// The leaves by sort. A scalar is a bool, an integer or a float. Any other leaf is a blob, which is sent with its
	// length.
	Scalars, Blobs []*Leaf

	parts map[*plan.Type]*Part // caches the results of PartOf
}

// A Leaf is one field of a Layout. It is the smallest unit whose changes are tracked and sent.
type Leaf struct {
	Index    int // the leaf's position in Layout.Scalars or in Layout.Blobs
	IsScalar bool
	Scalar   codec.Scalar
	Step     float64

	// Where the leaf is in an entity of this end.
	Type   *plan.Type // nil if this end has no such field
	Size   uintptr    // 0 if this end has no such field
	Lane   int        // 0 for the entity's struct, and n for its nth column
	Offset uintptr    // within the lane; for a sidecar, the offset of its pointer field
	Pool   *world.Pool
	Field  *plan.Field

	Bit    int32 // the leaf's bit in a record's mask
	IsText bool  // the leaf is a string, whose bytes are sent as they are
	// IsPersonal is set if the leaf can hold IDs or private fields. Each peer may then get different bytes, because an
	// ID is sent as zero to a peer that does not see the entity, and private fields go only to their audience.
	IsPersonal bool
	// isOptional is set for a sidecar or a private field. The first byte of its encoding says whether there is a value.
	isOptional bool
	stored     *codec.Schema // the server's schema of the leaf; nil if both ends declare the entity type alike
	anchor     uintptr       // the offset, in the entity's struct, of the leaf or of the pointer to its column
	path       string
}

// A LeafSet has a bit for each leaf of a layout. The bit LastInSet stands for leaf 31 and for all later leaves.
type LeafSet uint32

// LastInSet is the highest bit of a LeafSet, and AllLeaves is the set of all leaves.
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

// newLayout returns the layout of a described type. table is nil if the type is skipped. Otherwise adapter must already
// have matched the description's schema with the table's type.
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

// addFields adds the leaves of a struct, recursively. outer gives the path and the location of the struct itself.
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
	const maxLeaves = 1 << 16 // a limit is needed because a small schema can describe a huge struct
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

// A Part says where a fragment is in the entities of one layout, and which leaves make up the fragment.
type Part struct {
	Place  world.Place // its Origin is Nowhere if the entities lack the fragment
	Leaves []*Leaf
	Set    LeafSet
}

// PartOf returns the part for t, which is a fragment or an entity type. If t is ambiguous in this layout, PartOf panics
// with a message that names the operation op.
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

// overlaps reports whether any of the leaf f lies in the part, which is size bytes long.
func (p *Part) overlaps(f *Leaf, size uintptr) bool {
	from, to := p.Place.Offset, p.Place.Offset+size
	switch {
	case p.Place.Origin != world.InRow:
		return f.Pool != nil && f.Pool == p.Place.Pool
	case f.Pool != nil || f.Lane > 0 && p.Place.Lane == 0:
		// The part may contain the pointer to the leaf's sidecar or column.
		return p.Place.Lane == 0 && from <= f.anchor && f.anchor < to
	}
	return f.Lane == p.Place.Lane && f.Offset < to && from < f.Offset+f.Size
}
