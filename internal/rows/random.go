package rows

import "math/rand/v2"

// Random returns a row that is alive and on, each with the same chance, or -1 if there is none. What it draws from r
// does not depend on the capacity of the list, or on the rows before Start.
func (v *View) Random(r *rand.Rand) int {
	candidates := v.packedOn + len(v.woken) + len(v.owners) - max(v.start, v.tailTo)
	if candidates == 0 || v.Live() == 0 {
		return -1
	}
	// Drawing until a row will do is fair, and quick unless nearly all have died or gone off since the last Pack. After
	// as many draws as a count would take, counting is the better bet.
	for range 8 + candidates/64 {
		if row := v.candidate(r.IntN(candidates)); !v.IsDead(row) && !v.IsOff(row) {
			return row
		}
	}
	return v.randomByCounting(r)
}

// candidate returns the i'th of the rows that may be on: those before the tail, those woken in it, and those after it.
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
