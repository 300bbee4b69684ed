package save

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
	return FindRoute(t, func(t *plan.Type) []int { return membersNamed(t, name) })
}

// membersNamed returns the members that have or had a name. Letter case counts only if some name matches in it.
func membersNamed(t *plan.Type, name string) []int {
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
		if containsFolded(names, name) {
			folded = append(folded, i)
		}
	}
	if exact != nil {
		return exact
	}
	return folded
}

func containsFolded(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// nameMeant returns which of a thing's names a file means by one that is known to stand for that thing.
func nameMeant(given, present string, former []string) string {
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

// Field returns the field that a route from t leads to.
func (r Route) Field(t *plan.Type) (f *plan.Field) {
	for _, i := range r {
		f = &t.Members[i]
		t = f.Type
	}
	return f
}

// in reports whether the field that a route from t leads to is in a scope.
func (r Route) in(t *plan.Type, scope plan.Scope) bool {
	for n := range r {
		if !r[:n+1].Field(t).In(scope) {
			return false
		}
	}
	return true
}

// A keyTable remembers what the keys that have been met in the objects of one struct type stand for.
type keyTable struct {
	byName map[string]*key
	start  key // whose next is the first of an object
}

type key struct {
	name     string
	meant    string // the name, present or former, of the field that it stands for
	route    Route
	isFormer bool // it is a name that was= gives
	// flattened is set if the key is the name of an embedded struct whose fields are saved as the outer one's own.
	flattened bool
	// defersToFormerName is set if the key is today's name of a field that also has a former one. A stored field with
	// the former name is the one that was renamed, so this key counts only if there is no such.
	defersToFormerName bool
	// next is the key that followed last time. Objects of one type are nearly always alike, so to compare the text with
	// its spelling spares parsing a key and looking it up.
	next     *key
	spelling string
}

func (b *Binder) keysOf(t *plan.Type) *keyTable {
	table := b.keys[t]
	if table == nil {
		table = &keyTable{byName: map[string]*key{}}
		b.keys[t] = table
	}
	return table
}

// nextKey reads the key that follows another in an object of type t.
func (b *Binder) nextKey(t *plan.Type, previous *key) *key {
	if previous.next != nil && b.KeyIs(previous.next.spelling) {
		return previous.next
	}
	token := b.Key()
	k := b.lookUpKey(t, token.Text)
	if k.spelling == "" {
		k.spelling = b.Spelling(token)
	}
	previous.next = k
	return k
}

func (b *Binder) lookUpKey(t *plan.Type, name string) *key {
	table := b.keysOf(t)
	if k := table.byName[name]; k != nil {
		return k
	}
	k := &key{name: strings.Clone(name)}
	b.Enter(k.name)
	k.route = b.dialect.Route(t, k.name)
	b.Leave()
	if k.route != nil {
		f := k.route.Field(t)
		k.meant = nameMeant(k.name, f.Name, f.Tags.Was)
		k.isFormer = slices.Contains(f.Tags.Was, k.meant)
		k.defersToFormerName = len(f.Tags.Was) > 0 && !k.isFormer
	}
	k.flattened = k.route == nil && containsFolded(t.Flattened, k.name)
	table.byName[k.name] = k
	return k
}
