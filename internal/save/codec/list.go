package codec

import (
	"encoding/binary"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// Positions finds IDs in a list. It is made once and reused, as it has an entry for every slot.
type Positions struct {
	list []ids.ID
	at   []int32 // by slot; stale entries are harmless, since Of checks them
}

// Index makes list the one that Of looks in.
func (p *Positions) Index(list []ids.ID) {
	p.list = list
	for i, id := range list {
		p.at = mem.Lengthen(p.at, int(id.Index())+1)
		p.at[id.Index()] = int32(i)
	}
}

// Of returns the position of id in the list, or -1.
func (p *Positions) Of(id ids.ID) int {
	if uint(id.Index()) < uint(len(p.at)) {
		if i := int(p.at[id.Index()]); i < len(p.list) && p.list[i] == id {
			return i
		}
	}
	return -1
}

// AppendIDs appends a list as runs, each either spelled out or copied from the
// list that base indexes. So its size follows how much the two differ.
func AppendIDs(b []byte, list []ids.ID, base *Positions) []byte {
	for len(list) > 0 {
		n, from := 1, base.Of(list[0])
		if from >= 0 {
			for n < len(list) && from+n < len(base.list) && list[n] == base.list[from+n] {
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
