package live

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// A position says where an entity type keeps its two coordinates.
type position struct {
	path []plan.Field // the fields that lead from the entity to the value with the coordinates; may be empty
	x, y plan.Field
}

func (p *position) read(t *world.Table, row int) (x, y float32, ok bool) {
	holder := t.Rows().Value(row)
	for i := 0; i < len(p.path) && !holder.Absent(); i++ {
		if i == 0 {
			holder = t.Value(row, &p.path[0])
		} else {
			holder = holder.Field(&p.path[i])
		}
	}
	if holder.Absent() || t.Rows().IsDead(row) {
		return 0, 0, false
	}
	x, y = coordinate(&p.x, holder), coordinate(&p.y, holder)
	sum := float64(x) + float64(y)
	return x, y, !math.IsNaN(sum) && !math.IsInf(sum, 0)
}

func coordinate(f *plan.Field, holder plan.Value) float32 {
	switch v := holder.Field(f).Reflect(); {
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

// findPosition looks for X and Y in the entity itself, or in a field whose name or type suggests a place. It returns
// nil if there are none.
func findPosition(s *plan.Type) *position {
	found := coordinates(s, true)
	for _, f := range s.Members {
		if found == nil && f.Storage == plan.Sidecar {
			found = coordinates(f.Type, positionLike.MatchString(f.Name)).inside(f)
		}
	}
	return found
}

// inside prepends the field f to the path of p, so that p starts from the struct that has f. p may be nil.
func (p *position) inside(f plan.Field) *position {
	if p != nil {
		p.path = slices.Insert(p.path, 0, f)
	}
	return p
}

func isNumber(s *plan.Type) bool { return s.Structure.Kind.IsReal() }

// coordinates finds a pair of coordinates in the type s, without looking into sidecars. If isPlace is set, s may itself
// be a position, and its own X and Y (or first two elements) count. Otherwise, or if s has none, the coordinates come
// from a field inside s whose name or type suggests a position.
func coordinates(s *plan.Type, isPlace bool) (found *position) {
	if isPlace && s.Structure.Kind == plan.Array && s.Len >= 2 && isNumber(s.Elem) {
		return &position{x: plan.Field{Type: s.Elem}, y: plan.Field{Type: s.Elem, Offset: s.Elem.Size}}
	}
	fields := slices.DeleteFunc(slices.Clone(s.Members), func(f plan.Field) bool { return f.Storage == plan.Sidecar })
	number := func(name string) int {
		return slices.IndexFunc(fields, func(f plan.Field) bool { return isNumber(f.Type) && strings.EqualFold(f.Name, name) })
	}
	if x, y := number("x"), number("y"); isPlace && x >= 0 && y >= 0 {
		return &position{x: fields[x], y: fields[y]}
	}
	// A field's name counts before its type's name, so that the field `Position` wins over the field `Target Position`.
	for _, f := range fields {
		if found == nil && positionLike.MatchString(f.Name) {
			found = coordinates(f.Type, true).inside(f)
		}
	}
	for _, f := range fields {
		if found == nil && positionLike.MatchString(f.Type.Go.Name()) {
			found = coordinates(f.Type, true).inside(f)
		}
	}
	for _, f := range fields {
		if found == nil {
			found = coordinates(f.Type, false).inside(f)
		}
	}
	return found
}
