package form

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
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
	return !l.sidecar && (l.Kind == plan.String || !l.holds(func(n *node) bool {
		return n.Kind != plan.Struct && n.Kind != plan.Array && !n.PointerFree
	}, map[*node]bool{}))
}

// maxName keeps the head of an image short.
const maxName = 1024

// New returns the form of a table, or nil if its type is tagged nosync or nosave.
func New(t *world.Table) *Form {
	s := t.Plan()
	if !s.In(plan.Sent) {
		return nil
	}
	fault.Check(s.CheckEntity(plan.Sent))
	if len(s.SavedName()) > maxName {
		fault.Raise("the name of %v is longer than %d bytes; tag its base `entity:\"name=…\"`", s.Go, maxName)
	}
	f, b := &Form{Table: t, columns: len(s.Columns)}, new(builder)
	for _, sidecar := range s.Sidecars {
		f.pools = append(f.pools, t.Sidecar(sidecar.Offset).Pool)
	}

	f.addLeaves(b, s.Stored(plan.Sent), leaf{}, 0, s.SavedName())
	b.finish()
	sum := hashOf(s.Version())
	for _, l := range f.leaves {
		sum = mix(mix(sum, hashOf(l.path, l.private, l.sidecar, l.isFlat())), l.sum)
	}
	f.tag = newTag(s.SavedName(), sum)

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
		if l := &f.leaves[i]; l.HoldsIDs(plan.Synced) {
			l.link = 1 << min(linked, 63)
			linked++
		}
	}
	return f
}

// addLeaves adds those of a struct that lies where outer says.
func (f *Form) addLeaves(b *builder, fields []plan.Field, outer leaf, outerStep float64, path string) {
	s := f.Table.Plan()
	for _, field := range fields {
		l := leaf{part: outer.part, offset: outer.offset + field.Offset, private: outer.private || field.Private}
		t, step, path := field.Type.As(plan.Sent), cmp.Or(field.Step, outerStep), path+"."+field.Name
		isThis := func(declared plan.Field) bool { return declared.Offset == l.offset }
		switch {
		case field.OwnID:
			continue
		case field.Storage == plan.Column:
			l.part, l.offset = 1+slices.IndexFunc(s.Columns, isThis), 0
		case field.Storage == plan.Sidecar:
			l.part, l.offset, l.sidecar = 1+f.columns+slices.IndexFunc(s.Sidecars, isThis), 0, true
		}
		if t.Kind == plan.Struct && !l.sidecar {
			f.addLeaves(b, t.Stored(plan.Sent), l, step, path)
			continue
		}
		l.node = b.of(t, step)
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
