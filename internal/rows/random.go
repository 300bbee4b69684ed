package rows

import "math/rand/v2"

// Random returns a row that is alive and on, each with the same chance, or -1 if there is none. The numbers that it
// draws from r do not depend on the capacity of the list, or on the rows before Start.
func (v *View) Random(r *rand.Rand) int {
	candidates := v.packedOn + len(v.woken) + len(v.owners) - max(v.start, v.tailTo)
	if candidates == 0 || v.Live() == 0 {
		return -1
	}
	// Rejection sampling is fair, and is quick unless nearly all rows have died or gone off since the last Pack. Once
	// the draws have cost about as much as counting the rows would, fall back to counting.
	for range 8 + candidates/64 {
		if row := v.candidate(r.IntN(candidates)); !v.IsDead(row) && !v.IsOff(row) {
			return row
		}
	}
	return v.randomByCounting(r)
}

// candidate returns the i'th of the rows that may be on. These are the rows before the tail, then the woken rows in the
// tail, and then the rows after the tail.
func (v *View) candidate(i int) int {
	if i < v.packedOn {
		return i
	}
	i -= v.packedOn
	if i < len(v.woken) {
		return int(v.woken[i])
	}
	return max(v.start, v.tailTo) + i - len(v.woken)
}

func (v *View) randomByCounting(r *rand.Rand) int {
	on, n := 0, len(v.owners)
	for start, end := v.RunOf(OnlyOn, v.start, n, Max); start < n; start, end = v.RunOf(OnlyOn, end, n, Max) {
		on += end - start
	}
	if on == 0 {
		return -1
	}
	skip := r.IntN(on)
	start, end := v.RunOf(OnlyOn, v.start, n, Max)
	for skip >= end-start {
		skip -= end - start
		start, end = v.RunOf(OnlyOn, end, n, Max)
	}
	return start + skip
}
