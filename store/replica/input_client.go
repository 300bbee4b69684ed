package replica

import (
	"cmp"
	"encoding/binary"
	"math"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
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
	repeated uint64 // the last that has been in another
	received uint64 // the peer has all up to this one, or has dropped them
	checksum uint32 // of their type
	encoded  *[maxInputs]input
	values   any // a *typedInputs

	// played has for some of the last ticks how many the server had played, in order.
	played        []playedAt
	playedEarlier uint64
}

type playedAt struct{ tick, count uint64 }

// typedInputs has the inputs of a log as the server will decode them, but with the client's IDs.
type typedInputs[I any] struct {
	ring    [maxInputs]I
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

// inputsOf returns those of a client, and begins them if there are none. It panics if they are of another type.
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

// SendInput sends the input of one step of the simulation, for [Inputs] to yield. It travels in the acks, and is repeated
// until the peer has it. A client holds the last 128, and drops any before those.
//
// It panics if the input takes more than 64 bytes, cannot be sent, or is of another type than the one before.
func SendInput[I any](c *Client, in I) {
	const op = "replica.SendInput"
	typed, log := inputsOf[I](op, c), &c.inputs
	slot := &typed.ring[(log.newest+1)%maxInputs]
	*slot = in
	v := typed.typ.At(mem.Of(slot))
	err := fault.Catch(func() {
		typed.encoded = typed.encoder.Value(typed.encoded[:0], v)
		if len(typed.encoded) > maxInput {
			fault.Raise("the input takes %d bytes, and the limit is %d; send the rest as a message", len(typed.encoded), maxInput)
		}
		*slot = *new(I)
		typed.reader.Reset(typed.encoded)
		typed.reader.Value(v)
	})
	if err != nil {
		world.Panicf("%s[%v]: %w", op, typed.typ.Go, err)
	}
	log.newest++
	e := &log.encoded[log.newest%maxInputs]
	e.number = log.newest
	e.moment = uint64(c.clock.shown() * momentsPerTick)
	e.size = uint8(copy(e.data[:], typed.encoded))
}

// oldest returns the number of the first input that the log holds.
func (l *inputLog) oldest() uint64 { return max(l.newest, maxInputs) - maxInputs + 1 }

// append appends the inputs that the peer lacks, in about so many bytes: those never sent, and then the others in turn.
// To get one in, it may take up to the most.
func (l *inputLog) append(b []byte, room, most int) []byte {
	start, first := len(b), max(l.received+1, l.oldest())
	b = binary.AppendUvarint(b, first<<1|boolBit(l.received == 0))
	if l.received == 0 {
		b = binary.LittleEndian.AppendUint32(b, l.checksum)
	}
	w := inputWriter{out: b, first: first, limit: start + most - 1}
	endOfRepeats := max(l.offered, first-1)
	for l.offered = endOfRepeats; l.offered < l.newest && w.add(&l.encoded[(l.offered+1)%maxInputs]); l.offered++ {
		w.limit = start + room - 1
	}
	for range endOfRepeats + 1 - first {
		next := l.repeated + 1
		if next < first || next > endOfRepeats {
			next = first
		}
		if !w.add(&l.encoded[next%maxInputs]) {
			break
		}
		w.limit = start + room - 1
		l.repeated = next
	}
	return append(w.out, 0)
}

func boolBit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

type inputWriter struct {
	out           []byte
	first, moment uint64
	limit         int
}

// add reports whether the input fits.
func (w *inputWriter) add(in *input) bool {
	var room [maxInput + 3*binary.MaxVarintLen64]byte
	b := binary.AppendUvarint(room[:0], in.number-w.first+1)
	b = binary.AppendVarint(b, int64(in.moment-w.moment))
	b = codec.AppendBytes(b, in.data[:in.size])
	if len(w.out)+len(b) > w.limit {
		return false
	}
	w.out = append(w.out, b...)
	w.moment = in.moment
	return true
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

// Predict sets the F of an entity to what the server last sent, and calls step for each input that the server had not
// played by then. F is a fragment or an entity type. Predict does nothing for an entity that the client did not bring, or
// that lacks an F.
//
// Inputs are played again in each frame, so step should write only fields that are replicated. With the same step on both
// sides, no other force, no dropped input and no step=, the result is just what the server will have.
func Predict[F, I any](c *Client, local store.ID, step func(*F, I)) {
	const op = "replica.Predict"
	m := c.mirrorOf(local)
	if m == nil || c.isRewound() {
		return
	}
	table, row := c.w.Find(m.local)
	if table != m.layout.table {
		return
	}
	part := m.layout.partOf(op, plan.For[F]())
	f := mem.As[F](table.At(&part.place, row))
	if f == nil {
		return
	}
	c.options.Budget.Limit(math.MaxInt64) // what is written has been paid for
	c.writer.writeSome(m, row, part.leaves)
	typed, log := inputsOf[I](op, c), &c.inputs
	for n, newest := max(log.playedBy(c.Tick(local))+1, log.oldest()), log.newest; n <= newest; n++ {
		step(f, typed.ring[n%maxInputs])
	}
}
