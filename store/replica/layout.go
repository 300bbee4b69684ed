package replica

import (
	"cmp"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// A layout says how the entities of one of the server's types are sent: as a list of leaves, each with a bit in a
// record's mask. A leaf is a field, with those of nested structs in their place. Both ends work the list out from the
// server's schema, so it is the same even if their types are not.
type layout struct {
	name   string
	table  *world.Table // nil on a client that skips the type
	leaves []leaf
	// A scalar leaf is a bool, an integer or a float. Any other is a blob, whose length is sent before it.
	scalars, blobs []*leaf
	texts, others  []*leaf // the blobs that are strings, and the rest

	parts map[*plan.Type]*part // of the fragments that have been asked for

	// On a client, a row of each for every mirror.
	words   mem.Slab[uint64] // the bits of the scalars
	strings mem.Slab[string]
}

// A leaf is the unit of change.
type leaf struct {
	// Where it is in an entity of this end.
	typ    *plan.Type // nil if this end has no such field
	size   uintptr    // 0 likewise
	lane   int
	offset uintptr // in the lane; of a sidecar, that of its field
	pool   *world.Pool

	index     int // among the scalars or the blobs
	isScalar  bool
	scalar    codec.Scalar
	step      float64
	isText    bool // it is a string, which is sent as it is
	textIndex int
	// isOptional is set for a sidecar or a private field, whose first byte says whether there is a value.
	isOptional bool
	// isPersonal is set if the leaf can hold IDs or private parts, so that each peer may get other bytes.
	isPersonal bool
	stored     *codec.Schema // nil unless the ends differ

	bit    int32
	anchor uintptr // the offset in the entity of the leaf, or of the pointer to its column
	field  *plan.Field
	path   string
}

// maxLeaves bounds a layout, since a small schema can describe a huge struct.
const maxLeaves = 1 << 16

// newLayout returns the layout of a described type, whose schema an adapter has matched with the table's type if there
// is one.
func newLayout(d *description, table *world.Table, adapter *codec.Adapter) *layout {
	l := &layout{name: d.name, table: table}
	root := leaf{path: d.name}
	if table != nil {
		root.typ = table.Plan()
	}
	l.addFields(d.schema, root, adapter)
	isExact := table != nil && describe(table.Plan()).checksum == d.checksum
	for i := range l.leaves {
		f := &l.leaves[i]
		f.bit = int32(firstLeafBit + i)
		if isExact {
			f.stored = nil
		}
		list := &l.blobs
		if f.isScalar {
			list = &l.scalars
		}
		f.index = len(*list)
		*list = append(*list, f)
		if f.isText {
			f.textIndex = len(l.texts)
			l.texts = append(l.texts, f)
		} else if !f.isScalar {
			l.others = append(l.others, f)
		}
	}
	l.words.Width = len(l.scalars)
	l.strings.Width = len(l.texts)
	return l
}

// addFields adds the leaves of a struct, which is described as a leaf would be.
func (l *layout) addFields(stored *codec.Schema, outer leaf, adapter *codec.Adapter) {
	for i, s := range stored.Fields {
		f := leaf{path: outer.path + "." + s.Name, stored: s.Schema, step: cmp.Or(s.Step, outer.step)}
		if outer.typ != nil {
			f.field = adapter.Fields(stored, outer.typ.As(plan.Sent))[i]
		}
		if f.field != nil {
			l.locate(&f, &outer)
		}
		if s.Schema.Kind == codec.Struct && len(s.Schema.Fields) > 0 {
			l.addFields(s.Schema, f, adapter)
		} else {
			l.add(f)
		}
	}
}

func (l *layout) locate(f, outer *leaf) {
	f.typ = f.field.Type
	f.lane = outer.lane
	f.offset = outer.offset + f.field.Offset
	f.anchor = f.offset
	if f.lane > 0 {
		f.anchor = outer.anchor
	}
	switch place := (plan.Field{Type: f.typ, Offset: f.offset, Storage: f.field.Storage}); place.Storage {
	case plan.Column:
		f.lane = l.table.PlaceOf(&place).Lane
		f.offset = 0
	case plan.Sidecar:
		f.pool = l.table.PlaceOf(&place).Pool
	}
}

func (l *layout) add(f leaf) {
	if len(l.leaves) == maxLeaves {
		refuseMismatch("%s has more than %d fields; put some in an array", fault.Quote(l.name), maxLeaves)
	}
	size := uintptr(8)
	if f.typ != nil {
		size = f.typ.Size
		f.size = size
		f.isPersonal = f.typ.HoldsIDs(plan.Sent) || f.typ.HoldsPrivate()
	}
	switch kind := f.stored.Kind; {
	case kind.IsScalar():
		f.isScalar = true
		f.scalar = codec.NewScalar(kind, size, f.step)
	case kind == codec.String:
		f.isText = true
	case kind == codec.Optional:
		f.isOptional = true
		f.stored = f.stored.Elem
	}
	l.leaves = append(l.leaves, f)
}

// appendBlob appends the encoding of a blob, which for a sidecar may be Absent.
func (f *leaf) appendBlob(b []byte, encoder *codec.Encoder, v plan.Value) []byte {
	if f.isText {
		return append(b, *v.Text()...)
	}
	if f.isOptional {
		b = codec.AppendBool(b, !v.Absent())
	}
	if v.Absent() {
		return b
	}
	return encoder.RoundedValue(b, v, f.step)
}

// absent is the encoding of an optional leaf that has no value.
var absent = []byte{0}
