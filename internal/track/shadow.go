// Package track finds what has changed by comparing the world with a copy. Nothing has to tell it of a write.
package track

import (
	"bytes"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
)

// A Shadow has a value for each entity that a query matched, in the query's order. To bring it up to
// date come Begin, an Add for each run of matches, and Compare; and if that finds a difference, Commit.
//
// Its memory follows the number of matches. The zero Shadow is empty.
type Shadow[T any] struct {
	IDs    []ids.ID
	Values []T // beside IDs
	// Gone has, after Compare, the positions of the entities that no longer match, unless their values are blank.
	Gone []int32

	blank  []byte // beside IDs: 1 where the value is not filled in yet
	blanks int    // how many those are
	// births is beside IDs, or nil for as long as all of them are zero, as they are until the world is rewound.
	births, spareBirths []world.Birth

	// While the matches agree with IDs they are only counted. From the first that does not, next has them all.
	agreed   int
	diverged bool
	next     []ids.ID
	from     []int32 // beside next: the position in IDs, or -1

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

// Compare ends the new list, and reports whether it differs. It works in one of the world's spare lists.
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

// Commit makes the new list the shadow's. Each entity keeps its value, and a new one has a blank.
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
	clear(s.Values) // so the spare values are zero, and keep nothing from the collector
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

// SetBirth notes which entity the value at a position is of.
func (s *Shadow[T]) SetBirth(i int, birth world.Birth) {
	if birth != s.Birth(i) {
		s.births = mem.Lengthen(s.births, len(s.IDs))
		s.births[i] = birth
	}
}

// Blank reports whether the value at a position is not filled in yet.
func (s *Shadow[T]) Blank(i int) bool { return s.blanks > 0 && s.blank[i] == 1 }

// Filled returns how many of the n values from a position on come before the first blank.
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

// tooLarge reports whether memory for so many things should be given back, now that n are in use.
func tooLarge(capacity, n int) bool { return capacity > 4*n+64 }

// Resized returns a list of n values, which it does not zero, in the memory of list if that is about the right size.
func Resized[T any](list []T, n int) []T {
	if cap(list) < n || tooLarge(cap(list), n) {
		return make([]T, n, n+n/8)
	}
	return list[:n]
}

// Fitted returns list, or a copy without its spare capacity if that is far more than n things need.
func Fitted[T any](list []T, n int) []T {
	if tooLarge(cap(list), n) {
		return append([]T(nil), list...)
	}
	return list
}
