package wire

import (
	"encoding/binary"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/net/channel"
)

// An Ack is what a client sends to its peer. The client writes an ack in four steps, because each step uses the room
// that the earlier steps have left: AppendHead, channel.Ack.Append, an InputWriter, and AppendPieces. Then the client
// adds the checksum with channel.Seal.
type Ack struct {
	Sections Sections
	Peer     uint32
	Moves    uint64 // the latest Header.Moves that the client has received
	// Other peers that the client has heard from since a Reset; it switches to one of them that answers.
	Rivals   []uint32
	Requests []uint32 // the checksums of the descriptions that the client needs
	Read     uint64   // how many of the server's reliable messages the client has read

	// AppendHead does not write the remaining fields, but Parse sets them.
	Taken         channel.Ack
	Inputs        Inputs
	Number, Floor uint64 // the ack's own packet number, and the client's channel.Sender.Floor
	Pieces        []byte
}

const (
	// MaxRequests is the most descriptions that one ack asks for.
	MaxRequests = 4
	// MaxRivals is the most other peers that one ack names.
	MaxRivals = 4
	// AckPiecesRoom is the most bytes that AppendPieces writes before the pieces themselves.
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

// AppendPieces appends the last section of an ack: a packet number, by which the peer acks this ack in turn, the
// sender's floor, and as many pieces as fit without making b longer than limit.
func AppendPieces(b []byte, sender *channel.Sender, now uint64, limit int) []byte {
	b = binary.AppendUvarint(b, sender.Begin(now))
	b = binary.AppendUvarint(b, sender.Floor())
	return sender.AppendPieces(b, limit-len(b))
}

// Parse reads an ack into a, and reuses a's memory. It reports false for an ack from AppendEmptyAck.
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
