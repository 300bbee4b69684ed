package wire

import (
	"encoding/binary"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/net/channel"
)

// The kinds of parcel, besides those of messages. A parcel's kind is its first byte.
const (
	TransferParcel = channel.FirstOwnParcel + iota
	DescriptionParcel
)

// A Transfer is a record that was too large for its packet, and so goes as a parcel.
type Transfer struct {
	Packet uint64 // that it was made for
	Needs  uint64 // the packet of the slot's record that it builds on, or 0
	Tick   uint64
	Played uint64 // see InputReport
	Record []byte
}

// Parcel returns the start of the transfer's parcel, to which the record is to be appended.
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

// DescriptionsParcel returns the parcel that answers the request for a checksum.
func DescriptionsParcel(checksum uint32, types []*Description) []byte {
	b := binary.LittleEndian.AppendUint32([]byte{DescriptionParcel}, checksum)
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
