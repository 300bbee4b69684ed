package codec

import (
	"encoding/binary"
	"slices"

	"github.com/entities/entities/internal/ids"
)

// AppendIDs appends a list as runs, each either spelled out or copied from the
// list that base indexes. So its size follows how much the two differ.
func AppendIDs(b []byte, list []ids.ID, base *ids.Positions) []byte {
	for len(list) > 0 {
		n, from := 1, base.Of(list[0])
		if from >= 0 {
			for n < len(list) && from+n < len(base.List()) && list[n] == base.List()[from+n] {
				n++
			}
			b = AppendCount(binary.AppendUvarint(b, uint64(n)<<1|1), from)
		} else {
			for n < len(list) && base.Of(list[n]) < 0 {
				n++
			}
			b = binary.AppendUvarint(b, uint64(n)<<1)
			previous := int64(0)
			for _, id := range list[:n] {
				b = binary.AppendUvarint(binary.AppendVarint(b, int64(id.Index())-previous), uint64(id.Generation()))
				previous = int64(id.Index())
			}
		}
		list = list[n:]
	}
	return append(b, 0)
}

// IDs reads a list that AppendIDs wrote against base. It uses the memory of spare, which may be nil.
func (r *Reader) IDs(base, spare []ids.ID) []ids.ID {
	list := spare[:0]
	for uncopied := len(base); ; {
		switch run := r.Uint(); {
		case run == 0:
			return list
		case run&1 == 1:
			if run>>1 > uint64(uncopied) {
				r.Damaged("a list copies more than there is")
			}
			n := int(run >> 1)
			list, uncopied = append(list, base[r.Below(len(base)-n+1):][:n]...), uncopied-n
		default:
			n, index := r.Claim(run>>1, 2), int64(0)
			list = slices.Grow(list, n)
			for range n {
				index += r.Int()
				list = append(list, r.id(uint64(index)))
			}
		}
	}
}
