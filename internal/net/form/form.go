package form

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

// A Form says how the entities of one table are sent.
//
// An entity lies in parts: its row, then each column's cell, then each sidecar. Its leaves are its fields, with those of
// nested structs in place of the structs. The flat ones come first in an image, and the deep ones make up its tail.
type Form struct {
	tag
	Table      *world.Table
	leaves     []leaf
	flatLeaves int
	pools      []*world.Pool // of the sidecars
	columns    int
}

type leaf struct {
	*node
	path    string
	part    int
	offset  uintptr // in the part
	private bool
	sidecar bool // then the node is that of its value
	quick   quickKind
	link    Links // its bit, if it can hold IDs
}

// Links is a set of the leaves that can hold IDs. Those past the 63rd share a bit.
type Links uint64

// isFlat reports whether the leaf cannot change without a change to its own bytes.
func (l *leaf) isFlat() bool {
	return !l.sidecar && (l.Kind == schema.String || !l.holds(func(n *node) bool {
		return n.Kind != schema.Struct && n.Kind != schema.Array && !n.Go.PointerFree
	}, map[*node]bool{}))
}

// maxName keeps the head of an image short.
const maxName = 1024

// New returns the form of a table, or nil if its type is tagged nosync or nosave.
func New(t *world.Table) *Form {
	s := t.Shape()
	stored := schema.Of(s, schema.Sync)
	if stored.Skipped {
		return nil
	}
	if len(stored.Name) > maxName {
		schema.Raise("the name of %v is longer than %d bytes; tag its base `entity:\"name=…\"`", s.Type, maxName)
	}
	f, b := &Form{Table: t, columns: len(s.Columns)}, new(builder)
	for _, sidecar := range s.Sidecars {
		f.pools = append(f.pools, t.Sidecar(sidecar.Offset).Pool)
	}

	f.addLeaves(b, stored.Fields, leaf{}, 0, stored.Name)
	b.finish()
	sum := hashOf(s.Version())
	for _, l := range f.leaves {
		sum = mix(mix(sum, hashOf(l.path, l.private, l.sidecar, l.isFlat())), l.sum)
	}
	f.tag = newTag(stored.Name, sum)

	var flat, deep []leaf
	for _, l := range f.leaves {
		if l.isFlat() {
			flat = append(flat, l)
		} else {
			deep = append(deep, l)
		}
	}
	f.leaves, f.flatLeaves = slices.Concat(flat, deep), len(flat)
	linked := 0
	for i := range f.leaves {
		if l := &f.leaves[i]; l.Go.HoldsIDs(shape.Synced) {
			l.link = 1 << min(linked, 63)
			linked++
		}
	}
	return f
}

// addLeaves adds those of a struct that lies where outer says.
func (f *Form) addLeaves(b *builder, fields []schema.Field, outer leaf, outerStep float64, path string) {
	s := f.Table.Shape()
	for _, field := range fields {
		l := leaf{part: outer.part, offset: outer.offset + field.Offset, private: outer.private || field.Private}
		t, step, path := field.Type, cmp.Or(field.Step, outerStep), path+"."+field.Name
		isThis := func(declared shape.Field) bool { return declared.Offset == l.offset }
		switch {
		case field.Column:
			l.part, l.offset = 1+slices.IndexFunc(s.Columns, isThis), 0
		case t.Kind == schema.Sidecar:
			l.part, l.offset, l.sidecar, t = 1+f.columns+slices.IndexFunc(s.Sidecars, isThis), 0, true, t.Elem
		}
		if t = structureIfNeeded(t, step, path); t.Kind == schema.Struct && !l.sidecar {
			f.addLeaves(b, t.Fields, l, step, path)
			continue
		}
		l.node = b.of(t, step, path)
		l.quick = quickKindOf(&l)
		l.path = path
		f.leaves = append(f.leaves, l)
	}
}

// Type returns the entity type.
func (f *Form) Type() reflect.Type { return f.Table.Type() }

// parts holds the address of each part of an entity, which for a sidecar that is not attached is nil.
type parts []mem.Addr

// of returns the parts of the entity in a row, in the memory of p.
func (p parts) of(f *Form, row int) parts {
	rows := f.Table.Rows()
	p = append(p[:0], rows.At(row))
	for lane := range f.columns {
		p = append(p, rows.Cell(lane+1, row))
	}
	for _, pool := range f.pools {
		p = append(p, pool.Rows().Find(rows.Owners()[row]))
	}
	return p
}

func (p parts) at(l *leaf) mem.Addr { return mem.Add(p[l.part], l.offset) }
