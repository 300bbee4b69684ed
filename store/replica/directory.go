package replica

import (
	"cmp"
	"maps"
	"slices"

	"github.com/entities/entities/internal/mem"
)

// A directory finds mirrors by the server's slots. Those can be anywhere below two billion, so it has to be a map. In
// front of that is a plain table, which nearly always has the answer, and takes half as many cache misses.
type directory struct {
	all    map[uint32]*mirror
	recent []*mirror // by the low bits of the slot; its length is a power of two
	// Mirrors are made in blocks and used again, so that those of one client stay close together.
	spare mem.Queue[*mirror]
}

func newDirectory() directory {
	return directory{all: map[uint32]*mirror{}, recent: make([]*mirror, 16)}
}

func (d *directory) place(slot uint32) **mirror { return &d.recent[slot&uint32(len(d.recent)-1)] }

func (d *directory) get(slot uint32) *mirror {
	if m := *d.place(slot); m != nil && m.slot == slot {
		return m
	}
	return d.all[slot]
}

// add returns a new mirror for a slot that has none.
func (d *directory) add(slot uint32) *mirror {
	if d.spare.Len() == 0 {
		n := min(4+len(d.all), 64)
		block, rest := make([]mirror, n), make([]details, n)
		for i := range block {
			block[i].details = &rest[i]
			d.spare.Push(&block[i])
		}
	}
	m := d.spare.Pop()
	m.slot = slot
	d.all[m.slot] = m
	if len(d.all) > len(d.recent) {
		d.recent = make([]*mirror, 2*len(d.recent))
		for slot, other := range d.all {
			*d.place(slot) = other
		}
	}
	*d.place(m.slot) = m
	return m
}

func (d *directory) remove(m *mirror) {
	delete(d.all, m.slot)
	if *d.place(m.slot) == m {
		*d.place(m.slot) = nil
	}
	*m.details = details{}
	*m = mirror{details: m.details}
	d.spare.Push(m)
}

func (d *directory) sorted() []*mirror { return slices.SortedFunc(maps.Values(d.all), bySlot) }

func bySlot(a, b *mirror) int { return cmp.Compare(a.slot, b.slot) }
