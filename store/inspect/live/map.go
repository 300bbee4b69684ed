package live

import (
	"cmp"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// maxPoints is about how many entities the map shows. In a larger world it shows an even sample.
const maxPoints = 6000

// A worldMap is the positions of the entities, gathered over one poll or a few.
type worldMap struct {
	in      *Inspector
	pending []*entityType // those of the last layers
	row     int           // in pending[0]
	every   int

	Total  int     `json:"total"`
	Layers []layer `json:"layers"`
}

type layer struct {
	Type string     `json:"type"`
	IDs  []store.ID `json:"ids"`
	XY   []float32  `json:"xy"`
}

func (in *Inspector) newMap() *worldMap { return &worldMap{in: in, Layers: []layer{}} }

func (m *worldMap) advance(deadline time.Time) (any, error) {
	if m.every == 0 {
		types, ready := m.in.types(deadline)
		if !ready {
			return nil, nil
		}
		m.pending, m.Layers = slices.Grow(m.pending, len(types)), slices.Grow(m.Layers, len(types))
		for _, t := range types {
			if t.position != nil {
				m.pending = append(m.pending, t)
				m.Layers, m.Total = append(m.Layers, layer{Type: t.name}), m.Total+t.Rows().Live()
			}
		}
		m.every = m.Total/maxPoints + 1
	}
	for steps := 1; len(m.pending) > 0; m.pending, m.row = m.pending[1:], 0 {
		t, every := m.pending[0], m.every
		if t.Rows().Live() <= 100 { // the few, such as the players, are the most interesting
			every = 1
		}
		for ; m.row < len(t.Rows().Owners()); m.row, steps = m.row+every, steps+1 {
			if steps%256 == 0 && time.Now().After(deadline) {
				return nil, nil
			}
			if x, y, ok := t.position.read(t.Table, m.row); ok {
				l := &m.Layers[len(m.Layers)-len(m.pending)]
				l.IDs, l.XY = append(l.IDs, store.ID(t.Rows().Owners()[m.row])), append(l.XY, x, y)
			}
		}
	}
	return m, nil
}

// A position says where an entity type keeps its two coordinates, as if each were a field of its own.
type position struct {
	holder *shape.Field // if they are in a sidecar, from which their offsets then count
	x, y   shape.Field
}

func (p position) read(t *world.Table, row int) (x, y float32, ok bool) {
	holder := t.Value(row, cmp.Or(p.holder, &shape.Field{Value: t.Shape()}))
	if !holder.IsValid() || t.Rows().IsDead(row) {
		return 0, 0, false
	}
	x, y = coordinate(&p.x, holder), coordinate(&p.y, holder)
	sum := float64(x) + float64(y)
	return x, y, !math.IsNaN(sum) && !math.IsInf(sum, 0)
}

func coordinate(f *shape.Field, holder reflect.Value) float32 {
	switch v := f.Declared(holder.Addr().UnsafePointer()); {
	case v.CanFloat():
		return float32(v.Float())
	case v.CanInt():
		return float32(v.Int())
	default:
		return float32(v.Uint())
	}
}

var positionLike = regexp.MustCompile(`(?i)^(pos|loc|at$|point|coord|cent|origin|transform|translation|xy)|position$`)

// findPosition looks for X and Y in the entity itself, or in a field whose name or type suggests a place.
func findPosition(t *world.Table) (p position, ok bool) {
	s := t.Shape()
	if p.x, p.y, ok = coordinates(s, true, 0); ok {
		return p, true
	}
	for _, f := range s.Own {
		if f.Storage != shape.Inline {
			if p.x, p.y, ok = coordinates(f.Value, positionLike.MatchString(f.Name), 0); ok {
				p.holder = &f
				break
			}
		}
	}
	return p, ok
}

// coordinates finds two numbers in s: its own if it is a place, or else those of a place in it.
func coordinates(s *shape.Shape, isPlace bool, offset uintptr) (x, y shape.Field, ok bool) {
	isNumber := func(s *shape.Shape) bool { return s.Kind >= reflect.Int && s.Kind <= reflect.Float64 }
	if isPlace && s.Kind == reflect.Array && s.Type.Len() >= 2 && isNumber(s.Elem) {
		return shape.Field{Shape: s.Elem, Offset: offset}, shape.Field{Shape: s.Elem, Offset: offset + s.Elem.Size}, true
	}
	for _, f := range s.Own {
		if f.Offset += offset; isPlace && isNumber(f.Shape) && strings.EqualFold(f.Name, "x") {
			x = f
		} else if isPlace && isNumber(f.Shape) && strings.EqualFold(f.Name, "y") {
			y = f
		}
	}
	if x.Shape != nil && y.Shape != nil {
		return x, y, true
	}
	// A field's own name counts first, so that Position beats Target Position.
	for _, nameOf := range []func(shape.Field) string{
		func(f shape.Field) string { return f.Name },
		func(f shape.Field) string { return f.Shape.Type.Name() },
	} {
		for _, f := range s.Own {
			if positionLike.MatchString(nameOf(f)) {
				if x, y, ok = coordinates(f.Shape, true, offset+f.Offset); ok {
					return x, y, true
				}
			}
		}
	}
	for _, f := range s.Own {
		if x, y, ok = coordinates(f.Shape, false, offset+f.Offset); ok {
			break
		}
	}
	return x, y, ok
}
