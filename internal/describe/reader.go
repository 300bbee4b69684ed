package describe

import (
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

// A Reader reads the value at a path, in the rows of one table. It is several times faster than going by package reflect.
type Reader struct {
	*Path
	table *world.Table
	place world.Place
}

// In returns the reader for a table of the path's type.
func (p *Path) In(t *world.Table) *Reader { return &Reader{p, t, t.PlaceOf(p.root)} }

// at returns nil if a sidecar, an element or a pointer on the way is missing.
func (r *Reader) at(row int) mem.Addr {
	p := r.table.At(&r.place, row)
	for i := 0; i < len(r.steps) && p != nil; i++ {
		switch s := &r.steps[i]; {
		case s.field != nil:
			p = s.field.At(p)
		case s.list == nil:
			p = *mem.As[mem.Addr](p)
		default:
			elements := mem.Header{Addr: p}
			if s.list.Kind == reflect.Slice {
				elements = *mem.As[mem.Header](p)
			} else {
				elements.Len = s.list.Type.Len()
			}
			if s.index >= elements.Len {
				return nil
			}
			p = mem.Add(elements.Addr, uintptr(s.index)*s.list.Elem.Size)
		}
	}
	return p
}

// Value returns the value in a row, or none if it is missing.
func (r *Reader) Value(row int) reflect.Value { return mem.Value(r.End.Type, r.at(row)) }

// Key returns that of the value in a row.
func (r *Reader) Key(row int) Key { return keyAt(r.End, r.at(row)) }

// Holds reports whether the value in a row has an ID anywhere in it. What is nested too deeply is passed over.
func (r *Reader) Holds(row int, target ids.ID) bool {
	switch p := r.at(row); {
	case p == nil:
	case r.End.Class == shape.ID:
		return *mem.As[ids.ID](p) == target
	default:
		return holdsID(r.End, p, target)
	}
	return false
}

func holdsID(s *shape.Shape, p mem.Addr, target ids.ID) (found bool) {
	_ = s.EachID(p, func(id ids.ID) { found = found || id == target })
	return found
}
