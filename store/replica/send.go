package replica

import (
	"encoding/binary"
	"slices"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/world"
)

// A packer is the packet that is being filled.
type packer struct {
	out    []byte // the header, and then the records
	pieces []byte
	limit  int // for the two together
	half   int // of the room that there was after the header
	recordContext

	// Working memory.
	record, values []byte
	bits           []int32
}

// piecesHead is the most that goes before the pieces of a packet.
const piecesHead = 2 * binary.MaxVarintLen32

func (k *packer) room() int { return k.limit - len(k.out) - len(k.pieces) }

// Next fills a packet with what the client lacks, and returns its length. It returns 0 if there is nothing more to send
// in this tick; the first call after an Update always has a packet. Call it as often as the line can bear. What does
// not fit waits for the next tick. It panics if the packet is shorter than 200 bytes.
func (p *Peer) Next(packet []byte) int {
	if len(packet) < channel.MinPacket {
		world.Panicf("replica.Peer.Next: the packet has %d bytes; pass at least %d", len(packet), channel.MinPacket)
	}
	if p.server == nil || p.server.tick == 0 || p.isWornOut() {
		return 0
	}
	if !p.needsSync() && p.isDone() {
		return 0
	}
	w := workspaces.Get().(*workspace) // which a panic in the game's code leaves to the collector
	if p.needsSync() {
		p.sync(w)
	}
	n := 0
	if !p.isDone() {
		n = p.pack(w, packet)
	}
	w.out, w.peer, w.link, w.entity = nil, nil, nil, nil
	workspaces.Put(w)
	return n
}

func (p *Peer) isDone() bool {
	return p.sentTick == p.server.tick && p.due == 0 && !p.sender.HasPieces()
}

// hasSentParcels reports whether each piece of the transfers and descriptions has been sent once. Messages do not
// count.
func (p *Peer) hasSentParcels() bool {
	return p.sender.Unsent(channel.Urgent)+p.sender.Unsent(channel.Bulk) == 0
}

func (p *Peer) pack(w *workspace, packet []byte) int {
	p.sentTick = p.server.tick
	h := p.newHeader()
	floor := p.sender.Floor()
	w.out = h.append(packet[:0:len(packet)])
	w.pieces = w.pieces[:0]
	w.limit = len(packet) - channel.SealSize - piecesHead
	w.half = w.room() / 2
	clear(w.kinds)
	w.recordContext = recordContext{kinds: w.kinds[:0]}
	headerEnd := len(w.out)

	p.fill(w)

	if p.due == 0 && !p.sender.HasLost() && p.hasSentParcels() {
		w.out[0] |= lastFlag
	}
	if len(w.pieces) > 0 { // they go first, so that a client can take them though it cannot read the records yet
		w.out[sectionsAt] |= byte(hasPieces)
		w.record = binary.AppendUvarint(w.record[:0], floor)
		w.record = codec.AppendBytes(w.record, w.pieces)
		w.out = slices.Insert(w.out, headerEnd, w.record...)
	}
	n := len(channel.Seal(w.out, 0))
	p.sent += uint64(n)
	return n
}

func (p *Peer) newHeader() header {
	h := header{peer: p.id, number: p.sender.Begin(p.server.tick), oldest: p.oldest, tick: p.server.tick}
	if p.settled > 0 {
		h.settled = p.epoch + uint64(p.settled)
	}
	if p.heard {
		h.flags |= heardFlag
	} else {
		h.sections |= hasCatalog
		h.catalog = p.catalog.sums
	}
	if p.sweep != 0 {
		h.sections |= hasSweep
		h.sweep = p.sweep
	}
	if p.inputs != nil && p.inputs.newest > 0 {
		h.sections |= hasInputs
		h.received = p.inputs.received
		h.ahead = p.inputs.ahead()
		h.played = p.inputs.playedAt(h.tick)
	}
	if p.mail != nil {
		p.mail.addTo(&h)
	}
	return h
}

func (p *Peer) fill(w *workspace) {
	if p.neglected >= maxNeglect && !p.hadTurn {
		p.sendOthers(w)
		p.sendUrgent(w)
	} else if p.sendUrgent(w) {
		p.sendOthers(w)
	}
}

// sendUrgent reports whether all of the owned entities fit.
func (p *Peer) sendUrgent(w *workspace) bool {
	for i := p.firstUrgent(); i >= 0; i = p.firstUrgent() {
		if p.all[i].state&(fresh|refers) == fresh|refers {
			p.sendReferentsThatFit(w, i)
		}
		if !p.send(w, i) {
			return false
		}
	}
	return true
}

// sendOthers shares the rest of the packet between pieces and the entities that are not owned. The first of those goes
// before any piece, or a long one might never find room.
func (p *Peer) sendOthers(w *workspace) {
	isWaiting := p.firstOther() >= 0
	if isWaiting && !p.sendOther(w) {
		return
	}
	if p.sender.HasPieces() {
		p.sendPieces(w, w.room()/2)
	}
	for {
		for p.sendQuickOnes(w); p.firstOther() >= 0; p.sendQuickOnes(w) {
			if !p.sendOther(w) {
				return
			}
		}
		p.sendPieces(w, w.room())
		isAllSent := p.firstOther() < 0 && p.firstUrgent() < 0 // unless those pieces have let parked links go on
		if isAllSent || !p.sendUrgent(w) {
			p.hadTurn = p.hadTurn || len(w.pieces) > 0 || !p.sender.HasPieces()
			return
		}
	}
}

// sendQuickOnes is sendOther for as long as the records are quick ones, as nearly all are.
func (p *Peer) sendQuickOnes(w *workspace) {
	out, end := w.out, w.limit-len(w.pieces)-maxQuickRecord
	done := 0
	for _, i := range p.others.All() {
		l := &p.all[i]
		if len(out) > end {
			break
		}
		if l.state&(due|parked) == due {
			var isQuick bool
			if out, isQuick = p.appendQuick(out, l, &w.recordContext); !isQuick {
				break
			}
			p.noteSent(i)
		}
		l.state &^= listed
		done++
	}
	p.others.Drop(done)
	w.out = out
}

func (p *Peer) sendPieces(w *workspace, room int) {
	w.pieces = p.sender.AppendPieces(w.pieces, room)
	if len(p.parked) > 0 && p.hasSentParcels() {
		p.unpark()
	}
}

// sendOther takes the first of the others one step on. It returns false if there is no room for that.
func (p *Peer) sendOther(w *workspace) bool {
	if len(p.path) == 0 {
		i := *p.others.First()
		if p.all[i].state&(fresh|refers) != fresh|refers {
			sent := p.send(w, i)
			p.hadTurn = p.hadTurn || sent
			return sent
		}
		p.beginStep(w, i)
	}
	for next := p.awaited(); next >= 0; next = p.awaited() {
		if !p.isReady(next) || p.isSending(next) {
			p.parkPath()
			return true
		}
		p.beginStep(w, next)
	}
	if last := p.path[len(p.path)-1].link; p.isReady(last) && !p.send(w, last) {
		return false
	}
	p.hadTurn = true
	p.endStep()
	return true
}

// send puts the record of a link that is ready into the packet, or makes a transfer of it, or parks the link. It
// returns false if the record has to wait for another packet.
func (p *Peer) send(w *workspace, i linkID) bool {
	l := &p.all[i]
	isBusy := p.sender.Unsent(channel.Bulk) > maxUnsentTransfers && l.audiences&owners == 0
	last := p.lastTransfer(i)
	switch {
	case p.isSending(i), isBusy && l.state&isLarge != 0:
		p.park(i)
		return true
	case last != nil:
		p.beginTransfer(w, i)
		return true
	}

	c := w.recordContext
	w.record = p.appendRecord(w.record[:0], w, i, &c)
	switch {
	case len(w.record) <= w.room():
		w.out = append(w.out, w.record...)
		w.recordContext = c
		l.state &^= isLarge
		p.noteSent(i)
	case len(w.record) <= w.half:
		return false
	case isBusy:
		l.state |= isLarge
		p.park(i)
	default:
		l.state |= isLarge
		p.beginTransfer(w, i)
	}
	return true
}

func (p *Peer) noteSent(i linkID) {
	l := &p.all[i]
	l.last = uint32(p.sender.Newest())
	if l.probe == 0 {
		l.probe = l.last
	}
	l.state = l.state&^fresh | known
	p.dequeue(i)
}
