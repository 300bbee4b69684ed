package codec

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// A delta is a list of edits to a base. Each edit keeps some bytes of the base, drops the next few, and adds new bytes.
// The part of the base after the last edit is kept. No byte of the base is used twice, so the result is never longer
// than the base and the delta together.

// AppendDelta appends a delta that turns base into next.
func AppendDelta(b, base, next []byte) []byte {
	keep := commonPrefix(base, next)
	base, next = base[keep:], next[keep:]
	tail := commonSuffix(base, next)
	base, next = base[:len(base)-tail], next[:len(next)-tail]

	start := len(b)
	b = appendEdits(b, keep, base, next, meetInStep)
	middle := len(b)
	if middle-start < 3*needleSize || len(base) < needleSize {
		return b
	}
	b = appendEdits(b, keep, base, next, meetAnywhere)
	if len(b)-middle < middle-start {
		return append(b[:start], b[middle:]...)
	}
	return b[:middle]
}

// appendEdits appends the edits that turn base into next, after keep bytes that are already known to match. At each
// difference it calls meet, which returns how many bytes to drop from base and to add from next before the two match
// again.
func appendEdits(b []byte, keep int, base, next []byte, meet func(base, next []byte) (drop, add int)) []byte {
	for len(base)+len(next) > 0 {
		drop, add := meet(base, next)
		b = AppendCount(b, keep)
		if drop == add {
			b = binary.AppendUvarint(b, uint64(add)<<1)
		} else {
			b = binary.AppendUvarint(b, uint64(add)<<1|1)
			b = AppendCount(b, drop)
		}
		b = append(b, next[:add]...)
		keep = commonPrefix(base[drop:], next[add:])
		base, next = base[drop+keep:], next[add+keep:]
	}
	return b
}

// meetInStep is the meet function for bytes that changed in place, which is the usual case. It looks for the next run
// of bytes that match at the same offset in both.
func meetInStep(base, next []byte) (drop, add int) {
	const worthAnEdit = 3
	for i, alike := 0, 0; i < min(len(base), len(next)); i++ {
		alike++
		if base[i] != next[i] {
			alike = 0
		}
		if alike == worthAnEdit {
			return i + 1 - alike, i + 1 - alike
		}
	}
	return len(base), len(next)
}

const needleSize = 16

// meetAnywhere is the meet function for bytes that have moved, as when a list loses its first element. It searches base
// for needleSize bytes of next, taken from further and further ahead. The strides grow, so the cost depends on the size
// of the change.
func meetAnywhere(base, next []byte) (drop, add int) {
	for add = 4; add+needleSize <= len(next); add += add / 2 {
		nearest := bytes.Index(base[:min(len(base), 4*add+256)], next[add:add+needleSize])
		longest := needleSize - 1
		// The match may be at the same distance from the starts, at the same distance from the ends, or elsewhere.
		for _, at := range [...]int{add, add + len(base) - len(next), nearest} {
			if at < 0 || at > len(base) {
				continue
			}
			if n := commonPrefix(base[at:], next[add:]); n > longest {
				drop, longest = at, n
			}
		}
		if longest >= needleSize {
			back := commonSuffix(base[:drop], next[:add])
			return drop - back, add - back
		}
	}
	return len(base), len(next)
}

// stride is how many bytes are compared at a time until a difference is found. bytes.Equal compares such a block
// several times faster than a loop does.
const stride = 256

func commonPrefix(a, b []byte) (n int) {
	limit := min(len(a), len(b))
	for n+stride <= limit && bytes.Equal(a[n:n+stride], b[n:n+stride]) {
		n += stride
	}
	for ; n+8 <= limit; n += 8 {
		if differing := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); differing != 0 {
			return n + bits.TrailingZeros64(differing)/8
		}
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b []byte) (n int) {
	limit := min(len(a), len(b))
	for n+stride <= limit && bytes.Equal(a[len(a)-n-stride:][:stride], b[len(b)-n-stride:][:stride]) {
		n += stride
	}
	for n < limit && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// AppendPatched applies a delta to base, and appends the result to b. It raises a fault if the delta is damaged.
func AppendPatched(b, base, delta []byte) []byte {
	var r Reader
	for r.Reset(delta); r.Left() > 0; {
		keep := r.Below(len(base) + 1)
		b = append(b, base[:keep]...)
		base = base[keep:]
		added := r.Uint()
		drop := added >> 1
		if added&1 != 0 {
			drop = r.Uint()
		}
		if drop > uint64(len(base)) || added>>1 > uint64(r.Left()) {
			r.Damaged("an edit reaches past the end")
		}
		b = append(b, r.Take(int(added>>1))...)
		base = base[drop:]
	}
	return append(b, base...)
}
