package names

import (
	"slices"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
)

// A Route leads from a struct to one of its fields. It has an index in Members for each embedded struct on the way,
// and last the field's own.
type Route []int

// SavedRoute returns the way to the field that has or had a name, or nil.
func SavedRoute(t *plan.Type, name string) Route {
	return FindRoute(t, func(t *plan.Type) []int { return MembersNamed(t, name) })
}

// MembersNamed returns the members that have or had a name. Letter case counts only if some name matches in it.
func MembersNamed(t *plan.Type, name string) []int {
	return MembersCalled(t, name, func(f *plan.Field) []string { return append([]string{f.Name}, f.Tags.Was...) })
}

// MembersCalled returns the members that have a name among those that namesOf gives. Letter case counts only if some
// name matches in it.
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

// Meant returns which of a thing's names a file means by one that is known to stand for that thing.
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

// FindRoute returns the way to the member that find gives for a struct, or nil. As in Go, a field of an embedded struct
// counts as the outer one's own, unless that has one itself, or two embedded structs do.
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

// promotes reports whether the fields inside f may be given as those of the struct that has f.
func promotes(f *plan.Field) bool {
	return f.Embedded && f.Type.Kind == plan.Struct && f.Storage != plan.Sidecar
}

// Keys returns the keys that the object of a struct may have in a scope. Those of embedded structs come last.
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
