package save

import (
	"encoding/binary"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/ids"
)

// A list of IDs is encoded as a sequence of runs. Each run is either spelled out, or copied from the base, a list that
// both the writer and the reader have. The encoded size therefore depends on how much the list differs from the base. A
// run of n IDs begins with the number 2n if it is spelled out, and with 2n+copiedRun if it is copied.
const copiedRun = 1

// AppendIDs appends a list of IDs, encoded against base, which may be empty.
func AppendIDs(b []byte, list []ids.ID, base *ids.Positions) []byte {
	for len(list) > 0 {
		n := 1
		if from := base.Of(list[0]); from >= 0 {
			inBase := base.List()[from:]
			for n < min(len(list), len(inBase)) && list[n] == inBase[n] {
				n++
			}
			b = binary.AppendUvarint(b, 2*uint64(n)+copiedRun)
			b = codec.AppendCount(b, from)
		} else {
			for n < len(list) && base.Of(list[n]) < 0 {
				n++
			}
			b = appendSpelledRun(b, list[:n])
		}
		list = list[n:]
	}
	return append(b, 0)
}

func appendSpelledRun(b []byte, run []ids.ID) []byte {
	b = binary.AppendUvarint(b, 2*uint64(len(run)))
	previous := int64(0)
	for _, id := range run {
		b = binary.AppendVarint(b, int64(id.Index())-previous)
		b = binary.AppendUvarint(b, uint64(id.Generation()))
		previous = int64(id.Index())
	}
	return b
}

// ReadIDs reads what AppendIDs wrote against base. It uses the memory of spare, which may be nil.
func ReadIDs(r *codec.Reader, base, spare []ids.ID) []ids.ID {
	list, uncopied := spare[:0], len(base)
	for run := r.Uint(); run != 0; run = r.Uint() {
		if run%2 != copiedRun {
			list = readSpelledRun(r, list, r.Claim(run/2, 2))
			continue
		}
		if run/2 > uint64(uncopied) {
			r.Damaged("a list copies more than there is")
		}
		n := int(run / 2)
		from := r.Below(len(base) - n + 1)
		list = append(list, base[from:from+n]...)
		uncopied -= n
	}
	return list
}

func readSpelledRun(r *codec.Reader, list []ids.ID, n int) []ids.ID {
	list = slices.Grow(list, n)
	slot := int64(0)
	for range n {
		slot += r.Int()
		list = append(list, r.IDIn(uint64(slot)))
	}
	return list
}
