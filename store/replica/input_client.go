package replica

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

const (
	// maxInput is the most bytes in one.
	maxInput = 64
	// maxInputs is how many either end holds.
	maxInputs = 128
	// momentsPerTick is how finely a moment is sent.
	momentsPerTick = 1024
)

// An input is one that is encoded. They are numbered from 1.
type input struct {
	number uint64
	moment uint64 // in those parts of a tick
	size   uint8
	data   [maxInput]byte
}

// An inputLog has the last inputs of a client.
type inputLog struct {
	newest   uint64
	offered  uint64 // all up to this one have been in an ack
	received uint64 // the peer has all up to this one, or has dropped them
	ahead    uint32 // and it has these after that; see header
	checksum uint32 // of their type
	encoded  *[maxInputs]input
	values   any // a *typedInputs

	// The last that have been repeated in turn, of those that the peer misses and of those that it has not told of.
	lastMissing, lastUnknown uint64

	// played has for some of the last ticks how many the server had played, in order.
	played        []playedAt
	playedEarlier uint64
}

type playedAt struct{ tick, count uint64 }

// typedInputs has the inputs of a log as the server will decode them, but with the client's IDs.
type typedInputs[I any] struct {
	ring    [maxInputs]I
	scratch I // the input that is being sent, which may yet be refused
	typ     *plan.Type
	encoder codec.Encoder
	reader  valueReader
	encoded []byte
}

// inputType returns the plan of I, or panics in the name of op.
func inputType[I any](op string) *plan.Type {
	t := plan.Owning(reflect.TypeFor[I]())
	if err := t.CheckConcrete(plan.Sent); err != nil {
		world.Panicf("%s[%v]: %w", op, t.Go, err)
	}
	return t
}

// inputsOf returns the inputs of a client, and begins them if there are none. It panics if they are of another type.
func inputsOf[I any](op string, c *Client) *typedInputs[I] {
	if c.inputs.values == nil {
		typed := &typedInputs[I]{typ: inputType[I](op), encoder: newEncoder()}
		typed.encoder.TranslateID = c.remoteOf
		typed.reader.useTypes(newRemoteTypes(nil, c.options))
		typed.reader.Defaults = nil // which the server lacks
		typed.reader.TranslateID = c.formerLocalOf
		c.inputs.values = typed
		c.inputs.encoded = new([maxInputs]input)
		c.inputs.checksum = describe(typed.typ).checksum
	}
	typed, isSame := c.inputs.values.(*typedInputs[I])
	if !isSame {
		world.Panicf("%s[%v]: this connection's inputs are of another type; use one struct for all", op, reflect.TypeFor[I]())
	}
	return typed
}

// SendInput sends the input of one step of the simulation, for [Inputs] to yield. It travels in the acks, and is
// repeated until the peer has it. A client holds the last 128, and drops any before those.
//
// It panics if the input takes more than 64 bytes, cannot be sent, or is of another type than the one before.
func SendInput[I any](c *Client, in I) {
	const op = "replica.SendInput"
	typed, log := inputsOf[I](op, c), &c.inputs
	typed.scratch = in
	v := typed.typ.At(mem.Of(&typed.scratch))
	err := fault.Catch(func() {
		typed.encoded = typed.encoder.Value(typed.encoded[:0], v)
		if len(typed.encoded) > maxInput {
			fault.Raise("the input takes %d bytes, and the limit is %d; send the rest as a message", len(typed.encoded), maxInput)
		}
		typed.scratch = *new(I)
		typed.reader.Reset(typed.encoded)
		typed.reader.Value(v)
	})
	if err != nil {
		world.Panicf("%s[%v]: %w", op, typed.typ.Go, err)
	}
	log.newest++
	typed.ring[log.newest%maxInputs] = typed.scratch
	e := log.numbered(log.newest)
	e.number = log.newest
	e.moment = uint64(c.clock.shown() * momentsPerTick)
	e.size = uint8(copy(e.data[:], typed.encoded))
}

// oldest returns the number of the first input that the log holds.
func (l *inputLog) oldest() uint64 { return max(l.newest, maxInputs) - maxInputs + 1 }

// append appends inputs that the peer lacks, in about room bytes. The first of them may exceed that, up to most bytes.
//
// Those never sent go first, and then those that the peer is known to miss. Next comes the last one of the ack
// before, so that one lost ack delays it by only a tick. The room that is left repeats the others in turn, which makes
// up for an outage before the peer can tell of it.
func (l *inputLog) append(b []byte, room, most int) []byte {
	const endMark = 1 // byte
	first := max(l.received+1, l.oldest())
	w := inputWriter{first: first, limit: len(b) + room - endMark, firstLimit: len(b) + most - endMark}
	w.out = binary.AppendUvarint(b, first<<1|boolBit(l.received == 0))
	if l.received == 0 {
		w.out = binary.LittleEndian.AppendUint32(w.out, l.checksum)
	}
	l.offered = max(l.offered, first-1)
	lastRepeat := l.offered
	for l.offered < l.newest && w.add(l.numbered(l.offered+1)) {
		l.offered++
	}
	lastKnown := min(l.received+uint64(bits.Len32(l.ahead)), lastRepeat)
	lastKnown = max(lastKnown, first-1)
	half := len(w.out) + (w.limit-len(w.out))/2
	l.repeatInTurn(&w, &l.lastMissing, first, lastKnown, half)
	if lastRepeat > lastKnown && w.add(l.numbered(lastRepeat)) {
		lastRepeat--
	}
	l.repeatInTurn(&w, &l.lastUnknown, lastKnown+1, lastRepeat, w.limit)
	return append(w.out, 0)
}

// repeatInTurn adds the inputs from first to last that the peer is not known to have, until the ack has reached a
// length. It goes on after the input at which it stopped before.
func (l *inputLog) repeatInTurn(w *inputWriter, stoppedAt *uint64, first, last uint64, length int) {
	for range last + 1 - first {
		next := *stoppedAt + 1
		if next < first || next > last {
			next = first
		}
		isWanted := l.ahead>>(next-l.received-1)&1 == 0
		if isWanted && !w.add(l.numbered(next)) {
			return
		}
		*stoppedAt = next
		if isWanted && len(w.out) >= length {
			return
		}
	}
}

func (l *inputLog) numbered(n uint64) *input { return &l.encoded[n%maxInputs] }

func boolBit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

type inputWriter struct {
	out           []byte
	first, moment uint64
	// The most that out may grow to. The first input has a limit of its own, so that even the largest gets in.
	limit, firstLimit int
	hasAny            bool
}

// add appends an input, and reports whether it fits.
func (w *inputWriter) add(in *input) bool {
	limit := w.limit
	if !w.hasAny {
		limit = w.firstLimit
	}
	var room [maxInput + 3*binary.MaxVarintLen64]byte
	b := binary.AppendUvarint(room[:0], in.number-w.first+1)
	b = binary.AppendVarint(b, int64(in.moment-w.moment))
	b = codec.AppendBytes(b, in.data[:in.size])
	if len(w.out)+len(b) > limit {
		return false
	}
	w.out = append(w.out, b...)
	w.moment = in.moment
	w.hasAny = true
	return true
}

// noteReceived takes what a packet says of the inputs that the peer has.
func (l *inputLog) noteReceived(received uint64, ahead uint32) {
	switch received = min(received, l.newest); {
	case received > l.received:
		l.received = received
		l.ahead = ahead
	case received == l.received:
		l.ahead |= ahead
	}
}

// notePlayed notes how many inputs the server had played at a tick.
func (l *inputLog) notePlayed(tick, count uint64) {
	const kept = 2 * channel.MaxTicks
	at, isKnown := l.search(tick)
	if isKnown || count == 0 {
		return
	}
	l.played = slices.Insert(l.played, at, playedAt{tick, count})
	if len(l.played) == 2*kept {
		l.playedEarlier = l.played[kept-1].count
		l.played = slices.Delete(l.played, 0, kept)
	}
}

func (l *inputLog) search(tick uint64) (at int, isKnown bool) {
	if n := len(l.played); n == 0 || l.played[n-1].tick < tick { // nearly always
		return n, false
	}
	return slices.BinarySearchFunc(l.played, tick, func(p playedAt, tick uint64) int { return cmp.Compare(p.tick, tick) })
}

// playedBy returns that count for a tick, or for the last one before it that is known.
func (l *inputLog) playedBy(tick uint64) uint64 {
	if at, _ := l.search(tick + 1); at > 0 {
		return l.played[at-1].count
	}
	return l.playedEarlier
}
