package replica

import (
	"encoding/binary"
	"slices"

	"github.com/entities/entities/internal/codec"
)

// A recordContext is what the records of one packet have said so far.
type recordContext struct {
	slot  uint32
	kinds []*kind // that they have named
}

// appendHead begins a record, with its kind and the step to its slot.
func (c *recordContext) appendHead(b []byte, slot uint32, kind int64) []byte {
	step := int64(slot) - int64(c.slot)
	c.slot = slot
	return binary.AppendVarint(b, step*recordKinds+kind)
}

// appendKind appends its label the first time, and after that its number.
func (c *recordContext) appendKind(b []byte, k *kind) []byte {
	number := slices.Index(c.kinds, k) + 1
	b = codec.AppendCount(b, number)
	if number > 0 {
		return b
	}
	c.kinds = append(c.kinds, k)
	return codec.AppendBytes(b, k.label)
}

// maxQuickRecord is the most that appendQuick appends.
const maxQuickRecord = 2*binary.MaxVarintLen32 + len(summary{}.quick)

// appendQuick is appendRecord for the usual case, whose bytes the encoded world has ready. It reports whether the link
// is such a case. The caller leaves maxQuickRecord bytes of capacity in b.
func (p *Peer) appendQuick(b []byte, l *link, c *recordContext) (_ []byte, ok bool) {
	if l.state&(needsWhole|needsView|hasExtras|leaving) != 0 {
		return b, false
	}
	summary, baseline := &p.server.summaries[l.id.Index()], p.epoch+uint64(l.baseline)
	lacksJustTheLastChange := summary.earlierAt <= baseline && baseline < summary.publicAt
	mayGetSecrets := summary.hasSecrets && l.audiences != 0
	if summary.quickSize == 0 || !lacksJustTheLastChange || mayGetSecrets {
		return b, false
	}
	b = c.appendHead(b, l.id.Index(), changedRecord)
	mask := len(b)
	*(*[len(summary.quick)]byte)(b[mask : mask+len(summary.quick)]) = summary.quick // a copy of a fixed size needs no call
	b = b[:mask+int(summary.quickSize)]
	if summary.hasRestedSince(baseline) {
		b[mask] |= 1 << restBit
		b = binary.AppendUvarint(b, p.server.tick-summary.restUntil)
	}
	return b, true
}

// hasRestedSince reports whether the entity has begun to change again after a rest, and a client may not know when.
func (s *summary) hasRestedSince(baseline uint64) bool {
	return s.restUntil > 0 && s.restUntil >= baseline
}

// appendRecord appends the news of a link.
func (p *Peer) appendRecord(b []byte, w *workspace, i linkID, c *recordContext) []byte {
	l := &p.all[i]
	switch last := p.lastTransfer(i); {
	case l.state&died != 0:
		return c.appendHead(b, l.id.Index(), diedRecord)
	case l.state&leaving != 0:
		return c.appendHead(b, l.id.Index(), hiddenRecord)
	case last != nil:
		b = c.appendHead(b, l.id.Index(), changedRecord)
		return p.appendLeaves(b, w, i, last.tick, false)
	case l.state&needsWhole == 0:
		b = c.appendHead(b, l.id.Index(), changedRecord)
		return p.appendLeaves(b, w, i, p.epoch+uint64(l.baseline), false)
	}
	b = c.appendHead(b, l.id.Index(), wholeRecord)
	start := len(b)
	b = p.appendIdentity(b, l)
	b = c.appendKind(b, p.server.find(l.id).kind)
	b = p.appendLeaves(b, w, i, p.epoch+uint64(l.baseline), true)
	return codec.InsertLength(b, start)
}

func (p *Peer) appendIdentity(b []byte, l *link) []byte {
	e := p.server.find(l.id)
	t := p.ticketOf(e)
	head := uint64(l.id.Generation()) << wholeFlags
	if l.audiences&owners != 0 {
		head |= ownedFlag
	}
	if e.birth != 0 {
		head |= birthFlag
	}
	if e.isOff {
		head |= offFlag
	}
	if t.n != 0 {
		head |= ticketFlag
	}
	b = binary.AppendUvarint(b, head)
	if e.birth != 0 {
		b = binary.AppendUvarint(b, uint64(e.birth))
	}
	if t.n != 0 {
		b = binary.AppendUvarint(b, t.input)
		b = binary.AppendUvarint(b, t.n)
	}
	return b
}

// appendLeaves appends a mask and the values, for a client that has the entity as of a baseline, or lacks it.
func (p *Peer) appendLeaves(b []byte, w *workspace, i linkID, baseline uint64, isWhole bool) []byte {
	v := &w.viewer
	v.turnTo(p, i)
	slot := v.link.id.Index()
	summary, k, known := &p.server.summaries[slot], v.entity.kind, p.viewOf(i)
	withView := v.link.state&needsView != 0
	if isWhole {
		withView = known.hash != 0 || known.revision != 0
	}

	bits, values := w.bits[:0], w.values[:0]
	if withView {
		bits = append(bits, viewBit)
		values = v.treePlace().append(values)
		values = append(values, known.revision)
	}
	hasRested := summary.hasRestedSince(baseline)
	if hasRested {
		bits = append(bits, restBit)
	}
	for n := range k.leaves {
		f, before := &k.leaves[n], len(values)
		switch {
		case f.isScalar:
			if s := p.server.scalar(slot, k, f); isWhole || s.changedAt > baseline {
				values = append(values, s.bytes()...)
			}
		case isWhole:
			values = appendWholeBlob(values, v.bytes(f))
		default:
			values = p.appendChangedBlob(values, v, i, f, baseline)
		}
		if len(values) > before {
			bits = append(bits, f.bit)
		}
	}
	if hasRested {
		values = binary.AppendUvarint(values, p.server.tick-summary.restUntil)
	}
	w.bits, w.values = bits, values
	return append(appendMask(b, bits), values...)
}

// appendChangedBlob appends nothing if the client has the blob.
func (p *Peer) appendChangedBlob(b []byte, v *viewer, i linkID, f *leaf, baseline uint64) []byte {
	c := &v.entity.cells[f.index]
	if f.isPersonal {
		c = p.largeBlob(i, f)
	}
	switch {
	case c == nil && v.link.state&needsView != 0:
		return appendWholeBlob(b, v.bytes(f))
	case c == nil || c.changedAt <= baseline || v.entity.kind.withholds(f, v.link.audiences):
		return b
	}
	return c.appendSince(b, baseline, p.server.tick)
}
