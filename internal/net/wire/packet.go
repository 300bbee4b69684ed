// Package wire defines everything that travels between a server and a client, with the code that writes each structure
// next to the code that reads it. docs/wire.md specifies the bytes.
//
// A peer is the server's side of one client. It sends packets, and the client answers with acks. A packet is a [Header]
// followed by records. Each record has the news of one entity, as values of the leaves in its [Layout].
//
// The package keeps little state for a connection: chiefly what it has learnt about the other end's types. Code that
// reads treats all data as untrusted, and raises a fault for anything invalid.
package wire

import (
	"encoding/binary"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/net/channel"
)

// version is the version of the wire format. It is the high four bits of the first byte of a packet or an ack.
const version = 3

// The flags in the low four bits of the first byte.
const (
	ackFlag = 1 << iota
	lastFlag
	heardFlag
)

// Sections says which of the optional parts of a packet or an ack follow.
type Sections byte

// The sections.
const (
	HasCatalog Sections = 1 << iota
	HasSweep
	HasPieces
	HasInputs
	HasUnread // the sender has reliable messages that it does not yet know to have been read
	HasRead
	HasAck
	HasMoves
	// In an ack, the first two bits have these meanings instead.
	HasRequests = HasCatalog
	HasRivals   = HasSweep
)

// Has reports whether s has at least one of the given sections.
func (s Sections) Has(some Sections) bool { return s&some != 0 }

// A Header is everything in a packet except the records.
type Header struct {
	Sections Sections
	// IsLast is set if no more news of entities was waiting to be sent after this packet. IsHeard is set if the peer
	// has received an ack.
	IsLast, IsHeard bool

	Peer         uint32
	Moves        uint64 // how many times the peer has moved to another server
	Number, Tick uint64
	// Oldest is the first packet that the client may still need. If IsLast is set, a client that has every packet from
	// Oldest to Number has everything of this tick.
	Oldest uint64
	// Settled is the last tick for which the client has acked everything.
	Settled uint64
	Catalog Sums
	// Sweep is a packet number, or 0. The peer has forgotten what it sent before that packet and sends everything
	// again, so the client must drop the entities that it has only from earlier packets.
	Sweep uint64

	Inputs  InputReport
	Horizon uint64       // the tick of the first reliable message that may not have arrived
	Posted  uint64       // how many reliable messages the peer has posted in all
	Read    uint64       // how many of the client's reliable messages the server has read
	Ack     *channel.Ack // acknowledges the client's acks that carried pieces

	Floor  uint64 // see channel.Sender.Floor
	Pieces []byte
}

// An InputReport says which of its client's inputs a peer has.
type InputReport struct {
	// The peer has every input up to the number Received. When the packet's tick began, it had played the inputs up to
	// the number Played.
	Received, Played uint64
	// Bit n of Ahead is set if the peer has the input Received+1+n. Bit 31 stands for that input or any later one.
	Ahead uint32
}

const (
	// ackRoom is the most bytes that a packet spends on Header.Ack.
	ackRoom = 32
	// FinishRoom is the most bytes that Finish adds, not counting the pieces.
	FinishRoom = 2*binary.MaxVarintLen32 + channel.SealSize
)

// Append begins a packet. Finish adds the parts that are known only once the packet is full.
func (h *Header) Append(b []byte) []byte {
	first := byte(version << 4)
	if h.IsHeard {
		first |= heardFlag
	}
	b = append(b, first, byte(h.Sections))
	b = binary.LittleEndian.AppendUint32(b, h.Peer)
	b = binary.AppendUvarint(b, h.Number)
	b = binary.AppendUvarint(b, h.Number-h.Oldest)
	b = binary.AppendUvarint(b, h.Tick)
	b = binary.AppendUvarint(b, h.Tick-h.Settled)
	if h.Sections.Has(HasMoves) {
		b = binary.AppendUvarint(b, h.Moves)
	}
	if h.Sections.Has(HasCatalog) {
		b = binary.LittleEndian.AppendUint32(b, h.Catalog.Entities)
		b = binary.AppendUvarint(b, uint64(h.Catalog.Others))
	}
	if h.Sections.Has(HasSweep) {
		b = binary.AppendUvarint(b, h.Number-h.Sweep)
	}
	if h.Sections.Has(HasInputs) {
		b = binary.AppendUvarint(b, h.Inputs.Received)
		b = binary.AppendUvarint(b, h.Inputs.Received-h.Inputs.Played)
		b = binary.AppendUvarint(b, uint64(h.Inputs.Ahead))
	}
	if h.Sections.Has(HasUnread) {
		b = binary.AppendUvarint(b, h.Tick-h.Horizon)
		b = binary.AppendUvarint(b, h.Posted)
	}
	if h.Sections.Has(HasRead) {
		b = binary.AppendUvarint(b, h.Read)
	}
	if h.Sections.Has(HasAck) {
		b = h.Ack.Append(b, ackRoom)
	}
	return b
}

// Finish adds IsLast, the pieces and the checksum to a packet whose records begin at recordsAt. The pieces go before
// the records, so that a client can take the pieces even if it cannot read the records yet.
func (h *Header) Finish(packet []byte, recordsAt int) []byte {
	if h.IsLast {
		packet[0] |= lastFlag
	}
	if len(h.Pieces) > 0 {
		packet[1] |= byte(HasPieces)
		var room [2 * binary.MaxVarintLen64]byte
		head := codec.AppendCount(binary.AppendUvarint(room[:0], h.Floor), len(h.Pieces))
		packet = slices.Insert(packet, recordsAt, h.Pieces...)
		packet = slices.Insert(packet, recordsAt, head...)
	}
	return channel.Seal(packet, 0)
}

// Parse reads the header of a packet into h, and returns the bytes of the records. h.Ack must not be nil, because Parse
// reuses it.
func (h *Header) Parse(packet []byte) (records []byte) {
	var r codec.Reader
	flags := open(&r, packet, 0)
	*h = Header{IsLast: flags&lastFlag != 0, IsHeard: flags&heardFlag != 0, Ack: h.Ack}
	h.Sections = Sections(r.Take(1)[0])
	h.Peer = r.Uint32()
	h.Number = channel.Counter(&r)
	h.Oldest = channel.Before(&r, h.Number)
	h.Tick = channel.Counter(&r)
	h.Settled = channel.Before(&r, h.Tick)
	h.Horizon = h.Tick
	if h.Oldest == 0 || h.Tick == 0 {
		r.Damaged("packets and ticks count from 1")
	}
	if h.Sections != 0 {
		h.parseSections(&r)
	}
	return r.Rest()
}

func (h *Header) parseSections(r *codec.Reader) {
	if h.Sections.Has(HasMoves) {
		h.Moves = channel.Counter(r)
	}
	if h.Sections.Has(HasCatalog) {
		h.Catalog = Sums{r.Uint32(), uint32(r.Uint())}
	}
	if h.Sections.Has(HasSweep) {
		h.Sweep = channel.Before(r, h.Number)
	}
	if h.Sections.Has(HasInputs) {
		h.Inputs.Received = channel.Counter(r)
		h.Inputs.Played = channel.Before(r, h.Inputs.Received)
		h.Inputs.Ahead = uint32(r.Uint())
	}
	if h.Sections.Has(HasUnread) {
		h.Horizon = channel.Before(r, h.Tick)
		h.Posted = channel.Counter(r)
	}
	if h.Sections.Has(HasRead) {
		h.Read = channel.Counter(r)
	}
	if h.Sections.Has(HasAck) {
		h.Ack.Read(r)
	}
	if h.Sections.Has(HasPieces) {
		h.Floor = channel.Counter(r)
		h.Pieces = r.Bytes()
	}
}

// open checks the checksum, the version and the kind of data, sets r to read what follows the first byte, and returns
// the flags. wanted is ackFlag if data should be an ack, and 0 if it should be a packet.
func open(r *codec.Reader, data []byte, wanted byte) (flags byte) {
	r.Reset(channel.Open(data))
	first := r.Take(1)[0]
	if first>>4 != version {
		fault.RaiseAs(ErrMismatch, "the other end has version %d of the wire format, and this one %d; "+
			"build both with one release of the library", first>>4, version)
	}
	if first&ackFlag != wanted {
		fault.Raise("the data is of the wrong kind: a packet is for Client.Receive, and an ack for Peer.Ack")
	}
	return first & 0xf
}
