package ids

import "slices"

// Sort sorts list, in which no two IDs may have the same slot. It uses spare as scratch space, and returns spare, grown
// if need be, for the next call.
func Sort(list, spare []ID) []ID {
	if len(list) < 48 || slices.IsSortedFunc(list, ID.Compare) {
		slices.SortFunc(list, ID.Compare)
		return spare
	}
	// A radix sort, which is several times faster than comparing.
	var used uint32
	for _, id := range list {
		used |= id.index
	}
	spare = slices.Grow(spare[:0], len(list))[:len(list)]
	from, to := list, spare
	for shift := 0; used>>shift != 0; shift += 8 {
		var next [256]int32
		for _, id := range from {
			next[byte(id.index>>shift)]++
		}
		total := int32(0)
		for digit, n := range next {
			next[digit], total = total, total+n
		}
		for _, id := range from {
			digit := byte(id.index >> shift)
			to[next[digit]] = id
			next[digit]++
		}
		from, to = to, from
	}
	copy(list, from)
	return spare
}
