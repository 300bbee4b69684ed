package replica

// A directory finds mirrors by the server's slots. Those can be anywhere below two billion, so it has to be a
// map. In front of that is a plain table, which nearly always has the answer, and takes half as many cache misses.
type directory struct {
	all    map[uint32]*mirror
	recent []*mirror // by the low bits of the slot; its length is a power of two
}

func newDirectory() directory { return directory{map[uint32]*mirror{}, make([]*mirror, 16)} }

func (d *directory) place(slot uint32) **mirror { return &d.recent[slot&uint32(len(d.recent)-1)] }

// guess returns nil, or a mirror that is likely to be the slot's.
func (d *directory) guess(slot uint32) *mirror { return *d.place(slot) }

func (d *directory) get(slot uint32) *mirror {
	if m := d.guess(slot); m != nil && m.slot == slot {
		return m
	}
	return d.all[slot]
}

func (d *directory) add(m *mirror) {
	if d.all[m.slot] = m; len(d.all) > len(d.recent)*3/4 {
		d.recent = make([]*mirror, 2*len(d.recent))
		for slot, other := range d.all {
			*d.place(slot) = other
		}
	}
	*d.place(m.slot) = m
}

func (d *directory) remove(m *mirror) {
	if delete(d.all, m.slot); d.guess(m.slot) == m {
		*d.place(m.slot) = nil
	}
}
