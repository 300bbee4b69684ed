package live

import (
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

// A position says where an entity type keeps its two coordinates.
type position struct {
	path []shape.Field // from the entity to the value that has them; there may be none
	x, y shape.Field
}

func (p *position) read(t *world.Table, row int) (x, y float32, ok bool) {
	holder := reflect.ValueOf(t.Box(row)).Elem()
	for i := 0; i < len(p.path) && holder.IsValid(); i++ {
		if i == 0 {
			holder = t.Value(row, &p.path[0])
		} else {
			holder = p.path[i].ValueIn(holder.Addr().UnsafePointer())
		}
	}
	if !holder.IsValid() || t.Rows().IsDead(row) {
		return 0, 0, false
	}
	x, y = coordinate(&p.x, holder), coordinate(&p.y, holder)
	sum := float64(x) + float64(y)
	return x, y, !math.IsNaN(sum) && !math.IsInf(sum, 0)
}

func coordinate(f *shape.Field, holder reflect.Value) float32 {
	switch v := f.ValueIn(holder.Addr().UnsafePointer()); {
	case v.CanFloat():
		return float32(v.Float())
	case v.CanInt():
		return float32(v.Int())
	case v.CanUint():
		return float32(v.Uint())
	}
	return float32(math.NaN()) // a column that was set to nil
}

var positionLike = regexp.MustCompile(`(?i)^(pos|loc|at$|point|coord|cent|origin|transform|translation|xy)|position$`)

// findPosition looks for X and Y in the entity itself, or in a field whose name or type suggests a place. It returns nil if there are none.
func findPosition(s *shape.Shape) *position {
	found := coordinates(s, true)
	for _, f := range s.Own {
		if found == nil && f.Storage == shape.Sidecar {
			found = coordinates(f.Value, positionLike.MatchString(f.Name)).inside(f)
		}
	}
	return found
}

// inside returns p, which may be nil, as seen from the struct that has the field f.
func (p *position) inside(f shape.Field) *position {
	if p != nil {
		p.path = slices.Insert(p.path, 0, f)
	}
	return p
}

func isNumber(s *shape.Shape) bool { return s.Kind >= reflect.Int && s.Kind <= reflect.Float64 }

// coordinates finds two numbers in s, outside sidecars: its own if it is a place, or else those of a place in it.
func coordinates(s *shape.Shape, isPlace bool) (found *position) {
	if isPlace && s.Kind == reflect.Array && s.Type.Len() >= 2 && isNumber(s.Elem) {
		return &position{x: shape.Field{Value: s.Elem}, y: shape.Field{Value: s.Elem, Offset: s.Elem.Size}}
	}
	fields := slices.DeleteFunc(slices.Clone(s.Own), func(f shape.Field) bool { return f.Storage == shape.Sidecar })
	number := func(name string) int {
		return slices.IndexFunc(fields, func(f shape.Field) bool { return isNumber(f.Value) && strings.EqualFold(f.Name, name) })
	}
	if x, y := number("x"), number("y"); isPlace && x >= 0 && y >= 0 {
		return &position{x: fields[x], y: fields[y]}
	}
	// A field's own name counts first, so that Position beats Target Position.
	for _, f := range fields {
		if found == nil && positionLike.MatchString(f.Name) {
			found = coordinates(f.Value, true).inside(f)
		}
	}
	for _, f := range fields {
		if found == nil && positionLike.MatchString(f.Value.Type.Name()) {
			found = coordinates(f.Value, true).inside(f)
		}
	}
	for _, f := range fields {
		if found == nil {
			found = coordinates(f.Value, false).inside(f)
		}
	}
	return found
}
