package names

import (
	"slices"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
)

// A Route is the path from a struct to one of its fields, as indexes into plan.Type.Members: one index for each
// embedded struct on the way, and then the index of the field.
type Route []int

// SavedRoute returns the route to the field whose current or former name is name, or nil.
func SavedRoute(t *plan.Type, name string) Route {
	return FindRoute(t, func(t *plan.Type) []int { return MembersNamed(t, name) })
}

// MembersNamed returns the indexes of the members whose current or former name is name. It ignores letter case only if
// there is no exact match.
func MembersNamed(t *plan.Type, name string) []int {
	return MembersCalled(t, name, func(f *plan.Field) []string { return append([]string{f.Name}, f.Tags.Was...) })
}

// MembersCalled is like MembersNamed, but takes the names of each member from namesOf.
func MembersCalled(t *plan.Type, name string, namesOf func(*plan.Field) []string) []int {
	var exact, folded []int
	for i := range t.Members {
		names := namesOf(&t.Members[i])
		if slices.Contains(names, name) {
			exact = append(exact, i)
		}
		if ContainsFolded(names, name) {
			folded = append(folded, i)
		}
	}
	if exact != nil {
		return exact
	}
	return folded
}

// ContainsFolded reports whether a list has a name in any letter case.
func ContainsFolded(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// Meant returns which name of a type or field a file refers to: the present name, or one of the former names. given is
// the name in the file, and must be known to match one of them, perhaps in another letter case.
func Meant(given, present string, former []string) string {
	if given == present || slices.Contains(former, given) {
		return given
	}
	for _, name := range former {
		if strings.EqualFold(name, given) {
			return name
		}
	}
	return present
}

// FindRoute returns the route to the member of t that find selects, or nil. If find selects none, FindRoute searches
// t's embedded structs. As in Go, an outer field hides a promoted field, and a field that two embedded structs both
// have is not promoted. FindRoute raises a fault if find selects several members of one struct.
func FindRoute(t *plan.Type, find func(*plan.Type) []int) Route {
	switch found := find(t); {
	case len(found) == 1:
		return found
	case len(found) > 1:
		fault.Raise("the key could mean %s or %s; spell it in the field's own letter case",
			t.Members[found[0]].Name, t.Members[found[1]].Name)
	}
	var promoted []Route
	for i := range t.Members {
		f := &t.Members[i]
		if !promotes(f) {
			continue
		}
		if inner := FindRoute(f.Type, find); inner != nil {
			promoted = append(promoted, append(Route{i}, inner...))
		}
	}
	if len(promoted) != 1 {
		return nil
	}
	return promoted[0]
}

// promotes reports whether a file may give the fields of f as if they were fields of the struct that embeds f.
func promotes(f *plan.Field) bool {
	return f.Embedded && f.Type.Kind == plan.Struct && f.Storage != plan.Sidecar
}

// Keys returns the keys that the JSON object for a struct may have in a scope. Promoted fields come last.
func Keys(t *plan.Type, scope plan.Scope) []string {
	var own, promoted []string
	for _, f := range t.EntityFields(scope) {
		own = append(own, f.Name)
		if promotes(f) {
			promoted = append(promoted, Keys(f.Type, scope)...)
		}
	}
	return append(own, promoted...)
}

// Field returns the field that a route from t leads to.
func (r Route) Field(t *plan.Type) (f *plan.Field) {
	for _, i := range r {
		f = &t.Members[i]
		t = f.Type
	}
	return f
}

// In reports whether the field that a route from t leads to is in a scope.
func (r Route) In(t *plan.Type, scope plan.Scope) bool {
	for n := range r {
		if !r[:n+1].Field(t).In(scope) {
			return false
		}
	}
	return true
}
