package peer

import (
	"fmt"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/plan"
)

const (
	// maxCredit is how many inputs a peer may save up.
	maxCredit = 16
	// If more than usualWait inputs are left after each of maxWaits calls in a row, the older ones are dropped.
	usualWait = 2
	maxWaits  = 16
	// longestGap is how many inputs may wait behind a missing one before they count as left, too.
	longestGap = 2 * maxCredit
)

// An inputQueue has the inputs that a peer has yet to play. Always played <= received <= newest, and the ring has all
// that have come after played.
type inputQueue struct {
	ring     [wire.MaxInputs]wire.Input
	played   uint64 // or dropped
	received uint64 // it has all up to this one, or has played them
	newest   uint64
	checksum uint32 // of their type, as the client has it

	credit, waits int
	moment        float64     // of the last that was yielded
	ticket        wire.Ticket // of that, and its last Confirm
	// playedBefore is what played was when the tick began that the connection's clock calls notedAt.
	notedAt, playedBefore uint64

	value  any // an *I, to decode into
	typ    *plan.Type
	reader wire.ValueReader
}

// take takes the inputs of an ack.
func (q *inputQueue) take(inputs *wire.Inputs, now uint64) {
	q.noteTick(now)
	if inputs.HasChecksum && q.newest == 0 {
		q.checksum = inputs.Checksum
	}
	if inputs.First-1 > q.received {
		q.dropUpTo(inputs.First - 1)
	}
	inputs.Each(func(in wire.Input) {
		if in.Number <= q.received {
			return
		}
		q.newest = max(q.newest, in.Number)
		q.dropUpTo(max(q.newest, wire.MaxInputs) - wire.MaxInputs)
		if in.Number > q.played {
			q.ring[in.Number%wire.MaxInputs] = in
		}
		q.advance()
	})
}

// dropUpTo counts the inputs up to a number as played.
func (q *inputQueue) dropUpTo(number uint64) {
	if number > q.played {
		q.played = number
		q.newest = max(q.newest, number)
		q.advance()
	}
}

func (q *inputQueue) has(number uint64) bool { return q.ring[number%wire.MaxInputs].Number == number }

func (q *inputQueue) advance() {
	q.received = max(q.received, q.played)
	for q.has(q.received + 1) {
		q.received++
	}
}

// noteTick comes before anything that may change played.
func (q *inputQueue) noteTick(now uint64) {
	if q.notedAt != now {
		q.notedAt = now
		q.playedBefore = q.played
	}
}

func (q *inputQueue) addTo(h *wire.Header, now uint64) {
	const lastBit = 31
	if q.newest == 0 {
		return
	}
	q.noteTick(now)
	h.Sections |= wire.HasInputs
	h.Inputs = wire.InputReport{Received: q.received, Played: q.playedBefore}
	for bit := range min(q.newest-q.received, lastBit+1) {
		if bit == lastBit || q.has(q.received+1+bit) {
			h.Inputs.Ahead |= 1 << bit
		}
	}
}

// next returns the input to play now, or nil.
func (q *inputQueue) next(now uint64) *wire.Input {
	if q.credit == 0 || q.played == q.received {
		return nil
	}
	q.noteTick(now)
	q.credit--
	q.played++
	q.ticket = wire.Ticket{Input: q.played}
	return &q.ring[q.played%wire.MaxInputs]
}

// dropBacklog keeps an outage or a fast clock from leaving a lasting lag. Inputs that wait behind a lost one are no
// backlog: the calls that they miss earn the credit to play them when it comes, unless that takes too long.
func (q *inputQueue) dropBacklog() {
	q.waits++
	isWorthWaiting := q.newest-q.played <= longestGap
	if q.received-q.played <= usualWait && isWorthWaiting {
		q.waits = 0
	}
	if q.waits >= maxWaits {
		q.waits = 0
		q.dropUpTo(q.newest - usualWait)
	}
}

// Inputs is replica.Inputs.
func Inputs[I any](p *Peer, yield func(I, float64) bool) {
	const op = "replica.Inputs"
	if p.visit == nil {
		return
	}
	q := p.conn.ensureInputs()
	if q.value == nil {
		q.typ, q.value = wire.InputType[I](op), new(I)
		q.reader.Init(wire.NewTypes(nil, p.conn.options))
		q.reader.TranslateID = func(id ids.ID) ids.ID { return p.visit.ifKnown(id) }
		q.reader.Budget = new(plan.Budget)
	}
	value, isSame := q.value.(*I)
	if !isSame {
		wire.RefuseInputType[I](op)
	}
	q.noteTick(p.visit.now())
	q.credit = min(q.credit+1, maxCredit)
	if q.newest > 0 && wire.Describe(q.typ).Checksum != q.checksum {
		p.conn.health.Fail(fmt.Errorf("the client's inputs are not declared as %v is; build both ends alike", q.typ.Go))
	}
	for p.playInput(q, q.typ.At(mem.Of(value))) && yield(*value, q.moment) {
	}
	q.dropBacklog()
}

// playInput decodes the next input into a value, and reports whether there is one that may be played.
func (p *Peer) playInput(q *inputQueue, into plan.Value) bool {
	if p.visit == nil || p.conn.health.HasFailed() { // the loop's body may have had the peer leave
		return false
	}
	in := q.next(p.visit.now())
	if in == nil {
		return false
	}
	q.moment = max(q.moment, min(float64(in.Moment)/wire.MomentsPerTick, float64(p.visit.world.Tick())))
	into.SetZero()
	q.reader.Reset(in.Data())
	q.reader.Budget.Reset(min(p.conn.options.MaxBytes, channel.MaxMessage))
	err := fault.Catch(func() { q.reader.Value(into) })
	if err != nil {
		p.conn.health.Fail(fmt.Errorf("in an input: %w", err))
	}
	return err == nil
}
