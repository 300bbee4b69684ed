package replica

import (
	"encoding/binary"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
)

// This file has the headers of packets and acks. docs/wire.md specifies them.

// version is the version of the wire format. It is the upper half of the first byte.
const version = 2

// The flags in the lower half.
const (
	ackFlag   = 1 << iota
	lastFlag  // no more news of entities was waiting
	heardFlag // the peer has had an ack
)

// sections says which of the optional parts follow.
type sections byte

// The sections.
const (
	hasCatalog sections = 1 << iota
	hasSweep
	hasPieces
	hasInputs
	hasUnread // the sender has reliable messages that it does not know to be read
	hasRead
	hasAck
	// hasRequests is in an ack what hasCatalog is in a packet.
	hasRequests = hasCatalog
)

// The kinds of record, which are the low bits of its first number.
const (
	changedRecord = iota
	wholeRecord
	hiddenRecord // the entity has left sight
	diedRecord
	recordKinds
	recordKindBits = 2
)

// The bits of a record's mask. Those of the leaves follow.
const (
	viewBit = iota
	restBit
	firstLeafBit
)

// The flags below the generation in a whole record.
const (
	ownedFlag = 1 << iota
	birthFlag
	ticketFlag
	offFlag
	wholeFlags = iota
)

// The kinds of parcel, besides those of messages.
const (
	recordParcel = channel.FirstOwnParcel + iota
	descriptionParcel
)

// A header begins a packet.
type header struct {
	flags    byte
	sections sections
	peer     uint32
	number   uint64
	// oldest is the first packet that the client may still need. If this one has the lastFlag, a client that has all
	// from there on has everything of this tick.
	oldest uint64
	tick   uint64
	// settled is the last tick of which the client has acked everything.
	settled uint64
	catalog sums
	// sweep is a packet before which the peer has forgotten what it sent.
	sweep uint64

	// The peer has all inputs up to one, and had played those up to another at the tick.
	received, played uint64
	ahead            uint32       // a bit for each input that it has after those, from received+1 on; the last for any later one
	horizon          uint64       // the tick of the first reliable message that may not have arrived
	read             uint64       // how many of the client's reliable messages have been
	ack              *channel.Ack // of the client's acks that had pieces
}

// ackRoom is the most bytes that a packet spends on header.ack.
const ackRoom = 32

// sectionsAt is the offset of the sections byte in a packet.
const sectionsAt = 1

func (h *header) append(b []byte) []byte {
	b = append(b, version<<4|h.flags, byte(h.sections))
	b = binary.LittleEndian.AppendUint32(b, h.peer)
	b = binary.AppendUvarint(b, h.number)
	b = binary.AppendUvarint(b, h.number-h.oldest)
	b = binary.AppendUvarint(b, h.tick)
	b = binary.AppendUvarint(b, h.tick-h.settled)
	if h.sections&hasCatalog != 0 {
		b = binary.LittleEndian.AppendUint32(b, h.catalog.entities)
		b = binary.AppendUvarint(b, uint64(h.catalog.others))
	}
	if h.sections&hasSweep != 0 {
		b = binary.AppendUvarint(b, h.number-h.sweep)
	}
	if h.sections&hasInputs != 0 {
		b = binary.AppendUvarint(b, h.received)
		b = binary.AppendUvarint(b, h.received-h.played)
		b = binary.AppendUvarint(b, uint64(h.ahead))
	}
	if h.sections&hasUnread != 0 {
		b = binary.AppendUvarint(b, h.tick-h.horizon)
	}
	if h.sections&hasRead != 0 {
		b = binary.AppendUvarint(b, h.read)
	}
	if h.sections&hasAck != 0 {
		b = h.ack.Append(b, ackRoom)
	}
	return b
}

func (h *header) parse(r *codec.Reader, packet []byte) {
	*h = header{flags: open(r, packet, 0), ack: h.ack}
	h.sections = sections(r.Take(1)[0])
	h.peer = r.Uint32()
	h.number = channel.Counter(r)
	h.oldest = channel.Before(r, h.number)
	h.tick = channel.Counter(r)
	h.settled = channel.Before(r, h.tick)
	if h.oldest == 0 || h.tick == 0 {
		r.Damaged("packets and ticks count from 1")
	}
	if h.sections&hasCatalog != 0 {
		h.catalog = sums{r.Uint32(), uint32(r.Uint())}
	}
	if h.sections&hasSweep != 0 {
		h.sweep = channel.Before(r, h.number)
	}
	if h.sections&hasInputs != 0 {
		h.received = channel.Counter(r)
		h.played = channel.Before(r, h.received)
		h.ahead = uint32(r.Uint())
	}
	h.horizon = h.tick
	if h.sections&hasUnread != 0 {
		h.horizon = channel.Before(r, h.tick)
	}
	if h.sections&hasRead != 0 {
		h.read = channel.Counter(r)
	}
	if h.sections&hasAck != 0 {
		h.ack.Read(r)
	}
}

// open begins to read a packet or an ack, and returns its flags. The wanted value of the ackFlag says which.
func open(r *codec.Reader, data []byte, wanted byte) (flags byte) {
	r.Reset(channel.Open(data))
	first := r.Take(1)[0]
	if first>>4 != version {
		refuseMismatch("the other end has version %d of the wire format, and this one %d; "+
			"build both with one release of the library", first>>4, version)
	}
	if first&ackFlag != wanted {
		fault.Raise("the data is of the wrong kind: a packet is for Client.Receive, and an ack for Peer.Ack")
	}
	return first & 0xf
}

// appendMask appends the given bits, which are in order, seven to a byte. The eighth says that another byte follows.
func appendMask(b []byte, bits []int32) []byte {
	start := len(b)
	b = append(b, 0)
	for _, bit := range bits {
		for len(b) <= start+int(bit/7) {
			b[len(b)-1] |= 0x80
			b = append(b, 0)
		}
		b[len(b)-1] |= 1 << (bit % 7)
	}
	return b
}

func readMask(r *codec.Reader) []byte {
	n := 1
	for _, group := range r.Rest() {
		if group < 0x80 {
			break
		}
		n++
	}
	return r.Take(n)
}
