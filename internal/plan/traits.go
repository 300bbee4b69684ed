package plan

// A trait is something that a value of a type may hold, at any depth. Traits are bits, and can be combined. A walk
// skips the values whose type lacks the traits that it wants.
type trait uint16

const (
	aContainer      trait = 1 << iota // a slice, a map, or an owning pointer or interface
	aReference                        // something of the kind Reference
	anOpaque                          // a type that marshals itself and holds a reference; see isOpaque
	comparedByValue                   // a time or a type that marshals itself: two may be equal though their bytes differ
	anID
	anOwner  // an owning pointer or interface
	indirect // a sidecar or a column
	aFloat
	aPrivate // a field tagged private
	aStep    // a field tagged step=
	anEnum
	aDuration
	unsent    // a field that is outside the scope Sent
	recursive // a type that can hold itself, so that a value may be as deep as it likes
	gaps      // padding or a blank field, whose bytes mean nothing

	deep = aContainer | anOpaque // what assignment does not copy
)

// holds reports whether a value of t can hold any of the given traits in a scope.
func (t *Type) holds(scope Scope, traits trait) bool { return t.scoped[scope].holds&traits != 0 }

// findTraits works out the traits of the types. Types may refer to each other, so it repeats until nothing changes.
func findTraits(types []*Type) {
	for changed := true; changed; {
		changed = false
		for _, t := range types {
			for scope := range scopes {
				found := t.traits(scope)
				if t.holdsItself {
					found |= recursive
				}
				changed = changed || found != t.scoped[scope].holds
				t.scoped[scope].holds = found
			}
		}
	}
}

func (t *Type) traits(scope Scope) trait {
	in := func(part *Type) trait { return part.scoped[scope].holds }
	switch t.Kind {
	case Float32, Float64, Complex64, Complex128:
		return aFloat
	case Int, Uint, Byte:
		if t.Enum {
			return anEnum
		}
		if t.Duration {
			return aDuration
		}
	case ID:
		return anID
	case Time:
		return comparedByValue
	case Marshalled:
		return t.marshalledTraits(in(t.Structure))
	case Array:
		return in(t.Elem)
	case Slice:
		return aContainer | in(t.Elem)
	case Map:
		return aContainer | in(t.Key) | in(t.Elem)
	case Struct:
		return t.structTraits(scope)
	case Pointer:
		return aContainer | anOwner | in(t.Elem)
	case Interface:
		// Its concrete type is unknown, and may hold any of these.
		return aContainer | anOwner | anID | aFloat | anEnum | aDuration | unsent | recursive
	case Reference:
		return aReference
	}
	return 0
}

func (t *Type) marshalledTraits(ofStructure trait) trait {
	ofStructure &^= anEnum | aDuration
	switch {
	case t.Standard:
		return comparedByValue | ofStructure&^aReference
	case t.isOpaque():
		return comparedByValue | anOpaque | ofStructure
	}
	return comparedByValue | ofStructure
}

// isOpaque reports whether t is opaque: it marshals itself and holds a Reference, so only its own methods can make a
// deep copy. The standard library's types are not opaque, because they never change what is behind their pointers.
func (t *Type) isOpaque() bool {
	return t.Kind == Marshalled && !t.Standard && t.Structure.holds(Saved, aReference)
}

func (t *Type) structTraits(scope Scope) (found trait) {
	var covered uintptr
	for i := range t.Members {
		f := &t.Members[i]
		if !f.In(Sent) {
			found |= unsent
		}
		if !f.In(scope) {
			continue
		}
		found |= f.Type.scoped[scope].holds
		covered += f.Declared.Size
		if f.Private {
			found |= aPrivate
		}
		if f.Step > 0 {
			found |= aStep
		}
	}
	if len(t.Sidecars)+len(t.Columns) > 0 {
		found |= indirect
	}
	if covered != t.Size {
		found |= gaps
	}
	return found
}

// SelfContained reports whether assignment copies all of a value of t: it has no slice, map, owned value, opaque value,
// sidecar or column. Two such values with the same bytes are Equal, even if one is a copy made long ago.
func (t *Type) SelfContained() bool { return !t.holds(Whole, deep|indirect) }

// Dense reports whether values of t can be compared as plain bytes: t has no pointers, no padding, and no part that can
// be Equal with different bytes.
func (t *Type) Dense() bool { return t.PointerFree && !t.holds(Whole, gaps|comparedByValue) }

// Deep reports whether t needs a deep copy in a scope: whether a copy made by assignment can still share a slice, a
// map, an owned value or an opaque value with the original.
func (t *Type) Deep(scope Scope) bool { return t.holds(scope, deep) }

// Owns reports whether a value of t can hold a field that is tagged own.
func (t *Type) Owns() bool { return t.holds(Whole, anOwner) }

// HoldsPrivate reports whether a value of t can hold a field that is tagged private, other than in an interface.
func (t *Type) HoldsPrivate() bool { return t.holds(Synced, aPrivate) }

// HoldsUnsent reports whether a value of t can hold a field that is tagged nosync or nosave.
func (t *Type) HoldsUnsent() bool { return t.holds(Sent, unsent) }

// HoldsEnums reports whether a save of a value of t can hold an Enum.
func (t *Type) HoldsEnums() bool { return t.holds(Saved, anEnum) }

// HoldsDurations reports whether a save of a value of t can hold a time.Duration.
func (t *Type) HoldsDurations() bool { return t.holds(Saved, aDuration) }

// HoldsIDs reports whether a value of t can hold an ID.
func (t *Type) HoldsIDs(scope Scope) bool { return t.holds(scope, anID) }

// HoldsFloats reports whether a value of t can hold a float or a complex number.
func (t *Type) HoldsFloats() bool { return t.holds(Whole, aFloat) }
