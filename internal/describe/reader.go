package describe

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// A Reader reads the value at a path, in the rows of one table.
type Reader struct {
	*Path
	table *world.Table
	place world.Place
}

// In returns the reader for a table of the path's type.
func (p *Path) In(t *world.Table) *Reader { return &Reader{p, t, t.PlaceOf(p.root)} }

// Value returns the value in a row. It is Absent if a sidecar, an element or a pointer on the way is missing.
func (r *Reader) Value(row int) plan.Value {
	v := r.root.Type.At(r.table.At(&r.place, row))
	for i := 0; i < len(r.steps) && !v.Absent(); i++ {
		switch s := &r.steps[i]; {
		case s.field != nil:
			v = v.Field(s.field)
		case v.Type.Kind == plan.Pointer:
			v = v.Held()
		case s.index < v.List().Len:
			v = v.List().At(s.index)
		default:
			v = plan.Value{}
		}
	}
	return r.End.At(v.Addr())
}

// Key returns the key of the value in a row.
func (r *Reader) Key(row int) Key { return KeyOf(r.Value(row)) }

// Holds reports whether the value in a row contains the ID target anywhere. Parts that are nested too deeply are
// skipped.
func (r *Reader) Holds(row int, target ids.ID) bool {
	v := r.Value(row)
	switch {
	case v.Absent():
		return false
	case v.Type.IsID():
		return *v.ID() == target
	}
	return holdsID(v, target)
}

func holdsID(v plan.Value, target ids.ID) (found bool) {
	_ = v.EachID(func(id ids.ID) { found = found || id == target })
	return found
}
