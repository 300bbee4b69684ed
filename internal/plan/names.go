package plan

import (
	"reflect"
	"strings"
)

// BareName returns the name of t without package or type arguments: what a field that embeds it is called.
func BareName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}

// SavedName returns the name of the type in files and packets. That is the value of its tag name=, or else its Go name
// without any package. The name of an unnamed pointer type begins with a *.
func (t *Type) SavedName() string { return t.savedName() }

// withoutPackages removes the package paths from the name of a type and from its type arguments, and the numbers that
// mark local types. So "Pair[example.com/game.Key,game.local·1]" becomes "Pair[Key,local]".
func withoutPackages(name string) string {
	var bare strings.Builder
	for name != "" {
		end := strings.IndexAny(name, " \t[]*,()") + 1
		if end == 0 {
			end = len(name)
		}
		word := name[strings.LastIndexByte(name[:end], '.')+1 : end]
		before, local, _ := strings.Cut(word, "·")
		bare.WriteString(before + strings.TrimLeft(local, "0123456789"))
		name = name[end:]
	}
	return bare.String()
}

func (t *Type) makeSavedName() string {
	switch {
	case t.Tags.Name != "":
		return t.Tags.Name
	case t.isUnnamedPointer():
		return "*" + t.Elem.SavedName()
	case t.Go.Name() == "": // such as []string
		return withoutPackages(t.Go.String())
	}
	return withoutPackages(t.Go.Name())
}

func (t *Type) isUnnamedPointer() bool { return t.Kind == Pointer && t.Go.Name() == "" }

// AllNames returns the SavedName, and then the FormerNames.
func (t *Type) AllNames() []string { return append([]string{t.SavedName()}, t.FormerNames()...) }

// FormerNames returns the names that older files may have for the type, from its tags was=.
func (t *Type) FormerNames() (names []string) {
	if !t.isUnnamedPointer() {
		return t.Tags.Was
	}
	for _, name := range t.Elem.FormerNames() {
		names = append(names, "*"+name)
	}
	return names
}

// Version returns the version of the type in files: the value of its tag v=, or else 1.
func (t *Type) Version() int { return max(1, t.Tags.Version) }

// Versioned returns the types that a saved value of t can hold whose Version is above 1. Entity types are left out.
func (t *Type) Versioned() []*Type { return t.versioned() }

func (t *Type) findVersioned() (found []*Type) {
	for _, inner := range t.Reachable(Saved) {
		if inner.Bases == 0 && inner.Version() > 1 {
			found = append(found, inner)
		}
	}
	return found
}

// Reachable returns t, and each type that a value of t can hold when it is stored in the scope. It does not look inside
// interfaces, or inside types that marshal themselves.
func (t *Type) Reachable(scope Scope) []*Type {
	all, seen := []*Type{t}, map[*Type]bool{t: true}
	add := func(inner *Type) {
		if inner != nil && !seen[inner] {
			seen[inner] = true
			all = append(all, inner)
		}
	}
	for i := 0; i < len(all); i++ { //nolint:intrange // the list grows meanwhile
		if next := all[i].As(scope); next.Kind != Marshalled {
			add(next.Key)
			add(next.Elem)
			for _, f := range next.Stored(scope) {
				add(f.Type)
			}
		}
	}
	return all
}
