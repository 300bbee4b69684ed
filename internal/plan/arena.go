package plan

import "github.com/entities/entities/internal/mem"

// An Arena holds the memory of one deep copy at a time, and reuses that memory for the next copy. The zero Arena is
// empty.
//
// A copy in an arena has no real maps. Each map variable points at a flatMap instead, which is several times cheaper to
// fill and to read. So if HasMaps is true, only a Copier with FromArena set may look at the copy.
type Arena struct {
	supplies []supply // indexed by Type.number
	maps     []*flatMap
	usedMaps int
}

// A supply is a bump allocator for the values of one type. When its chunk is full, it allocates a new chunk.
type supply struct {
	values     *mem.Type
	chunk      mem.Addr
	used, room int // how many values of chunk are in use, and how many it has
	usedBefore int // how many values of chunk the previous copy used
	taken      int // how many values this copy has taken, from all chunks together
}

// Reset discards the current copy, so that the next copy can reuse its memory. The old values stay in memory until they
// are overwritten, or until Trim.
func (a *Arena) Reset() {
	for i := range a.supplies {
		s := &a.supplies[i]
		s.usedBefore = s.used
		s.used = 0
		s.taken = 0
	}
	a.usedMaps = 0
}

// Trim is called after a copy is complete. It zeroes what remains of the previous copy, so that no garbage is kept
// alive, and drops chunks that are far larger than needed.
func (a *Arena) Trim() {
	for i := range a.supplies {
		const wasteRatio, neverTooLarge = 8, 64 // a chunk is dropped once it is that much too large
		switch s := &a.supplies[i]; {
		case s.room > wasteRatio*s.taken+neverTooLarge:
			*s = supply{values: s.values}
		case s.usedBefore > s.used:
			s.values.Clear(s.next(), s.usedBefore-s.used)
		case s.taken > s.room: // the next copy will then fit one chunk
			s.grow(s.taken + s.taken/4)
		}
	}
	for _, m := range a.maps[a.usedMaps:] {
		*m = flatMap{}
	}
}

// HasMaps reports whether the current copy has any maps. If not, the copy can be read as an ordinary value.
func (a *Arena) HasMaps() bool { return a.usedMaps > 0 }

func (s *supply) grow(room int) {
	s.chunk = s.values.Alloc(room + 1) // one more, so that no address lies past the end
	s.room = room
	s.used = 0
	s.usedBefore = 0
}

func (s *supply) next() mem.Addr { return mem.Add(s.chunk, uintptr(s.used)*s.values.Size) }

func (a *Arena) supplyOf(t *Type) *supply {
	if t.number >= len(a.supplies) || a.supplies[t.number].values == nil {
		a.supplies = mem.Lengthen(a.supplies, t.number+1)
		a.supplies[t.number].values = mem.NewType(t.Go)
	}
	return &a.supplies[t.number]
}

// take returns n values, which are not zeroed.
func (a *Arena) take(t *Type, n int) List {
	s := a.supplyOf(t)
	if s.chunk == nil || n > s.room-s.used {
		const smallestChunk = 16 // values
		s.grow(max(n, s.taken/2, smallestChunk))
	}
	first := s.next()
	s.used += n
	s.taken += n
	return List{t, n, first}
}

// clone copies the elements of list into the arena by assignment, and returns the address of the first copy.
func (a *Arena) clone(list List) mem.Addr {
	fresh := a.take(list.Elem, list.Len)
	if list.Elem.PointerFree {
		copy(fresh.Bytes(), list.Bytes())
	} else {
		a.supplyOf(list.Elem).values.Copy(fresh.first, list.first, list.Len)
	}
	return fresh.first
}

// newFlatMap returns a flat map with room for n entries of a map.
func (a *Arena) newFlatMap(of *Type, n int) *flatMap {
	if a.usedMaps == len(a.maps) {
		a.maps = append(a.maps, new(flatMap))
	}
	flat := a.maps[a.usedMaps]
	a.usedMaps++
	flat.keys = a.take(of.Key, n)
	flat.values = a.take(of.Elem, n)
	return flat
}
