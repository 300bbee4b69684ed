// Package wire has each form that travels between a server and a client, with its writing and its reading side by side.
// docs/wire.md specifies the bytes. The package keeps nothing of a connection but what it has learnt of the other
// end's types. Reading trusts nothing, and raises a fault for whatever is wrong.
package wire

import (
	"encoding/binary"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/net/channel"
)

// version is the version of the wire format. It is the upper half of the first byte.
const version = 3

// The flags in the lower half.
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
	HasUnread // the sender has reliable messages that it does not know to be read
	HasRead
	HasAck
	HasMoves
	// An ack has these two in the places of a packet's first.
	HasRequests = HasCatalog
	HasRivals   = HasSweep
)

// Has reports whether any of some sections is there.
func (s Sections) Has(some Sections) bool { return s&some != 0 }

// A Header is all of a packet but its records.
type Header struct {
	Sections Sections
	// IsLast is set if no more news of entities was waiting, and IsHeard if the peer has had an ack.
	IsLast, IsHeard bool

	Peer         uint32
	Moves        uint64 // how often the peer has gone to another server
	Number, Tick uint64
	// Oldest is the first packet that the client may still need. If this one IsLast, a client that has all from there
	// on has everything of this tick.
	Oldest uint64
	// Settled is the last tick of which the client has acked everything.
	Settled uint64
	Catalog Sums
	// Sweep is a packet before which the peer has forgotten what it sent.
	Sweep uint64

	Inputs  InputReport
	Horizon uint64       // the tick of the first reliable message that may not have arrived
	Posted  uint64       // how many reliable messages there have been
	Read    uint64       // how many of the client's reliable messages the server has read
	Ack     *channel.Ack // of the client's acks that had pieces

	Floor  uint64 // see channel.Sender.Floor
	Pieces []byte
}

// An InputReport says which of its client's inputs a peer has.
type InputReport struct {
	// The peer has all up to Received, and had played those up to Played at the packet's tick.
	Received, Played uint64
	// Ahead has a bit for each that it has from Received+1 on. The last bit stands for any later one.
	Ahead uint32
}

const (
	// ackRoom is the most bytes that a packet spends on Header.Ack.
	ackRoom = 32
	// FinishRoom is the most that Finish adds besides the pieces.
	FinishRoom = 2*binary.MaxVarintLen32 + channel.SealSize
)

// Append begins a packet. What is known only once the packet is full is left to Finish.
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

// Finish adds IsLast, the pieces and the checksum to a packet whose records begin at an offset. The pieces go before
// the records, so that a client can take them though it cannot read the records yet.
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

// Parse reads the header of a packet, and returns the records. It reads into h.Ack, which must not be nil.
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

// open begins to read a packet or an ack, and returns its flags. The wanted value of the ackFlag says which.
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
