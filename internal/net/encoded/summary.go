package encoded

import (
	"encoding/binary"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/net/wire"
)

// A Scalar is the encoding of a leaf that is a bool, an integer or a float.
type Scalar struct {
	ChangedAt uint64 // the last tick at which its encoding changed
	size      uint8
	data      [codec.MaxScalar]byte
}

// Bytes returns the encoding.
func (s *Scalar) Bytes() []byte { return s.data[:s.size] }

// Append appends the encoding.
func (s *Scalar) Append(b []byte) []byte {
	n := len(b)
	b = slices.Grow(b, len(s.data))
	*(*[len(s.data)]byte)(b[n : n+len(s.data)]) = s.data // a copy of a fixed size needs no call
	return b[:n+int(s.size)]
}

// set encodes a leaf's bits, and reports whether the encoding has changed. If so, it sets ChangedAt to tick.
func (s *Scalar) set(f *wire.Leaf, bits, tick uint64) bool {
	old := *s
	data := f.Scalar.Append(s.data[:0], bits) // always fits, so this writes into s.data
	s.size = uint8(len(data))
	for i, b := range data { // no need to compare sizes: no encoding is a prefix of another
		if b != old.data[i] || old.size == 0 {
			s.ChangedAt = tick
			return true
		}
	}
	return false
}

// A Summary holds, in one cache line, all that is needed to handle most changes of an entity and to write most of its
// records.
//
// A leaf is public if it is neither private nor personal, so that every peer gets the same bytes.
type Summary struct {
	ShapedAt  uint64       // the last tick at which the entity appeared, died, went off or on, or changed type
	PublicAt  uint64       // the last tick at which a public leaf changed
	earlierAt uint64       // since this tick, only the public leaves in changed have changed
	restUntil uint64       // the last tick before PublicAt at which no public leaf changed
	changed   wire.LeafSet // the public leaves that changed at PublicAt
	row       int32        // the entity's row in Kind.scalars
	// prepared holds the mask and the values of the leaves in changed, if they fit. These bytes serve as the record for
	// every peer whose client has the entity as of earlierAt or later.
	prepared     [maxPrepared]byte
	preparedSize uint8
	HasSecrets   bool // the entity may have a parent, or leaves that are not public
}

const (
	maxPrepared = 22
	// MaxPreparedRecord is the most bytes in a record that consists of a head and the output of AppendPrepared.
	MaxPreparedRecord = 3*binary.MaxVarintLen32 + maxPrepared
)

// note records that the given public leaves changed at tick.
func (s *Summary) note(changed wire.LeafSet, tick uint64) {
	if s.changed&^changed != 0 || s.changed >= 1<<wire.LastInSet {
		s.earlierAt = s.PublicAt
	}
	if s.PublicAt < tick-1 {
		s.restUntil = tick - 1
	}
	s.PublicAt = tick
	s.changed = changed
}

// prepare rebuilds s.prepared, and must be called after note. It uses scratch as a buffer, and returns the buffer for
// the next call.
func (s *Summary) prepare(scratch []byte, k *Kind, scalars []Scalar, e *Entity) []byte {
	s.preparedSize = 0
	if s.changed >= 1<<wire.LastInSet {
		return scratch
	}
	// The same bytes as wire.AppendMask writes.
	b := binary.AppendUvarint(scratch[:0], uint64(s.changed)<<wire.FirstLeafBit)
	for f := range k.In(s.changed) {
		if f.IsScalar {
			b = scalars[f.Index].Append(b)
		} else {
			data := e.Cells[f.Index].Data
			// Cut short, because a longer blob is not going to fit anyway.
			b = wire.AppendWholeBlob(b, data[:min(len(data), maxPrepared)])
		}
	}
	if len(b) <= maxPrepared {
		s.preparedSize = uint8(copy(s.prepared[:], b))
	}
	return b
}

// IsPreparedFor reports whether the prepared bytes have exactly the public leaves that a client lacks, if the client
// has the entity as of the tick baseline.
func (s *Summary) IsPreparedFor(baseline uint64) bool {
	return s.preparedSize > 0 && s.earlierAt <= baseline && baseline < s.PublicAt
}

// AppendPrepared appends the prepared record, without its head. IsPreparedFor(baseline) must be true, and b must have
// the spare capacity (see MaxPreparedRecord).
func (s *Summary) AppendPrepared(b []byte, baseline, tick uint64) []byte {
	mask := len(b)
	*(*[maxPrepared]byte)(b[mask : mask+maxPrepared]) = s.prepared // a copy of a fixed size needs no call
	b = b[:mask+int(s.preparedSize)]
	times := wire.Times{Rested: s.Rested(baseline)}
	if s.PublicAt < tick {
		times.Changed = s.PublicAt
	}
	if times != (wire.Times{}) {
		b[mask] |= 1 << wire.TimesBit
		b = times.Append(b, tick)
	}
	return b
}

// Rested returns the value of wire.Times.Rested for a client that has the entity as of the tick baseline.
func (s *Summary) Rested(baseline uint64) uint64 {
	if s.restUntil < baseline {
		return 0
	}
	return s.restUntil
}
