package plan

import "bytes"

// Equal reports whether two values of one type are equal in all their fields that are in the scope. It compares floats
// by their bits, times by their Moment, types that marshal themselves by what they marshal to, and references by
// identity. A value that is nested too deeply, or fails to marshal, equals only a value with the very same bytes. Once
// its working memory has grown, Equal allocates only to marshal.
func Equal(scope Scope, a, b Value) bool {
	return walk{scope: scope, job: comparer{}}.value(a, b) == nil
}

type comparer struct{}

func (comparer) visit(w walk, a, b Value) (descend bool, err error) {
	if bytes.Equal(a.bytes(), b.bytes()) {
		return false, nil
	}
	if a.Type.Kind == Marshalled && a.Type.As(w.scope) != a.Type {
		a, b = a.Structure(), b.Structure()
	}
	equal := false
	switch a.Type.Kind {
	case Struct, Array: // the difference may be only in padding, so compare the parts
		return true, nil
	case Slice:
		equal = a.IsNil() == b.IsNil() && a.List().Len == b.List().Len
		descend = !bytes.Equal(a.List().Bytes(), b.List().Bytes())
	case Pointer, Interface:
		equal = a.IsNil() == b.IsNil() && a.Held().Type == b.Held().Type
		descend = true
	case Map:
		equal = a.IsNil() == b.IsNil() && a.MapLen() == b.MapLen() && w.deeper().sameEntries(a, b)
	case String:
		equal = *a.Text() == *b.Text()
	case Time:
		equal = MomentOf(*a.Time()) == MomentOf(*b.Time())
	case Marshalled:
		equal = marshalAlike(a, b)
	case Reference: // two interfaces may hold equal values at different addresses
		equal = a.Reflect().Comparable() && a.Reflect().Equal(b.Reflect())
	}
	if !equal {
		return false, errDiffer
	}
	return descend, nil
}

func marshalAlike(a, b Value) bool {
	if a.Type.Standard {
		if equal, isDecided := equalStandard(a, b); isDecided {
			return equal
		}
	}
	dataA, okA := a.marshalledForm()
	dataB, okB := b.marshalledForm()
	return okA && okB && bytes.Equal(dataA, dataB)
}

// marshalledForm returns what v marshals to, for comparing. It does not call the method of a zero opaque value, and
// reports false instead. Such a value was not made by its type's constructor, so its methods may well dereference a nil
// pointer.
func (v Value) marshalledForm() (data []byte, ok bool) {
	if v.isZeroOpaque() {
		return nil, false
	}
	data, err := v.Marshal(v.Type.Marshalling(AsBinary))
	return data, err == nil
}

func (v Value) isZeroOpaque() bool { return v.Type.isOpaque() && v.Reflect().IsZero() }
