package shape

import (
	"github.com/entities/entities/internal/mem"
)

// An Arena is the memory of one deep copy at a time, used again for the next. The zero Arena is empty.
//
// In a copy that lives in an arena, the word of each map points at a flatMap, which is several
// times cheaper to fill and to read than a map. So only a Copier with FromArena set may look at a copy that HasMaps.
type Arena struct {
	supplies []supply // by the number of a shape
	maps     []*flatMap
	usedMaps int
}

// A flatMap is the entries of a map, in any order.
type flatMap struct {
	keys, values mem.Addr
	len          int
}

// A supply hands out the values of one type.
type supply struct {
	values      *mem.Type
	chunk       mem.Addr
	used, room  int // of chunk
	taken, last int // in all chunks, for this copy and for the one before
}

// Reset ends the copy. Its values stay in memory until they are overwritten, or until Trim.
func (a *Arena) Reset() {
	for i := range a.supplies {
		if s := &a.supplies[i]; s.values != nil {
			s.last, s.used, s.taken = s.used, 0, 0
		}
	}
	a.usedMaps = 0
}

// Trim follows a copy. It lets go of what the one before has left behind, and of memory that is far more than is needed.
func (a *Arena) Trim() {
	for i := range a.supplies {
		switch s := &a.supplies[i]; {
		case s.room > 8*s.taken+64:
			s.chunk, s.used, s.room = nil, 0, 0
		case s.last > s.used:
			s.values.Clear(mem.Add(s.chunk, uintptr(s.used)*s.values.Size), s.last-s.used)
		case s.taken > s.room: // the next copy will then fit one chunk
			s.grow(s.taken + s.taken/4)
		}
	}
	for _, m := range a.maps[a.usedMaps:] {
		*m = flatMap{}
	}
}

func (s *supply) grow(room int) {
	s.chunk, s.used, s.last, s.room = s.values.Alloc(room+1), 0, 0, room // one more, so that no address lies past the end
}

// take returns n values, which are not zeroed, and the means to copy into them.
func (a *Arena) take(of *Shape, n int) (mem.Addr, *mem.Type) {
	if of.number >= len(a.supplies) {
		a.supplies = mem.Lengthen(a.supplies, of.number+1)
	}
	s := &a.supplies[of.number]
	if s.chunk == nil || n > s.room-s.used {
		if s.values == nil {
			s.values = mem.NewType(of.Type)
		}
		s.grow(max(n, s.taken/2, 16))
	}
	first := mem.Add(s.chunk, uintptr(s.used)*of.Size)
	s.used, s.taken = s.used+n, s.taken+n
	return first, s.values
}

// clone returns a copy by assignment of n values.
func (a *Arena) clone(of *Shape, first mem.Addr, n int) mem.Addr {
	fresh, values := a.take(of, n)
	if size := n * int(of.Size); of.PointerFree {
		copy(mem.Slice[byte](fresh, size), mem.Slice[byte](first, size))
	} else {
		values.Copy(fresh, first, n)
	}
	return fresh
}

// flatten returns a copy by assignment of the entries of the map at p.
func (a *Arena) flatten(s *Shape, p mem.Addr, maps mapper) *flatMap {
	if a.usedMaps == len(a.maps) {
		a.maps = append(a.maps, new(flatMap))
	}
	flat := a.maps[a.usedMaps]
	a.usedMaps++

	flat.len = maps.len(p)
	flat.keys, _ = a.take(s.Key, flat.len)
	flat.values, _ = a.take(s.Elem, flat.len)
	maps.flatten(p, flat)
	return flat
}

// HasMaps reports whether the copy has any. Without them it is an ordinary value.
func (a *Arena) HasMaps() bool { return a.usedMaps > 0 }
