package replica

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// examine brings the entity in a row up to date. The given leaves may have changed, and so have any that are staged.
func (c *census) examine(k *kind, row int, suspect leafSet) {
	c.body.inRow(k.table.Rows(), row)
	slot := c.body.id.Index()
	c.changed = 0
	for rest := suspect; rest != 0; rest &= rest - 1 {
		first := bits.TrailingZeros32(uint32(rest))
		end := min(first+1, len(k.leaves))
		if first == lastLeaf {
			end = len(k.leaves)
		}
		for i := first; i < end; i++ {
			c.examineLeaf(slot, k, &k.leaves[i])
		}
	}
	for c.staged.isNext(k, row) {
		change := c.staged.pop()
		c.setBlob(slot, change.leaf, change.data, change.secret)
	}
	if c.changed != 0 {
		c.summarize(slot, k)
	}
	if c.recorders != nil && c.changedAt[slot] == c.tick {
		c.record(c.body.id, k, suspect)
	}
}

func (c *census) examineLeaf(slot uint32, k *kind, f *leaf) {
	switch {
	case f.isScalar:
		known := c.scalar(slot, k, f)
		c.encoded = c.staged.encoder.RoundedValue(c.encoded[:0], c.body.inline(f), f.step)
		if string(c.encoded) != string(known.bytes()) {
			known.size = uint8(copy(known.data[:], c.encoded))
			known.changedAt = c.tick
			c.changed |= f.set()
		}
	case f.isText:
		if text := *c.body.inline(f).Text(); text != string(c.entities[slot].cells[f.index].data) {
			c.encoded = append(c.encoded[:0], text...)
			c.setBlob(slot, f, c.encoded, nil)
		}
	case f.isFlat():
		c.examineFlat(slot, k, f)
	}
}

func (c *census) examineFlat(slot uint32, k *kind, f *leaf) {
	v, known := c.body.inline(f), &c.entities[slot].cells[f.index]
	c.encoded = c.staged.encode(c.encoded[:0], k, f, v)
	if bytes.Equal(c.encoded, known.data) {
		return
	}
	s := known.secret
	if f.isPersonal {
		if s == nil {
			s = &secret{value: f.typ.New()}
		}
		s.value.Assign(v)
		s.mentions = append(s.mentions[:0], c.staged.mentions...)
	}
	c.setBlob(slot, f, c.encoded, s)
}

func (c *census) setBlob(slot uint32, f *leaf, data []byte, s *secret) {
	e := &c.entities[slot]
	known := &e.cells[f.index]
	known.set(data, c.tick, !f.isPersonal)
	known.secret = s
	if f.isPersonal || e.kind.gates[f.index] != 0 {
		c.noteSecretChange(slot)
	} else {
		c.changed |= f.set()
	}
}

func (c *census) noteSecretChange(slot uint32) {
	c.summaries[slot].hasSecrets = true
	c.entities[slot].secretAt = c.tick
	c.changedAt[slot] = c.tick
}

// summarize follows a change of public leaves.
func (c *census) summarize(slot uint32, k *kind) {
	s := &c.summaries[slot]
	if s.changed&^c.changed != 0 || s.changed >= 1<<lastLeaf {
		s.earlierAt = s.publicAt
	}
	if s.publicAt < c.tick-1 {
		s.restUntil = c.tick - 1
	}
	s.publicAt = c.tick
	s.changed = c.changed
	s.quickSize = 0
	c.changedAt[slot] = c.tick
	if c.changed >= 1<<lastLeaf {
		return
	}
	quick := binary.AppendUvarint(c.encoded[:0], uint64(c.changed)<<firstLeafBit) // which is what appendMask writes
	for rest := c.changed; rest != 0 && len(quick) <= len(s.quick); rest &= rest - 1 {
		if f := &k.leaves[bits.TrailingZeros32(uint32(rest))]; f.isScalar {
			quick = append(quick, c.scalar(slot, k, f).bytes()...)
		} else {
			data := c.entities[slot].cells[f.index].data
			quick = appendWholeBlob(quick, data[:min(len(data), len(s.quick))]) // any more would not fit either
		}
	}
	c.encoded = quick
	if len(quick) <= len(s.quick) {
		s.quickSize = uint8(copy(s.quick[:], quick))
	}
}
