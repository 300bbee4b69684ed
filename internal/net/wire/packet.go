package wire

import (
	"encoding/binary"
	"hash/crc32"
	"math"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
)

// The limits that both ends rely on.
const (
	// MinPacket is the least room that a packet may be given, and the most that an ack takes.
	MinPacket = 200
	// MaxTicks is for how long a server waits for a packet's ack, and how late a client still takes a packet.
	MaxTicks = 128
	// MaxRevisions is how many images of one entity a client keeps for deltas to be against.
	MaxRevisions = 64
)

// The first byte has the version in its upper half, and flags in the lower.
const (
	version = 1

	ackFlag   = 1
	lastFlag  = 2
	heardFlag = 4
)

// SealSize is how much Seal appends.
const SealSize = 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Seal appends the checksum that ends a packet or an ack.
func Seal(b []byte) []byte {
	return binary.LittleEndian.AppendUint32(b, crc32.Checksum(b, castagnoli))
}

// open makes r a reader of what is between the first byte and the checksum, and returns the flags.
func open(r *codec.Reader, data []byte, wantAck bool) (flags byte) {
	end := len(data) - SealSize
	switch {
	case end < 1 || binary.LittleEndian.Uint32(data[end:]) != crc32.Checksum(data[:end], castagnoli):
		fault.Raise("the data is damaged, cut short, or not from package replica: its checksum is wrong")
	case data[0]>>4 != version:
		fault.Raise("the data is in version %d of the wire format, and this program has version %d; build both ends with one release", data[0]>>4, version)
	case data[0]&ackFlag != 0 != wantAck:
		fault.Raise("the data is of the wrong kind: a packet is for Client.Receive, and an ack for Peer.Ack")
	}
	r.Reset(data[:end])
	return r.Take(1)[0]
}

// A Header begins a packet.
type Header struct {
	Peer   uint32
	Number uint64 // counted from 1
	Tick   uint64
	// Settled is a tick up to which the client has acked everything.
	Settled uint64
	// Last says that nothing more is waiting. Then a client that has all packets from Oldest to this one has everything of this tick.
	Last   bool
	Oldest uint64
	// Heard says that the peer has had an ack, so that packets may build on earlier ones.
	Heard bool
}

// Append appends the header, with Last unset.
func (h *Header) Append(b []byte) []byte {
	first := byte(version << 4)
	if h.Heard {
		first |= heardFlag
	}
	b = binary.LittleEndian.AppendUint32(append(b, first), h.Peer)
	for _, n := range [...]uint64{h.Number, h.Number - h.Oldest, h.Tick, h.Tick - h.Settled} {
		b = binary.AppendUvarint(b, n)
	}
	return b
}

// SetLast sets Last in a packet that is not yet sealed.
func SetLast(packet []byte) { packet[0] |= lastFlag }

// OpenPacket returns the header, and makes r a reader of the records. It raises a fault for what is no packet.
func OpenPacket(r *codec.Reader, packet []byte) (h Header) {
	flags := open(r, packet, false)
	h.Last, h.Heard, h.Peer = flags&lastFlag != 0, flags&heardFlag != 0, binary.LittleEndian.Uint32(r.Take(4))
	h.Number = counter(r)
	h.Oldest = before(r, h.Number)
	h.Tick = counter(r)
	h.Settled = before(r, h.Tick)
	return h
}

// counter reads the number of a packet or a tick. It is bounded so that sums with it cannot wrap.
func counter(r *codec.Reader) uint64 {
	n := r.Uint()
	if n == 0 || n > math.MaxInt64 {
		r.Damaged("a counter is out of range")
	}
	return n
}

// before reads a number that is given as its distance below another.
func before(r *codec.Reader, from uint64) uint64 {
	distance := r.Uint()
	if distance > from {
		r.Damaged("a distance leads below zero")
	}
	return from - distance
}

// A Kind says what a record is.
type Kind uint8

// The kinds.
const (
	Gone    Kind = iota // the slot has no entity that the peer sees
	Whole               // a delta against the packet's last Whole, or against nothing
	Changed             // a delta against an image that the client has acked, and so needs none older than
	Piece               // a part of a record that is too long for a packet
	Chained             // only in pieces: a delta against the image of the record before
)

// A Record is the news of one slot. Its revision is the number of the packet in which it, or its first piece, was first sent.
type Record struct {
	Kind     Kind
	Slot     uint32
	Revision uint64
	Tick     uint64 // at which the entity was so
	// ChangedAt is the tick since which it has been so, but for which of its references the peer may see.
	ChangedAt uint64
	Base      uint64 // the revision that the delta is against
	Data      []byte // the delta, or the piece

	Total, Offset int // of a Piece: the length of the long record, and where in it this lies
}

// PieceOverhead is the most that a Piece takes besides its data.
const PieceOverhead = 32

// Append appends the record to the packet with the given number, in which previous is the slot of the record before.
func (rec *Record) Append(b []byte, number uint64, previous uint32) []byte {
	b = binary.AppendVarint(b, (int64(rec.Slot)-int64(previous))<<2|int64(rec.Kind))
	switch rec.Kind {
	case Gone:
		return b
	case Piece:
		b = codec.AppendCount(codec.AppendCount(binary.AppendUvarint(b, number-rec.Revision), rec.Total), rec.Offset)
		return codec.AppendBytes(b, rec.Data)
	}
	return rec.appendImage(b)
}

// AppendLong appends the record in the form that is cut into pieces.
func (rec *Record) AppendLong(b []byte) []byte {
	return rec.appendImage(binary.AppendUvarint(append(b, byte(rec.Kind)), rec.Tick))
}

func (rec *Record) appendImage(b []byte) []byte {
	if rec.Kind != Whole {
		b = binary.AppendUvarint(b, rec.Revision-rec.Base)
	}
	return codec.AppendBytes(binary.AppendUvarint(b, rec.Tick-rec.ChangedAt), rec.Data)
}

// Read replaces rec, which is the record before or zero, with the next of a packet.
func (rec *Record) Read(r *codec.Reader, h *Header) {
	head := r.Int()
	slot := int64(rec.Slot) + head>>2
	if slot < 0 || slot >= math.MaxInt32 {
		r.Damaged("a slot is out of range")
	}
	*rec = Record{Kind: Kind(head & 3), Slot: uint32(slot), Revision: h.Number, Tick: h.Tick}
	switch rec.Kind {
	case Gone:
	case Piece:
		rec.Revision, rec.Total = before(r, h.Number), r.Below(math.MaxInt32)
		rec.Offset = r.Below(rec.Total)
		if rec.Data = r.Bytes(); len(rec.Data) > rec.Total-rec.Offset {
			r.Damaged("a piece reaches past the end")
		}
	default:
		rec.readImage(r)
	}
}

// ReadLong returns the record that pieces have added up to.
func ReadLong(data []byte, slot uint32, revision uint64) Record {
	var r codec.Reader
	r.Reset(data)
	rec := Record{Kind: Kind(r.Below(int(Chained) + 1)), Slot: slot, Revision: revision}
	rec.Tick = counter(&r)
	if rec.readImage(&r); rec.Kind == Gone || rec.Kind == Piece || r.Left() > 0 {
		r.Damaged("pieces add up to no image")
	}
	return rec
}

func (rec *Record) readImage(r *codec.Reader) {
	if rec.Kind != Whole {
		rec.Base = before(r, rec.Revision)
	}
	rec.ChangedAt = before(r, rec.Tick)
	rec.Data = r.Bytes()
}
