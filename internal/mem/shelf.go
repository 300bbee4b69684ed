package mem

import (
	"slices"
	"sync"
	"sync/atomic"
)

// A Shelf keeps values for reuse. Unlike a sync.Pool it keeps them through
// garbage collections, so a warm frame never allocates. A value that is not
// put back, say after a panic, is merely collected. The zero Shelf is empty.
type Shelf[T any] struct {
	top   atomic.Pointer[T] // one spare value, so that the usual single user needs no lock
	mu    sync.Mutex
	spare []*T
}

// Take returns a value that was put back, or a new zero one.
func (s *Shelf[T]) Take() *T {
	if v := s.top.Swap(nil); v != nil {
		return v
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	last := len(s.spare) - 1
	if last < 0 {
		return new(T)
	}
	v := s.spare[last]
	s.spare[last], s.spare = nil, s.spare[:last]
	return v
}

// Put keeps v for a later Take.
func (s *Shelf[T]) Put(v *T) {
	if s.top.CompareAndSwap(nil, v) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spare = append(s.spare, v)
}

// Drop forgets every spare value.
func (s *Shelf[T]) Drop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.top.Store(nil)
	s.spare = nil
}

// Lengthen returns list with zero values appended until its length is at least n.
func Lengthen[T any](list []T, n int) []T {
	if had := len(list); n > had {
		list = slices.Grow(list, n-had)[:n] // append(list, make(...)...) would allocate a temporary in a race build
		clear(list[had:])
	}
	return list
}

// Trim returns a copy of list without the zero values at its end.
func Trim[T comparable](list []T) []T {
	for len(list) > 0 && list[len(list)-1] == *new(T) {
		list = list[:len(list)-1]
	}
	return append([]T(nil), list...)
}
