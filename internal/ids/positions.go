package ids

import "github.com/entities/entities/internal/mem"

// Positions finds the position of an ID in a list, in constant time. It has an entry for every slot, so it is meant to
// be made once and reused.
type Positions struct {
	list []ID
	at   []int32 // positions in list, by slot; stale entries are harmless, since Of checks them against list
}

// Index sets the list that Of looks in. No two IDs in the list may have the same slot.
func (p *Positions) Index(list []ID) {
	p.list = list
	for i, id := range list {
		p.note(id, i)
	}
}

func (p *Positions) note(id ID, i int) {
	if uint(id.index) >= uint(len(p.at)) {
		p.at = mem.Lengthen(p.at, int(id.index)+1)
	}
	p.at[id.index] = int32(i)
}

// Append adds an ID to the list, and returns its position.
func (p *Positions) Append(id ID) int {
	p.note(id, len(p.list))
	p.list = append(p.list, id)
	return len(p.list) - 1
}

// List returns the list.
func (p *Positions) List() []ID { return p.list }

// Of returns the position of id in the list, or -1.
func (p *Positions) Of(id ID) int {
	if uint(id.index) < uint(len(p.at)) {
		if i := int(p.at[id.index]); i < len(p.list) && p.list[i] == id {
			return i
		}
	}
	return -1
}

// A SlotSet is the working memory of AreDistinct.
type SlotSet []uint64 // a bit for each slot, and zero between calls

// AreDistinct reports whether no two IDs in list have the same slot. If a slot's index is above limit, the result may
// be false even though the slots are distinct.
func (s *SlotSet) AreDistinct(list []ID, limit int) bool {
	*s = mem.Lengthen(*s, limit/64+1)
	words, seen := (*s)[:limit/64+1], 0
	for _, id := range list {
		word, bit := uint(id.index/64), uint64(1)<<(id.index%64)
		if word >= uint(len(words)) || words[word]&bit != 0 {
			break
		}
		words[word] |= bit
		seen++
	}
	if seen > len(words) {
		clear(words)
	} else {
		for _, id := range list[:seen] {
			words[id.index/64] = 0
		}
	}
	return seen == len(list)
}
