package track

import (
	"bytes"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
)

// maxSpan bounds the length of a span, so that a caller who asks again after each change to the world takes linear time
// overall.
const maxSpan = 1024

// A Span is the values of Len entities that lie Stride bytes apart in memory.
type Span struct {
	First  mem.Addr // nil if the first entity has no such value, and then Len is 1
	Stride uintptr
	Len    int
}

// SpanOf returns the span of values for the first entities of list: as many as lie in consecutive rows, up to maxSpan.
// The entity list[0] must be in the given row of t, and place says where the entities of t have the value. The span is
// valid until the world's epoch changes.
func SpanOf(which rows.Which, t *world.Table, row int, place *world.Place, list []ids.ID) Span {
	span, view := Span{t.At(place, row), place.Stride, 1}, t.Rows()
	if span.First != nil && place.Origin == world.InPool {
		view = place.Pool.Rows()
		row, span.Stride = view.Row(list[0]), view.Size()
	}
	owners := view.Owners()[row:]
	if span.First == nil || len(list) == 1 || len(owners) == 1 || owners[1] != list[1] {
		return span
	}
	_, end := view.RunOf(which, row, row+min(len(list), len(owners), maxSpan), maxSpan)
	if n := end - row; mem.SameBytes(owners[:n], list[:n]) {
		span.Len = n
	}
	for row+span.Len < end && owners[span.Len] == list[span.Len] {
		span.Len++
	}
	return span
}

// At returns the span's i'th value.
func (s Span) At(i int) mem.Addr { return mem.Add(s.First, uintptr(i)*s.Stride) }

// Alike compares the values in [from, to) with their copies, byte by byte. It returns the position of the first value
// that differs, or to if none does. The argument copies is an array of values of the given size, whose element 0 is the
// copy of the span's value 0.
func (s Span) Alike(copies mem.Addr, size uintptr, from, to int) int {
	switch size { // the usual sizes are compared as whole words, without a call
	case 0:
		return to
	case 1:
		return alike[[1]byte](s, copies, from, to)
	case 2:
		return alike[[2]byte](s, copies, from, to)
	case 4:
		return alike[[4]byte](s, copies, from, to)
	case 8:
		return alike[[8]byte](s, copies, from, to)
	case 12:
		return alike[[12]byte](s, copies, from, to)
	case 16:
		return alike[[16]byte](s, copies, from, to)
	}
	for ; from < to; from++ {
		now := mem.Slice[byte](s.At(from), int(size))
		before := mem.Slice[byte](mem.Add(copies, uintptr(from)*size), int(size))
		if !bytes.Equal(now, before) {
			break
		}
	}
	return from
}

//go:noinline
func alike[B comparable](s Span, copies mem.Addr, from, to int) int {
	offset, rest := uintptr(from)*s.Stride, mem.Slice[B](copies, to)[from:]
	for i := range rest {
		if *mem.Field[B](s.First, offset) != rest[i] {
			return from + i
		}
		offset += s.Stride
	}
	return to
}
