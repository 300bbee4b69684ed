package ids

// Pairs maps originals to their copies, and keeps the order in which they were added.
// Its memory follows their number, and not their slots.
type Pairs struct {
	List []Pair
	// A short list is searched. A longer one has one of these, which hold positions plus one.
	bySlot []int32 // if the originals take up a good part of their world's slots
	sparse map[uint32]int32
}

// A Pair is an entity and its copy.
type Pair struct{ From, To ID }

const shortList = 16

// Expect makes space in an empty list for about n originals, from a world with so many slots.
func (p *Pairs) Expect(n, slots int) {
	p.List = make([]Pair, 0, n)
	if n > shortList && slots/8 <= n {
		p.bySlot = make([]int32, slots)
	} else if n > shortList {
		p.sparse = make(map[uint32]int32, n)
	}
}

// Add adds an original that is not there yet.
func (p *Pairs) Add(from ID) {
	p.List = append(p.List, Pair{From: from})
	switch {
	case p.bySlot != nil:
		p.bySlot[from.index] = int32(len(p.List))
	case p.sparse != nil:
		p.sparse[from.index] = int32(len(p.List))
	case len(p.List) > shortList:
		p.sparse = map[uint32]int32{}
		for i, pair := range p.List {
			p.sparse[pair.From.index] = int32(i) + 1
		}
	}
}

// Find returns the pair of an original, or nil.
func (p *Pairs) Find(from ID) *Pair {
	if p.bySlot != nil || p.sparse != nil {
		i := p.sparse[from.index]
		if uint(from.index) < uint(len(p.bySlot)) {
			i = p.bySlot[from.index]
		}
		if i > 0 && p.List[i-1].From == from {
			return &p.List[i-1]
		}
		return nil
	}
	for i := range p.List {
		if p.List[i].From == from {
			return &p.List[i]
		}
	}
	return nil
}
