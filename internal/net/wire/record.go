package wire

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/channel"
)

// A RecordKind says what a record reports about one of the server's entity slots.
type RecordKind uint8

// The kinds of record. A Changed record has only the leaves that changed, and a Whole record has all of the entity. The
// kind is the low two bits of a record's first number.
const (
	Changed RecordKind = iota
	Whole
	Hidden // the entity has left sight
	Died
	recordKindBits = 2
)

// The bits of a record's mask. The bit of leaf n is FirstLeafBit+n.
const (
	ViewBit = iota
	TimesBit
	FirstLeafBit
)

// A RecordWriter remembers the last slot and the labels of one packet's records, so that later records can be shorter.
// The zero RecordWriter is ready for a new packet.
type RecordWriter struct {
	slot   uint32
	labels []string
}

// Restart prepares w for a new packet.
func (w *RecordWriter) Restart() { *w = RecordWriter{labels: w.labels[:0]} }

// AppendHead begins a record. It appends the kind, and the slot as a difference from the previous record's slot.
func (w *RecordWriter) AppendHead(b []byte, slot uint32, kind RecordKind) []byte {
	step := int64(slot) - int64(w.slot)
	w.slot = slot
	return binary.AppendVarint(b, step<<recordKindBits+int64(kind))
}

// AppendLabel appends the label of an entity's type. A label that is already in the packet is sent as its number.
func (w *RecordWriter) AppendLabel(b []byte, label string) []byte {
	number := slices.Index(w.labels, label) + 1
	b = codec.AppendCount(b, number)
	if number > 0 {
		return b
	}
	w.labels = append(w.labels, label)
	return codec.AppendBytes(b, label)
}

// A RecordReader reads what a RecordWriter wrote.
type RecordReader struct {
	codec.Reader
	slot   int64
	labels [][]byte
}

// Restart prepares r to read the records of a new packet.
func (r *RecordReader) Restart(records []byte) {
	r.Reset(records)
	r.slot, r.labels = 0, r.labels[:0]
}

// Head reads what AppendHead wrote.
func (r *RecordReader) Head() (slot uint32, kind RecordKind) {
	head := r.Int()
	r.slot += head >> recordKindBits
	if uint64(r.slot) >= ids.MaxSlots {
		r.Damaged("a slot is out of range")
	}
	return uint32(r.slot), RecordKind(head & (1<<recordKindBits - 1))
}

// Label reads what AppendLabel wrote.
func (r *RecordReader) Label() []byte {
	if number := r.Below(len(r.labels) + 1); number > 0 {
		return r.labels[number-1]
	}
	r.labels = append(r.labels, r.Bytes())
	return r.labels[len(r.labels)-1]
}

// An Identity is the part of a Whole record that says which entity is in the slot.
type Identity struct {
	Generation uint32
	// Alias replaces the generation in the IDs of messages and inputs. A load or a rollback can give the same
	// generation to a different entity, but a server never gives the same alias twice in one slot. Without loads and
	// rollbacks, Alias equals Generation.
	Alias          uint32
	IsOwned, IsOff bool
	Ticket         Ticket
}

// A Ticket names the Nth entity, counted from 1, that was spawned for the input with the number Input. It lets a client
// match an entity that it has predicted with the server's entity. The zero Ticket means no ticket.
type Ticket struct{ Input, N uint64 }

// Next returns the ticket that follows t, for an entity of the given input.
func (t Ticket) Next(input uint64) Ticket {
	if t.Input != input {
		return Ticket{input, 1}
	}
	return Ticket{input, t.N + 1}
}

// The flags that share a varint with the generation, in its low bits.
const (
	ownedFlag uint64 = 1 << iota
	aliasFlag
	ticketFlag
	offFlag
	identityFlags = iota
)

func flagIf[T uint64 | Sections](isSet bool, flag T) T {
	if isSet {
		return flag
	}
	return 0
}

// Append appends the identity.
func (e Identity) Append(b []byte) []byte {
	flags := flagIf(e.IsOwned, ownedFlag) | flagIf(e.IsOff, offFlag)
	flags |= flagIf(e.Alias != e.Generation, aliasFlag) | flagIf(e.Ticket.N != 0, ticketFlag)
	b = binary.AppendUvarint(b, uint64(e.Generation)<<identityFlags|flags)
	if flags&aliasFlag != 0 {
		b = binary.AppendUvarint(b, uint64(e.Alias-e.Generation))
	}
	if flags&ticketFlag != 0 {
		b = binary.AppendUvarint(b, e.Ticket.Input)
		b = binary.AppendUvarint(b, e.Ticket.N)
	}
	return b
}

// ReadIdentity reads what Append wrote.
func ReadIdentity(r *codec.Reader) Identity {
	head := r.Uint()
	generation := head >> identityFlags
	if generation == 0 || generation > math.MaxUint32 {
		r.Damaged("a generation is out of range")
	}
	e := Identity{Generation: uint32(generation), IsOwned: head&ownedFlag != 0, IsOff: head&offFlag != 0}
	e.Alias = e.Generation
	if head&aliasFlag != 0 {
		e.Alias += uint32(r.Uint())
	}
	if head&ticketFlag != 0 {
		e.Ticket = Ticket{r.Uint(), r.Uint()}
	}
	return e
}

// A TreePlace is an entity's place in the tree. The zero TreePlace is that of an entity without a parent.
type TreePlace struct {
	Parent ids.ID
	// Rank increases from one sibling to the next. Unlike an index, it need not change when another sibling is added,
	// removed or moved.
	Rank int64
}

// Append appends 0 if there is no parent, and otherwise the rank and then the parent. Since 0 is taken, a rank of 0 or
// more is sent as rank+1.
func (p TreePlace) Append(b []byte) []byte {
	switch {
	case p.Parent.IsZero():
		return append(b, 0)
	case p.Rank >= 0:
		p.Rank++
	}
	return codec.AppendID(binary.AppendVarint(b, p.Rank), p.Parent)
}

// A View is an entity's place in the tree as one peer sees it, with a revision. A record that has the view also has all
// the small personal leaves (see Leaf.IsPersonal).
type View struct {
	TreePlace
	// Revision goes up when the view or the personal leaves change because of the entity itself, but not when an entity
	// that they refer to enters or leaves sight. Only the first kind of change overwrites what the client's game has
	// written to the entity.
	Revision uint32
}

// Append appends the view.
func (v View) Append(b []byte) []byte {
	return binary.AppendUvarint(v.TreePlace.Append(b), uint64(v.Revision))
}

// ReadView reads what Append wrote.
func ReadView(r *codec.Reader) (v View) {
	switch rank := r.Int(); {
	case rank > 0:
		v.TreePlace = TreePlace{r.ID(), rank - 1}
	case rank < 0:
		v.TreePlace = TreePlace{r.ID(), rank}
	}
	v.Revision = uint32(r.Uint())
	return v
}

// Times says when an entity moved, in ticks of the server. A record includes Times only if either field is not 0.
type Times struct {
	// Rested is the last tick at which the entity stood still, if it has begun to change again since. It is 0 if the
	// client already knows that tick.
	Rested uint64
	// Changed is the last tick at which one of the record's leaves changed, not counting personal leaves. It lets a
	// client tell a change that it has missed from a repeated record, even if the values are back to what they were. In
	// a record of the kind Changed that has leaves and no view, 0 stands for the record's own tick.
	Changed uint64
}

// Append appends the times, relative to tick, which is the tick of the record.
func (t Times) Append(b []byte, tick uint64) []byte {
	b = binary.AppendUvarint(b, flagIf(t.Rested > 0, tick-t.Rested)<<1|flagIf(t.Changed > 0, uint64(1)))
	if t.Changed > 0 {
		b = binary.AppendUvarint(b, tick-t.Changed)
	}
	return b
}

// ReadTimes reads what Append wrote.
func ReadTimes(r *codec.Reader, tick uint64) (t Times) {
	head := r.Uint()
	if head>>1 > tick {
		r.Damaged("a counter is below zero")
	}
	t.Rested = flagIf(head > 1, tick-head>>1)
	if head&1 != 0 {
		t.Changed = channel.Before(r, tick)
	}
	return t
}

// BitsPerMaskByte is how many bits of a mask go into a byte. The eighth says that another byte follows.
const BitsPerMaskByte = 7

// AppendMask appends a mask in which the given bits are set. They must be in ascending order.
func AppendMask(b []byte, bits []int32) []byte {
	start := len(b)
	b = append(b, 0)
	for _, bit := range bits {
		for len(b) <= start+int(bit/BitsPerMaskByte) {
			b[len(b)-1] |= 0x80
			b = append(b, 0)
		}
		b[len(b)-1] |= 1 << (bit % BitsPerMaskByte)
	}
	return b
}

// ReadMask returns the bytes that AppendMask wrote.
func ReadMask(r *codec.Reader) []byte {
	n := 1
	for _, group := range r.Rest() {
		if group < 0x80 {
			break
		}
		n++
	}
	return r.Take(n)
}
