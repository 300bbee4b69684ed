package plan

// Bytes returns the size of a value of t plus the sizes of its columns. It does not count what other pointers point at.
func (t *Type) Bytes() int64 {
	bytes := int64(t.Size)
	for i := range t.Columns {
		bytes += int64(t.Columns[i].Type.Size)
	}
	return bytes
}

// EntryBytes estimates the memory of one entry of the map type t.
func (t *Type) EntryBytes() int64 { return t.Key.Bytes() + t.Elem.Bytes() + 1 }

// MapBytes estimates the least memory that a map of type t takes once it has an entry. A Go map allocates its entries
// in groups of 8.
func (t *Type) MapBytes() int64 {
	const header, group, largestInline = 48, 8, 2 * 128
	return header + group*min(t.EntryBytes(), largestInline)
}

// HeldBytes estimates the memory that a Clone of v takes, beyond v.Type.Bytes().
func (v Value) HeldBytes() int64 {
	var total byteCounter
	for i := range v.Type.Sidecars {
		if sidecar := v.Field(&v.Type.Sidecars[i]); !sidecar.Absent() {
			total.bytes += sidecar.Type.Bytes()
		}
	}
	_ = walk{wants: aContainer, job: &total}.value(v, v) // a value that is too deep fails later, in Clone
	return total.bytes
}

// A byteCounter is the job of HeldBytes.
type byteCounter struct{ bytes int64 }

func (s *byteCounter) visit(w walk, v, _ Value) (descend bool, err error) {
	v = v.Structure()
	switch kind := v.Type.Kind; {
	case !v.Type.holds(w.scope, aContainer), kind.CanBeNil() && v.IsNil():
		return false, nil
	case kind == Slice:
		s.bytes += int64(v.List().Len) * v.Type.Elem.Bytes()
		return v.Type.Elem.holds(w.scope, aContainer), nil
	case kind == Map:
		s.bytes += v.Type.MapBytes() + int64(v.MapLen())*v.Type.EntryBytes()
		return false, w.deeper().mapValues(v)
	case kind.IsOwner():
		s.bytes += v.Held().Type.Bytes()
	}
	return true, nil
}
