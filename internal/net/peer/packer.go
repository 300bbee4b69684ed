package peer

import (
	"encoding/binary"

	"github.com/entities/entities/internal/net/encoded"
	"github.com/entities/entities/internal/net/wire"
)

// A packer fills one packet. It decides how to share the room between urgent links, other links (see queue), and the
// pieces of parcels.
type packer struct {
	visit  *visit
	played uint64 // see wire.InputReport
	out    []byte // the header, and then the records
	pieces []byte
	limit  int // the most bytes for out and pieces together
	half   int // half of the room that was left after the header
	writer wire.RecordWriter

	records records
	record  []byte // working memory
}

// pack writes the header, records and pieces into packet, and returns the packet's length.
func (k *packer) pack(v *visit, h wire.Header, packet []byte) int {
	v.sentTick = h.Tick
	k.visit, k.played = v, h.Inputs.Played
	k.out = h.Append(packet[:0:len(packet)])
	k.pieces = k.pieces[:0]
	k.limit = len(packet) - wire.FinishRoom
	k.half = k.room() / 2
	k.writer.Restart()
	recordsAt := len(k.out)

	if v.queue.areOthersStarving() {
		k.sendOthers()
		k.sendUrgent()
	} else if k.sendUrgent() {
		k.sendOthers()
	}

	h.IsLast = v.queue.due == 0 && !v.sender.HasLost() && v.transfers.areAllSent()
	h.Pieces = k.pieces
	n := len(h.Finish(k.out, recordsAt))
	k.visit, k.out = nil, nil
	return n
}

func (k *packer) room() int { return k.limit - len(k.out) - len(k.pieces) }

// sendUrgent sends the urgent links, and reports whether they all fit.
func (k *packer) sendUrgent() bool {
	v := k.visit
	for i := v.queue.firstUrgent(); i != none; i = v.queue.firstUrgent() {
		if v.views.mayWait(i) {
			k.sendReferentsThatFit(i)
		}
		if !k.send(i) {
			return false
		}
	}
	return true
}

// sendReferentsThatFit sends as many referents (see path) of the urgent link i as fit, while leaving room for the
// record of i itself.
func (k *packer) sendReferentsThatFit(i linkID) {
	const minWholeRecord = 6 // bytes
	v, path := k.visit, &k.visit.path
	k.record = k.records.append(k.record[:0], v, i, new(wire.RecordWriter))
	// With a margin, because the difference from the previous slot may take more bytes.
	kept := len(k.record) + binary.MaxVarintLen32
	if kept > k.room() && kept <= k.half { // the record waits for the next packet
		return
	}
	if kept > k.room() { // the record becomes a transfer, so it needs no room here
		kept = 0
	}
	path.cut(0)
	k.limit -= kept
	k.step(i)
	for fits := true; fits && (path.len() > 1 || path.awaited() != none); {
		switch next := path.awaited(); {
		case next == none:
			fits = k.send(path.last())
			path.pop()
		case path.isDeep(next):
			path.markDeep(0)
			path.cut(1)
			path.skip()
		case v.queue.isReady(next) && !v.transfers.isSending(next):
			k.step(next)
		default:
			path.skip() // this referent is sent in pieces, and an urgent link does not wait for it
		}
	}
	k.limit += kept
	path.markDeep(k.limit / minWholeRecord) // or each entity of a long chain would walk the whole chain again
	path.cut(0)
}

// step pushes a link and its list of referents onto the path.
func (k *packer) step(i linkID) { k.visit.path.push(i, k.records.referentsOf(k.visit, i)) }

// sendOthers shares the rest of the packet between pieces and the links that are not urgent. The first such link goes
// before any piece, because otherwise a long record might never find room.
func (k *packer) sendOthers() {
	v := k.visit
	if v.queue.firstOther() != none && !k.sendOther() {
		return
	}
	if v.sender.HasPieces() {
		k.sendPieces(k.room() / 2)
	}
	for {
		for k.sendPrepared(); v.queue.firstOther() != none; k.sendPrepared() {
			if !k.sendOther() {
				return
			}
		}
		k.sendPieces(k.room())
		// False if sending the pieces has unparked some links.
		isAllSent := v.queue.firstOther() == none && v.queue.firstUrgent() == none
		if isAllSent || !k.sendUrgent() {
			break
		}
	}
	if len(k.pieces) > 0 || !v.sender.HasPieces() {
		v.queue.noteTurn()
	}
}

// sendPrepared is the fast path of sendOther. It sends links for as long as the encoded world has their records
// prepared, which is true of nearly all records.
func (k *packer) sendPrepared() {
	v, out := k.visit, k.out
	end, tick := k.limit-len(k.pieces)-encoded.MaxPreparedRecord, v.world.Tick()
	v.queue.eachOther(func(i linkID, l *link) bool {
		summary := prepared(v, i, l)
		if summary == nil || len(out) > end {
			return false
		}
		out = k.writer.AppendHead(out, l.id.Index(), wire.Changed)
		out = summary.AppendPrepared(out, v.ledger.baselineOf(l), tick)
		v.ledger.noteSent(i)
		return true
	})
	k.out = out
}

func (k *packer) sendPieces(room int) {
	v, before := k.visit, len(k.pieces)
	k.pieces = v.sender.AppendPieces(k.pieces, room)
	if len(k.pieces) > before && v.transfers.areAllSent() {
		v.queue.unpark()
	}
}

// sendOther makes one step of progress with the first link that is not urgent: it sends the link or one of the link's
// referents, or parks the links on the path. It returns false if the packet has no room for the record.
func (k *packer) sendOther() bool {
	v, path := k.visit, &k.visit.path
	if path.len() == 0 {
		first := v.queue.firstOther()
		if !v.views.mayWait(first) {
			return k.sendInTurn(first)
		}
		k.step(first)
	}
	for next := path.awaited(); next != none; next = path.awaited() {
		if !v.queue.isReady(next) || v.transfers.isSending(next) { // the referent's pieces must be sent first
			for ; path.len() > 0; path.pop() {
				v.queue.park(path.last())
			}
			return true
		}
		k.step(next)
	}
	if v.queue.isReady(path.last()) && !k.sendInTurn(path.last()) {
		return false
	}
	path.pop()
	return true
}

func (k *packer) sendInTurn(i linkID) bool {
	fits := k.send(i)
	if fits {
		k.visit.queue.noteTurn()
	}
	return fits
}

// send handles a link that is ready, in one of three ways: it puts the link's record into the packet, turns the record
// into a transfer, or parks the link. It returns false if the record has to wait for another packet instead.
func (k *packer) send(i linkID) bool {
	v := k.visit
	if v.transfers.last(i) == nil && !v.transfers.mustWait(i) {
		writer := k.writer
		k.record = k.records.append(k.record[:0], v, i, &writer)
		if len(k.record) <= k.room() {
			k.out = append(k.out, k.record...)
			k.writer = writer
			v.transfers.forget(i)
			v.ledger.noteSent(i)
			return true
		}
		if len(k.record) <= k.half {
			return false
		}
		v.transfers.noteLarge(i)
	}
	if v.transfers.mustWait(i) {
		v.queue.park(i)
	} else {
		k.beginTransfer(i)
	}
	return true
}

func (k *packer) beginTransfer(i linkID) {
	v := k.visit
	t := wire.Transfer{Packet: v.sender.Newest(), Tick: v.world.Tick(), Played: k.played}
	if last := v.transfers.last(i); last != nil {
		t.Needs = uint64(last.packet)
	}
	v.transfers.add(i, k.records.append(t.Parcel(), v, i, new(wire.RecordWriter)), t.Tick)
	v.ledger.noteTransfer(i)
}
