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

// set encodes the bits of a leaf, and reports whether the result differs.
func (s *Scalar) set(f *wire.Leaf, bits, tick uint64) bool {
	old := *s
	data := f.Scalar.Append(s.data[:0], bits) // which fits, and so is written in place
	s.size = uint8(len(data))
	for i, b := range data { // No encoding is the start of another
		if b != old.data[i] || old.size == 0 {
			s.ChangedAt = tick
			return true
		}
	}
	return false
}

// A Summary is all that most changes and most records need of an entity, in one cache line.
// A leaf is public unless it is private or personal.
type Summary struct {
	ShapedAt  uint64       // the last tick at which it came, went, was switched or became another type
	PublicAt  uint64       // the last at which a public leaf changed
	earlierAt uint64       // no public leaf outside changed has changed after this tick
	restUntil uint64       // the last tick before PublicAt at which no public leaf changed
	changed   wire.LeafSet // the public leaves that changed at PublicAt
	row       int32        // in the scalars of its kind
	// prepared has the mask and the values of those leaves, if they fit. That is the record for any peer whose client
	// has the entity as of earlierAt.
	prepared     [maxPrepared]byte
	preparedSize uint8
	HasSecrets   bool // it may have a parent, or leaves that are not public
}

const (
	maxPrepared = 22
	// MaxPreparedRecord is the most that a record takes which is made of AppendPrepared.
	MaxPreparedRecord = 3*binary.MaxVarintLen32 + maxPrepared
)

// note follows a change of public leaves.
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

// prepare follows note. It works in scratch, and returns that for the next call.
func (s *Summary) prepare(scratch []byte, k *Kind, scalars []Scalar, e *Entity) []byte {
	s.preparedSize = 0
	if s.changed >= 1<<wire.LastInSet {
		return scratch
	}
	b := binary.AppendUvarint(scratch[:0], uint64(s.changed)<<wire.FirstLeafBit) // which is what wire.AppendMask writes
	for f := range k.In(s.changed) {
		if f.IsScalar {
			b = scalars[f.Index].Append(b)
		} else {
			data := e.Cells[f.Index].Data
			b = wire.AppendWholeBlob(b, data[:min(len(data), maxPrepared)]) // any more would not fit either
		}
	}
	if len(b) <= maxPrepared {
		s.preparedSize = uint8(copy(s.prepared[:], b))
	}
	return b
}

// IsPreparedFor reports whether a client that has the entity as of a baseline lacks just the prepared public leaves.
func (s *Summary) IsPreparedFor(baseline uint64) bool {
	return s.preparedSize > 0 && s.earlierAt <= baseline && baseline < s.PublicAt
}

// AppendPrepared appends all that follows the head of such a record. There must be the capacity for it.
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

// Rested returns wire.Times.Rested for a client that has the entity as of a baseline.
func (s *Summary) Rested(baseline uint64) uint64 {
	if s.restUntil < baseline {
		return 0
	}
	return s.restUntil
}
