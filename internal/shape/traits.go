package shape

import "reflect"

// A trait is something that a value may hold at some depth. A visit passes over the values that lack what it is after.
type trait uint8

const (
	container trait = 1 << iota // a slice or a map
	reference                   // a pointer, interface, func or channel: what is behind it is not the value's own
	opaque                      // a type that marshals itself and holds a reference, so that only its methods can copy it
	anID
)

// findTraits fills in holds. Types may refer to each other, so it goes round until nothing is added.
func findTraits(shapes []*Shape) {
	for changed := true; changed; {
		changed = false
		for _, s := range shapes {
			for scope := range scopes {
				found := s.traits(scope)
				changed, s.holds[scope] = changed || found != s.holds[scope], found
			}
		}
	}
}

func (s *Shape) traits(scope Scope) (found trait) {
	switch s.Kind {
	case reflect.Map:
		found = container | s.Key.holds[scope] | s.Elem.holds[scope]
	case reflect.Slice:
		found = container | s.Elem.holds[scope]
	case reflect.Array:
		found = s.Elem.holds[scope]
	case reflect.Pointer, reflect.Interface, reflect.Func, reflect.Chan, reflect.UnsafePointer:
		found = reference
	}
	for i := range s.Own {
		if f := &s.Own[i]; f.In(scope) {
			found |= f.Value.holds[scope]
		}
	}
	if s.Class == ID {
		found |= anID
	}
	if s.isOpaque(scope) {
		found |= opaque
	}
	return found
}

// isOpaque is false in the Whole scope, where a copy shares what is behind references.
func (s *Shape) isOpaque(scope Scope) bool {
	return scope != Whole && s.Class == Marshalled && s.Bases == 0 && s.holds[scope]&reference != 0
}

// Deep reports whether Unshare has anything to do in a value of s.
func (s *Shape) Deep(scope Scope) bool { return s.holds[scope]&(container|opaque) != 0 }
