package wire

import (
	"encoding/binary"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/net/channel"
)

// An Ack is what a client sends to its peer. The client writes one in four steps, since each takes what room is left:
// AppendHead, channel.Ack.Append, an InputWriter, and AppendPieces. It then seals it.
type Ack struct {
	Sections Sections
	Peer     uint32
	Moves    uint64   // as far as the client has heard; see Header
	Rivals   []uint32 // other peers that the client has heard since a Reset, of which it will follow one that answers
	Requests []uint32 // the checksums of the descriptions that the client needs
	Read     uint64   // how many of the server's reliable messages the client has read

	// Parse sets these too.
	Taken         channel.Ack
	Inputs        Inputs
	Number, Floor uint64 // of the ack itself, and see channel.Sender.Floor
	Pieces        []byte
}

const (
	// MaxRequests is how many descriptions one ack asks for.
	MaxRequests = 4
	// MaxRivals is how many other peers one ack names.
	MaxRivals = 4
	// AckPiecesRoom is the most that goes before the pieces of an ack.
	AckPiecesRoom = 2 * 8
)

// AppendEmptyAck appends the ack of a client that has had no packet.
func AppendEmptyAck(b []byte) []byte { return channel.Seal(append(b, version<<4|ackFlag), len(b)) }

// AppendHead begins an ack.
func (a *Ack) AppendHead(b []byte) []byte {
	a.Sections |= flagIf(a.Moves > 0, HasMoves) | flagIf(len(a.Rivals) > 0, HasRivals) | flagIf(len(a.Requests) > 0, HasRequests)
	b = append(b, version<<4|ackFlag, byte(a.Sections))
	b = binary.LittleEndian.AppendUint32(b, a.Peer)
	if a.Sections.Has(HasMoves) {
		b = binary.AppendUvarint(b, a.Moves)
	}
	if a.Sections.Has(HasRivals) {
		b = appendWords(b, a.Rivals)
	}
	if a.Sections.Has(HasRequests) {
		b = appendWords(b, a.Requests)
	}
	if a.Sections.Has(HasRead) {
		b = binary.AppendUvarint(b, a.Read)
	}
	return b
}

// AppendPieces ends an ack with a number, by which the peer acks it in turn, and with the pieces that fit below a limit.
func AppendPieces(b []byte, sender *channel.Sender, now uint64, limit int) []byte {
	b = binary.AppendUvarint(b, sender.Begin(now))
	b = binary.AppendUvarint(b, sender.Floor())
	return sender.AppendPieces(b, limit-len(b))
}

// Parse reads an ack into the memory that a has. It reports false for an empty one.
func (a *Ack) Parse(data []byte) bool {
	var r codec.Reader
	if open(&r, data, ackFlag); r.Left() == 0 {
		return false
	}
	*a = Ack{Sections: Sections(r.Take(1)[0]), Requests: a.Requests[:0], Taken: a.Taken}
	a.Peer = r.Uint32()
	if a.Sections.Has(HasMoves) {
		a.Moves = channel.Counter(&r)
	}
	if a.Sections.Has(HasRivals) {
		a.Rivals = readWords(&r, nil, MaxRivals)
	}
	if a.Sections.Has(HasRequests) {
		a.Requests = readWords(&r, a.Requests, MaxRequests)
	}
	if a.Sections.Has(HasRead) {
		a.Read = channel.Counter(&r)
	}
	a.Taken.Read(&r)
	if a.Sections.Has(HasInputs) {
		a.Inputs.parse(&r)
	}
	if a.Sections.Has(HasPieces) {
		a.Number = channel.Counter(&r)
		a.Floor = channel.Counter(&r)
		a.Pieces = r.Take(r.Left())
	}
	if r.Left() > 0 || a.Sections.Has(HasPieces) && a.Number == 0 {
		r.Damaged("more follows its end, or its number is 0")
	}
	return true
}

func appendWords(b []byte, words []uint32) []byte {
	b = codec.AppendCount(b, len(words))
	for _, word := range words {
		b = binary.LittleEndian.AppendUint32(b, word)
	}
	return b
}

func readWords(r *codec.Reader, words []uint32, most int) []uint32 {
	for range r.Below(most + 1) {
		words = append(words, r.Uint32())
	}
	return words
}
