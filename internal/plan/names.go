package plan

import (
	"reflect"
	"regexp"
	"strings"
)

// BareName returns the name of t without package or type arguments: what a field that embeds it is called.
func BareName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}

// SavedName returns what files and packets call a type: what its tag name= says, or else its Go name without any
// package. The name of a pointer begins with a *.
func (t *Type) SavedName() string { return t.savedName() }

// qualifiers matches what the name of a type says of where it, or its type arguments, were declared.
var qualifiers = regexp.MustCompile(`[^\s\[\]*,()]*\.|·\d+`)

func (t *Type) makeSavedName() string {
	switch {
	case t.Tags.Name != "":
		return t.Tags.Name
	case t.isUnnamedPointer():
		return "*" + t.Elem.SavedName()
	case t.Go.Name() == "": // such as []string
		return qualifiers.ReplaceAllString(t.Go.String(), "")
	}
	return qualifiers.ReplaceAllString(t.Go.Name(), "")
}

func (t *Type) isUnnamedPointer() bool { return t.Kind == Pointer && t.Go.Name() == "" }

// FormerNames returns what older files may call a type.
func (t *Type) FormerNames() (names []string) {
	if !t.isUnnamedPointer() {
		return t.Tags.Was
	}
	for _, name := range t.Elem.FormerNames() {
		names = append(names, "*"+name)
	}
	return names
}

// Version returns the version of a type in files.
func (t *Type) Version() int { return max(1, t.Tags.Version) }
