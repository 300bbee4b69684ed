package channel

import (
	"cmp"
	"slices"
)

// A Run is the numbers from First to Last, inclusive.
type Run struct{ First, Last uint64 }

// Runs is a set of numbers, stored as sorted runs. No two runs overlap or are adjacent.
type Runs []Run

// find returns the position of the first run that ends at n or later.
func (s Runs) find(n uint64) int {
	if last := len(s) - 1; last >= 0 && s[last].First <= n && n <= s[last].Last { // the usual case
		return last
	}
	i, _ := slices.BinarySearchFunc(s, n, func(run Run, n uint64) int { return cmp.Compare(run.Last, n) })
	return i
}

// Has reports whether the set has all the numbers from first to last.
func (s Runs) Has(first, last uint64) bool {
	i := s.find(last)
	return i < len(s) && s[i].First <= first
}

// with adds n to the set in place, and returns the set. n must be above zero, and not yet in the set.
func (s Runs) with(n uint64) Runs {
	switch i := s.find(n - 1); {
	case i == len(s) || s[i].First > n+1:
		s = slices.Insert(s, i, Run{n, n})
	case s[i].First == n+1:
		s[i].First = n
	case i+1 < len(s) && s[i+1].First == n+1:
		s[i].Last = s[i+1].Last
		s = slices.Delete(s, i+1, i+2)
	default:
		s[i].Last = n
	}
	return s
}

// from removes the runs that end below n, in place, and returns the set.
func (s Runs) from(n uint64) Runs { return slices.Delete(s, 0, s.find(n)) }
