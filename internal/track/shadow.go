// Package track finds what has changed by comparing the world with a copy. So it sees plain writes, and nothing has to
// report them.
package track

import (
	"bytes"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
)

// A Shadow keeps a value for each entity that a query matched, in the query's order. To bring it up to date, call
// Begin, then Add for each run of matches, and then Compare. If Compare finds a difference, call Commit. The value of a
// new match is blank until Set fills it in.
//
// Its memory is proportional to the number of matches. The zero Shadow is empty.
type Shadow[T any] struct {
	IDs    []ids.ID
	Values []T // parallel to IDs
	// Gone is set by Compare. It has the positions in IDs of the entities that have stopped matching, except those
	// whose values are blank.
	Gone []int32

	blank  []byte // parallel to IDs: 1 where the value is not filled in yet
	blanks int    // the number of 1s in blank
	// births is parallel to IDs. It is nil as long as every birth is zero, which is so until the world is first
	// rewound.
	births, spareBirths []world.Birth

	// As long as the new matches repeat the start of IDs, they are only counted, in agreed. At the first difference
	// diverged is set, and from then on next has the whole new list.
	agreed   int
	diverged bool
	next     []ids.ID
	from     []int32 // parallel to next, from agreed on: the entity's position in IDs, or -1 if it is new

	spareValues []T
	spareBlank  []byte
}

// Begin starts a new list of matches.
func (s *Shadow[T]) Begin() { s.agreed, s.diverged = 0, false }

// Add adds matches to the new list.
func (s *Shadow[T]) Add(run []ids.ID) {
	if !s.diverged && len(run) <= len(s.IDs)-s.agreed && mem.SameBytes(run, s.IDs[s.agreed:][:len(run)]) {
		s.agreed += len(run)
		return
	}
	s.diverge()
	s.next = append(s.next, run...)
}

func (s *Shadow[T]) diverge() {
	if !s.diverged {
		s.diverged, s.next = true, append(s.next[:0], s.IDs[:s.agreed]...)
	}
}

// Compare ends the new list of matches, and reports whether it differs from IDs. It borrows its working memory from
// w.Lists.
func (s *Shadow[T]) Compare(w *world.World) bool {
	if !s.diverged && s.agreed == len(s.IDs) {
		return false
	}
	s.diverge()
	work := w.Lists().Take()
	defer w.Lists().Put(work)
	old, index := s.IDs[s.agreed:], &work.Positions
	index.Index(old)
	work.Marks = mem.Lengthen(work.Marks[:0], len(old))
	s.from, s.Gone = Resized(s.from, len(s.next)), s.Gone[:0]
	for i := s.agreed; i < len(s.next); i++ {
		s.from[i] = -1
		if at := index.Of(s.next[i]); at >= 0 {
			s.from[i], work.Marks[at] = int32(s.agreed+at), true
		}
	}
	index.Index(nil)
	for at, kept := range work.Marks {
		if !kept && !s.Blank(s.agreed+at) {
			s.Gone = append(s.Gone, int32(s.agreed+at))
		}
	}
	return true
}

// Commit replaces IDs with the new list of matches. An entity that is in both lists keeps its value, and the value of a
// new entity is blank.
func (s *Shadow[T]) Commit() {
	n := len(s.next)
	values, blank := Resized(s.spareValues, n), Resized(s.spareBlank, n)
	copy(values, s.Values[:s.agreed])
	copy(blank, s.blank[:s.agreed])
	for i := s.agreed; i < n; i++ {
		blank[i] = 1
		if from := s.from[i]; from >= 0 {
			values[i], blank[i] = s.Values[from], s.blank[from]
		}
	}
	if s.births != nil {
		s.commitBirths()
	}
	clear(s.Values) // the spare values must be zero, and must not keep garbage alive
	s.Values, s.spareValues = values, Fitted(s.Values[:0], n)
	s.blank, s.spareBlank, s.blanks = blank, Fitted(s.blank[:0], n), bytes.Count(blank, []byte{1})
	s.IDs, s.next = Fitted(s.next, n), Fitted(s.IDs[:0], n)
	s.Gone = Fitted(s.Gone[:0], n)
}

func (s *Shadow[T]) commitBirths() {
	births := Resized(s.spareBirths, len(s.next))
	copy(births, s.births[:s.agreed])
	for i := s.agreed; i < len(births); i++ {
		if from := s.from[i]; from >= 0 {
			births[i] = s.births[from]
		}
	}
	s.spareBirths = Fitted(s.births[:0], len(births))
	s.births = births
}

// Birth returns what SetBirth has noted for the value at a position.
func (s *Shadow[T]) Birth(i int) world.Birth {
	if s.births == nil {
		return 0
	}
	return s.births[i]
}

// SetBirth records the birth of the entity that the value at position i belongs to. After a rewind, that tells the
// entity apart from another with the same ID.
func (s *Shadow[T]) SetBirth(i int, birth world.Birth) {
	if birth != s.Birth(i) {
		s.births = mem.Lengthen(s.births, len(s.IDs))
		s.births[i] = birth
	}
}

// Blank reports whether the value at a position is not filled in yet.
func (s *Shadow[T]) Blank(i int) bool { return s.blanks > 0 && s.blank[i] == 1 }

// Filled returns how many consecutive values, starting at position i, are filled in. It looks at no more than n.
func (s *Shadow[T]) Filled(i, n int) int {
	if s.blanks > 0 {
		if at := bytes.IndexByte(s.blank[i:i+n], 1); at >= 0 {
			return at
		}
	}
	return n
}

// Set fills in the value at a position.
func (s *Shadow[T]) Set(i int, v T) {
	s.Values[i], s.blanks, s.blank[i] = v, s.blanks-int(s.blank[i]), 0
}

// Unset makes the value at a position blank again.
func (s *Shadow[T]) Unset(i int) {
	s.Values[i], s.blanks, s.blank[i] = *new(T), s.blanks+1-int(s.blank[i]), 1
}

// tooLarge reports whether a buffer of the given capacity should be freed when only n elements are in use.
func tooLarge(capacity, n int) bool { return capacity > 4*n+64 }

// Resized returns a slice of length n. It reuses the memory of list, without zeroing it, unless that is too small or
// far too large.
func Resized[T any](list []T, n int) []T {
	if cap(list) < n || tooLarge(cap(list), n) {
		return make([]T, n, n+n/8)
	}
	return list[:n]
}

// Fitted returns list, unless its capacity is far more than n elements need. Then it returns a smaller copy.
func Fitted[T any](list []T, n int) []T {
	if tooLarge(cap(list), n) {
		return append([]T(nil), list...)
	}
	return list
}
