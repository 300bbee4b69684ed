package client

import (
	"math/bits"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// An inputLog holds a client's recent inputs, and chooses which of them each ack carries. Always received <= newest.
type inputLog struct {
	newest   uint64
	offered  uint64 // the inputs up to this number have been in an ack
	received uint64 // the peer has received or dropped the inputs up to this number
	ahead    uint32 // which later inputs the peer has; see wire.InputReport.Ahead
	foreign  uint64 // the inputs up to this number are from before the current visit
	typ      *plan.Type
	encoded  *[wire.MaxInputs]wire.Input
	values   any // a *typedInputs

	// Where the two round robins of repeatInTurn have stopped: lastMissing among the inputs that the peer is known to
	// miss, and lastUnknown among the inputs that the peer has not reported on.
	lastMissing, lastUnknown uint64
}

func (l *inputLog) numbered(n uint64) *wire.Input { return &l.encoded[n%wire.MaxInputs] }

// oldest returns the number of the first input that the log holds.
func (l *inputLog) oldest() uint64 { return max(l.newest, wire.MaxInputs) - wire.MaxInputs + 1 }

// append appends inputs that the peer lacks, in about room bytes. The first input may exceed that, up to most bytes.
//
// Inputs that have never been sent go first, and then inputs that the peer is known to miss. Next comes the newest
// input of the previous ack, so that one lost ack delays that input by only a tick. Any room that is left repeats the
// other inputs, round robin. That makes up for an outage before the peer can report it.
func (l *inputLog) append(b []byte, room, most int) []byte {
	first := max(l.received+1, l.oldest())
	section := wire.Inputs{First: first, Foreign: max(l.foreign+1, first) - first}
	if l.received == 0 {
		section.Type = wire.Describe(l.typ).Checksums
	}
	w := section.Writer(b, room, most)
	l.offered = max(l.offered, first-1)
	lastRepeat := l.offered
	for l.offered < l.newest && w.Add(l.numbered(l.offered+1)) {
		l.offered++
	}
	lastKnown := min(l.received+uint64(bits.Len32(l.ahead)), lastRepeat)
	lastKnown = max(lastKnown, first-1)
	l.repeatInTurn(&w, &l.lastMissing, first, lastKnown, w.Room()-w.Room()/2)
	if lastRepeat > lastKnown && w.Add(l.numbered(lastRepeat)) {
		lastRepeat--
	}
	l.repeatInTurn(&w, &l.lastUnknown, lastKnown+1, lastRepeat, 0)
	return w.End()
}

// repeatInTurn adds the inputs from first to last that the peer is not known to have, until only spared bytes of room
// are left. It works round robin: it starts after the input *stoppedAt, and updates *stoppedAt.
func (l *inputLog) repeatInTurn(w *wire.InputWriter, stoppedAt *uint64, first, last uint64, spared int) {
	for range last + 1 - first {
		next := *stoppedAt + 1
		if next < first || next > last {
			next = first
		}
		isWanted := l.ahead>>(next-l.received-1)&1 == 0
		if isWanted && !w.Add(l.numbered(next)) {
			return
		}
		*stoppedAt = next
		if isWanted && w.Room() <= spared {
			return
		}
	}
}

func (l *inputLog) takeReport(report wire.InputReport) {
	switch received := min(report.Received, l.newest); {
	case received > l.received:
		l.received = received
		l.ahead = report.Ahead
	case received == l.received:
		l.ahead |= report.Ahead
	}
}

// typedInputs holds the values of an inputLog's inputs, for Predict. Each has been encoded and decoded, so it is
// exactly what the server will see, except that its IDs are local.
type typedInputs[I any] struct {
	ring    [wire.MaxInputs]I
	scratch I // the input that is being sent, which may yet be refused
	encoder codec.Encoder
	reader  wire.ValueReader
	encoded []byte
}

// inputsOf returns the client's typedInputs, which it creates on first use. It panics if the client's inputs are of a
// type other than I.
func inputsOf[I any](op string, c *Client) *typedInputs[I] {
	log := &c.conn.inputs
	if log.values == nil {
		log.typ = wire.InputType[I](op)
		typed := &typedInputs[I]{encoder: wire.NewMessageEncoder()}
		typed.encoder.TranslateID = func(local ids.ID) ids.ID { return c.visit.mirrors.mentionOf(local) }
		typed.reader.Init(wire.NewTypes(nil, c.options))
		typed.reader.Defaults = nil // the server decodes inputs without defaults too
		typed.reader.TranslateID = func(sent ids.ID) ids.ID { return c.visit.mirrors.mentioned(sent) }
		log.values = typed
		log.encoded = new([wire.MaxInputs]wire.Input)
	}
	typed, isSame := log.values.(*typedInputs[I])
	if !isSame {
		wire.RefuseInputType[I](op)
	}
	return typed
}

// SendInput is replica.SendInput.
func SendInput[I any](c *Client, in I) {
	const op = "replica.SendInput"
	typed, log := inputsOf[I](op, c), &c.conn.inputs
	typed.scratch = in
	v := log.typ.At(mem.Of(&typed.scratch))
	err := fault.Catch(func() {
		typed.encoded = typed.encoder.Value(typed.encoded[:0], v)
		if len(typed.encoded) > wire.MaxInput {
			fault.Raise("the input takes %d bytes, and the limit is %d; send the rest as a message", len(typed.encoded), wire.MaxInput)
		}
		typed.scratch = *new(I)
		typed.reader.Reset(typed.encoded)
		typed.reader.Value(v)
	})
	if err != nil {
		world.Panicf("%s[%v]: %w", op, log.typ.Go, err)
	}
	c.predictions.noteDespawns(c.visit, log.newest)
	log.newest++
	typed.ring[log.newest%wire.MaxInputs] = typed.scratch
	*log.numbered(log.newest) = wire.NewInput(log.newest, uint64(c.visit.clock.shown()*wire.MomentsPerTick), typed.encoded)
}

// Predict is replica.Predict.
func Predict[F, I any](c *Client, local ids.ID, step func(*F, I)) {
	const op = "replica.Predict"
	v := c.visit
	m := v.mirrors.ofLiving(local)
	if m == nil || v.isRewound() {
		return
	}
	table, row := c.world.Find(local)
	if table != m.shape.layout.Table {
		return
	}
	part := m.shape.layout.PartOf(op, plan.For[F]())
	v.budget.lift()
	v.writer.writeLeaves(m, row, part.Leaves)
	typed, log := inputsOf[I](op, c), &c.conn.inputs
	for n, newest := max(v.played.by(c.Tick(local))+1, log.oldest()), log.newest; n <= newest; n++ {
		// Look it up each time, because a hook or a step may have despawned the entity or detached its F.
		now, row := c.world.Find(local)
		if now != table || table.At(&part.Place, row) == nil {
			return
		}
		step(mem.As[F](table.At(&part.Place, row)), typed.ring[n%wire.MaxInputs])
	}
}
