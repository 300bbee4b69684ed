package replica

import (
	"encoding/binary"
	"slices"

	"github.com/entities/entities/internal/channel"
)

// extras is what a link needs only if its entity is large.
type extras struct {
	blobs map[*leaf]*cell // the large personal ones, as the peer may see them
	// transfers has the records that were too large for a packet, and all after those, until they are acked. Each has
	// what has changed since the one before, and the client applies them in turn.
	transfers []transfer
}

// A transfer is a record that is frozen at one tick, and goes in pieces.
type transfer struct {
	*channel.Parcel
	tick   uint64
	packet uint32 // the packet that it was made for
}

// maxUnsentTransfers is how many bytes of transfers may wait before no more are made. They would only grow stale.
const maxUnsentTransfers = 256 << 10

func (p *Peer) extrasOf(i linkID) *extras {
	if p.all[i].state&hasExtras == 0 {
		if p.extras == nil {
			p.extras = map[linkID]*extras{}
		}
		p.extras[i] = new(extras)
		p.all[i].state |= hasExtras
	}
	return p.extras[i]
}

// largeBlob returns what a link has kept of a personal blob, or nil.
func (p *Peer) largeBlob(i linkID, f *leaf) *cell {
	if p.all[i].state&hasExtras == 0 {
		return nil
	}
	return p.extras[i].blobs[f]
}

func (p *Peer) addLargeBlob(i linkID, f *leaf) *cell {
	x := p.extrasOf(i)
	if x.blobs == nil {
		x.blobs = map[*leaf]*cell{}
	}
	x.blobs[f] = new(cell)
	return x.blobs[f]
}

// lastTransfer returns the last transfer of a link, or nil.
func (p *Peer) lastTransfer(i linkID) *transfer {
	if p.all[i].state&hasExtras == 0 || p.extras[i].transfers == nil {
		return nil
	}
	all := p.extras[i].transfers
	return &all[len(all)-1]
}

// isSending reports whether there is a transfer with pieces that have never been sent.
func (x *extras) isSending() bool {
	return x.transfers != nil && !x.transfers[len(x.transfers)-1].IsSent()
}

func (p *Peer) isSending(i linkID) bool {
	return p.all[i].state&hasExtras != 0 && p.extras[i].isSending()
}

// beginTransfer makes a transfer of a link's record.
func (p *Peer) beginTransfer(w *workspace, i linkID) {
	l, packet := &p.all[i], p.sender.Newest()
	var needs uint32
	if last := p.lastTransfer(i); last != nil {
		needs = last.packet
	}
	parcel := []byte{recordParcel}
	parcel = binary.AppendUvarint(parcel, packet)
	parcel = binary.AppendUvarint(parcel, uint64(needs))
	parcel = binary.AppendUvarint(parcel, p.server.tick)
	parcel = binary.AppendUvarint(parcel, p.inputs.playedAt(p.server.tick))
	parcel = p.appendRecord(parcel, w, i, new(recordContext))

	stream := channel.Bulk
	if l.audiences&owners != 0 {
		stream = channel.Urgent
	}
	x := p.extrasOf(i)
	posted := p.sender.Post(parcel, stream, channel.Replaceable)
	x.transfers = append(x.transfers, transfer{posted, p.server.tick, uint32(packet)})
	l.probe, l.last = 0, 0
	l.state |= known
	p.dequeue(i)
}

func (p *Peer) settleTransfers(i linkID) {
	x := p.extras[i]
	for len(x.transfers) > 0 && x.transfers[0].HasArrived() {
		p.noteAcked(i, x.transfers[0].packet, x.transfers[0].tick)
		p.all[i].state &^= fresh
		x.transfers = x.transfers[1:]
	}
	failed := slices.IndexFunc(x.transfers, func(t transfer) bool { return t.HasFailed() })
	if failed >= 0 {
		p.enqueue(i)
		p.cancelTransfers(i, failed)
	} else if len(x.transfers) == 0 {
		p.cancelTransfers(i, 0)
		p.cleanUp(i)
	}
}

// cancelTransfers drops all but the first few of a link's.
func (p *Peer) cancelTransfers(i linkID, kept int) {
	if p.all[i].state&hasExtras == 0 {
		return
	}
	x := p.extras[i]
	for _, t := range x.transfers[kept:] {
		p.sender.End(t.Parcel)
	}
	x.transfers = x.transfers[:kept]
	if kept > 0 {
		return
	}
	x.transfers = nil
	if len(x.blobs) == 0 {
		delete(p.extras, i)
		p.all[i].state &^= hasExtras
	}
}
