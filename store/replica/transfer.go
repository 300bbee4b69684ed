package replica

import (
	"slices"

	"github.com/entities/entities/internal/net/wire"
)

// A transfer is a record that is too long for a packet.
//
// If each change began such a record anew, a large entity that keeps changing would never arrive whole over a lossy
// line. So its pieces are sent again until they are acked, and each next transfer is a delta against the one before.
// That goes on until a delta against what the client has acked fits a packet again.
type transfer struct {
	revision
	tick      uint64
	data      []byte
	unsent    queue[piece] // each byte is here, in a packet in flight, or acked
	unacked   int
	abandoned bool
}

type piece struct{ from, to int }

func (l *link) hasUnsentPieces() bool {
	return slices.ContainsFunc(l.transfers, func(t *transfer) bool { return t.unsent.len() > 0 })
}

// abandon ends the link's transfers. The caller sees to it that the link is dirty, or has just been sent.
func (l *link) abandon() {
	for _, t := range l.transfers {
		t.Release()
		*t = transfer{abandoned: true}
	}
	l.transfers = nil
}

// beginTransfer is send for a record that is too long.
func (b *builder) beginTransfer(i linkID, rec wire.Record) bool {
	l := &b.links[i]
	if len(l.transfers) >= wire.MaxRevisions { // no acks are coming
		l.abandon()
	}
	if n := len(l.transfers); n > 0 {
		last := l.transfers[n-1]
		rec.Kind, rec.Base, b.delta = wire.Chained, last.number, wire.AppendDelta(b.delta[:0], last.Data, l.image.Data)
	} else if l.floor = b.number; rec.Kind == wire.Whole {
		b.delta = wire.AppendDelta(b.delta[:0], nil, l.image.Data)
	}
	rec.Data = b.delta
	t := &transfer{revision: b.revise(l), tick: rec.Tick, data: rec.AppendLong(nil)}
	t.unacked, l.transfers = len(t.data), append(l.transfers, t)
	t.unsent.push(piece{0, len(t.data)})
	return b.sendPieces(i)
}

// sendPieces is send for a link that has some to send.
func (b *builder) sendPieces(i linkID) bool {
	l := &b.links[i]
	for _, t := range l.transfers {
		for t.unsent.len() > 0 {
			rest := &t.unsent.all()[0]
			part := piece{rest.from, min(rest.to, rest.from+b.limit-len(b.out)-wire.PieceOverhead)}
			if part.to < rest.to && part.to-part.from < wire.PieceOverhead {
				return false
			}
			if rest.from = part.to; rest.from == rest.to {
				t.unsent.pop()
			}
			rec := wire.Record{Kind: wire.Piece, Slot: l.slot, Revision: t.number, Total: len(t.data), Offset: part.from, Data: t.data[part.from:part.to]}
			b.out, b.previous = rec.Append(b.out, b.number, b.previous), l.slot
			b.flight.add(sent{link: i, transfer: t, piece: part})
		}
	}
	return true
}

// pieceAcked makes a base of each transfer that the client now has, with all before it.
func (l *link) pieceAcked(t *transfer, part piece) {
	t.unacked -= part.to - part.from
	for len(l.transfers) > 0 && l.transfers[0].unacked == 0 {
		done := l.transfers[0]
		l.transfers = slices.Delete(l.transfers, 0, 1)
		l.acked(done.revision, done.tick)
		done.Release()
	}
}
