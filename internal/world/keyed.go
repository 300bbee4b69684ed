package world

import (
	"math/bits"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// Keyed is an entity with the value that it is sorted by.
type Keyed struct {
	Key mem.Addr
	ID  ids.ID
}

// SortKeyed sorts entries by their keys. The sort is stable. It uses spare, which must be at least as long as entries,
// as scratch space.
//
// It is a three-way quicksort. slices.SortStableFunc is several times slower because it works in place, and it gains
// nothing from many equal keys, which are common in a draw order.
func SortKeyed(entries, spare []Keyed, compare func(a, b mem.Addr) int) {
	byKey := func(a, b Keyed) int { return compare(a.Key, b.Key) }
	if !slices.IsSortedFunc(entries, byKey) {
		quicksort(entries, spare, compare, 2*bits.Len(uint(len(entries))))
	}
}

func quicksort(entries, spare []Keyed, compare func(a, b mem.Addr) int, splitsLeft int) {
	for ; len(entries) > 10; splitsLeft-- {
		if splitsLeft == 0 { // the pivots were bad; going on could take quadratic time
			slices.SortStableFunc(entries, func(a, b Keyed) int { return compare(a.Key, b.Key) })
			return
		}
		pivot := choosePivot(entries, compare)
		// Lesser entries stay in front, greater ones fill spare from its start, and equal ones from its end.
		less, greater, equal := 0, 0, len(spare)
		for _, e := range entries {
			switch order := compare(e.Key, pivot); {
			case order < 0:
				entries[less] = e
				less++
			case order > 0:
				spare[greater] = e
				greater++
			default:
				equal--
				spare[equal] = e
			}
		}
		slices.Reverse(spare[equal:])
		rest := entries[less+copy(entries[less:], spare[equal:]):]
		copy(rest, spare[:greater])
		quicksort(entries[:less], spare, compare, splitsLeft-1)
		entries = rest
	}
	for i, e := range entries {
		for ; i > 0 && compare(e.Key, entries[i-1].Key) < 0; i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
}

// choosePivot returns the median of three sampled keys. In a long list, each sample is itself such a median.
func choosePivot(entries []Keyed, compare func(a, b mem.Addr) int) mem.Addr {
	n := len(entries)
	a, b, c := entries[n/6].Key, entries[n/2].Key, entries[n-1-n/6].Key
	if part := n / 8; part >= 8 {
		a = choosePivot(entries[:part], compare)
		b = choosePivot(entries[4*part:][:part], compare)
		c = choosePivot(entries[n-part:], compare)
	}
	if compare(b, a) < 0 {
		a, b = b, a
	}
	switch {
	case compare(b, c) <= 0:
		return b
	case compare(a, c) < 0:
		return c
	default:
		return a
	}
}
