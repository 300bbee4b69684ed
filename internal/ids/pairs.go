package ids

// Pairs maps original entities to their copies, and keeps the order in which the originals were added. Its memory is
// proportional to the number of pairs, however high their slot indexes are.
type Pairs struct {
	List []Pair
	// A short List is searched linearly. A longer List is indexed by either bySlot or sparse. Both map the slot of an
	// original to its position in List plus one.
	bySlot []int32 // used if the originals take up at least an eighth of their world's slots
	sparse map[uint32]int32
}

// A Pair is an entity and its copy.
type Pair struct{ From, To ID }

const shortList = 16

// Expect makes space in an empty Pairs for about n originals. The argument slots is the number of slots in the world
// that the originals come from.
func (p *Pairs) Expect(n, slots int) {
	p.List = make([]Pair, 0, n)
	if n > shortList && slots/8 <= n {
		p.bySlot = make([]int32, slots)
	} else if n > shortList {
		p.sparse = make(map[uint32]int32, n)
	}
}

// Add appends a pair for an original that has none yet. The caller sets the pair's To.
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
