package wire

import (
	"encoding/binary"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/plan"
)

// The kinds of parcel that are not messages. A parcel's kind is its first byte.
const (
	TransferParcel = channel.FirstOwnParcel + iota
	DescriptionParcel
	// If the server's input type has the same schema as the client's but different enum texts, the server describes its
	// type in an InputTypeParcel. The client compares the two types, and answers with a VerdictParcel.
	InputTypeParcel
	VerdictParcel
)

// A Transfer is a record that was too large for its packet, and so is sent as a parcel.
type Transfer struct {
	Packet uint64 // the number of the packet that the record was made for
	Needs  uint64 // the packet of the earlier record, of the same slot, that must be applied first; or 0
	Tick   uint64
	Played uint64 // see InputReport
	Record []byte
}

// Parcel returns the start of the transfer's parcel. The caller appends the record.
func (t Transfer) Parcel() []byte {
	b := []byte{TransferParcel}
	for _, counter := range [...]uint64{t.Packet, t.Needs, t.Tick, t.Played} {
		b = binary.AppendUvarint(b, counter)
	}
	return b
}

// ParseTransfer returns the transfer in a parcel, and the slot of its record.
func ParseTransfer(parcel []byte) (t Transfer, slot uint32) {
	var r RecordReader
	r.Restart(parcel[1:])
	for _, counter := range [...]*uint64{&t.Packet, &t.Needs, &t.Tick, &t.Played} {
		*counter = channel.Counter(&r.Reader)
	}
	t.Record = r.Rest()
	slot, _ = r.Head()
	return t, slot
}

// DescriptionsParcel returns a parcel that describes the given types. kind is DescriptionParcel or InputTypeParcel, and
// checksum names the client's request that the parcel answers.
func DescriptionsParcel(kind byte, checksum uint32, types []*Description) []byte {
	b := binary.LittleEndian.AppendUint32([]byte{kind}, checksum)
	for _, d := range types {
		b = codec.AppendBytes(b, d.Name)
		b = codec.AppendBool(b, d.isEntity)
		b = codec.AppendBytes(b, d.schema.AppendSent(nil))
	}
	return b
}

func parseDescriptions(parcel []byte) (checksum uint32, types []*Description) {
	r := codec.NewReader(parcel[1:])
	checksum = r.Uint32()
	for r.Left() > 0 {
		types = append(types, newDescription(string(r.Bytes()), r.Bool(), codec.ParseSentSchema(r.Bytes())))
	}
	return checksum, types
}

// JudgeInputType compares the type in an InputTypeParcel with own, the client's input type, and returns the
// VerdictParcel to send back. The verdict is just its kind byte if the types agree, and has a second byte if they do
// not.
func JudgeInputType(parcel []byte, own *plan.Type) []byte {
	_, types := parseDescriptions(parcel)
	adapter := codec.Adapter{Differs: func(string, string, bool) {}}
	if own == nil || len(types) != 1 || fault.Catch(func() { adapter.Match(own.SavedName(), types[0].schema, own) }) != nil {
		return []byte{VerdictParcel, 0}
	}
	return []byte{VerdictParcel}
}

// CheckVerdict raises a fault unless a VerdictParcel says that the ends agree.
func CheckVerdict(parcel []byte) {
	if len(parcel) > 1 {
		fault.RaiseAs(ErrMismatch, "an enum in the client's inputs has other numbers than here; add constants only at the end")
	}
}
