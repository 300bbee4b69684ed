package replica

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// examine brings the entity in a row up to date. The given leaves may have changed, and so have any that are staged.
func (ew *encodedWorld) examine(k *kind, row int, suspect leafSet) {
	ew.body.inRow(k.table.Rows(), row)
	slot := ew.body.id.Index()
	ew.changed = 0
	for rest := suspect; rest != 0; rest &= rest - 1 {
		first := bits.TrailingZeros32(uint32(rest))
		end := min(first+1, len(k.leaves))
		if first == lastLeaf {
			end = len(k.leaves)
		}
		for i := first; i < end; i++ {
			ew.examineLeaf(slot, k, &k.leaves[i])
		}
	}
	for ew.staged.isNext(k, row) {
		change := ew.staged.pop()
		ew.setBlob(slot, change.leaf, change.data, change.secret)
	}
	if ew.changed != 0 {
		ew.summarize(slot, k)
	}
	if ew.recorders != nil && ew.changedAt[slot] == ew.tick {
		ew.record(ew.body.id, k, suspect)
	}
}

func (ew *encodedWorld) examineLeaf(slot uint32, k *kind, f *leaf) {
	switch {
	case f.isScalar:
		known := ew.scalar(slot, k, f)
		ew.encoded = ew.staged.encoder.RoundedValue(ew.encoded[:0], ew.body.inline(f), f.step)
		if string(ew.encoded) != string(known.bytes()) {
			known.size = uint8(copy(known.data[:], ew.encoded))
			known.changedAt = ew.tick
			ew.changed |= f.set()
		}
	case f.isText:
		if text := *ew.body.inline(f).Text(); text != string(ew.entities[slot].cells[f.index].data) {
			ew.encoded = append(ew.encoded[:0], text...)
			ew.setBlob(slot, f, ew.encoded, nil)
		}
	case f.isFlat():
		ew.examineFlat(slot, k, f)
	}
}

func (ew *encodedWorld) examineFlat(slot uint32, k *kind, f *leaf) {
	v, known := ew.body.inline(f), &ew.entities[slot].cells[f.index]
	ew.encoded = ew.staged.encode(ew.encoded[:0], k, f, v)
	if bytes.Equal(ew.encoded, known.data) {
		return
	}
	s := known.secret
	if f.isPersonal {
		if s == nil {
			s = &secret{value: f.typ.New()}
		}
		s.value.Assign(v)
		s.references = append(s.references[:0], ew.staged.references...)
	}
	ew.setBlob(slot, f, ew.encoded, s)
}

func (ew *encodedWorld) setBlob(slot uint32, f *leaf, data []byte, s *secret) {
	e := &ew.entities[slot]
	known := &e.cells[f.index]
	known.set(data, ew.tick, !f.isPersonal)
	known.secret = s
	if f.isPersonal || e.kind.gates[f.index] != 0 {
		ew.noteSecretChange(slot)
	} else {
		ew.changed |= f.set()
	}
}

func (ew *encodedWorld) noteSecretChange(slot uint32) {
	ew.summaries[slot].hasSecrets = true
	ew.entities[slot].secretAt = ew.tick
	ew.changedAt[slot] = ew.tick
}

// summarize follows a change of public leaves.
func (ew *encodedWorld) summarize(slot uint32, k *kind) {
	s := &ew.summaries[slot]
	if s.changed&^ew.changed != 0 || s.changed >= 1<<lastLeaf {
		s.earlierAt = s.publicAt
	}
	if s.publicAt < ew.tick-1 {
		s.restUntil = ew.tick - 1
	}
	s.publicAt = ew.tick
	s.changed = ew.changed
	s.quickSize = 0
	ew.changedAt[slot] = ew.tick
	if ew.changed >= 1<<lastLeaf {
		return
	}
	quick := binary.AppendUvarint(ew.encoded[:0], uint64(ew.changed)<<firstLeafBit) // which is what appendMask writes
	for rest := ew.changed; rest != 0 && len(quick) <= len(s.quick); rest &= rest - 1 {
		if f := &k.leaves[bits.TrailingZeros32(uint32(rest))]; f.isScalar {
			quick = append(quick, ew.scalar(slot, k, f).bytes()...)
		} else {
			data := ew.entities[slot].cells[f.index].data
			quick = appendWholeBlob(quick, data[:min(len(data), len(s.quick))]) // any more would not fit either
		}
	}
	ew.encoded = quick
	if len(quick) <= len(s.quick) {
		s.quickSize = uint8(copy(s.quick[:], quick))
	}
}
