package peer

import (
	"fmt"
	"math"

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
	ring     [wire.MaxInputs]queuedInput
	played   uint64 // or dropped
	received uint64 // it has all up to this one, or has played them
	newest   uint64
	dropped  uint64

	clientsType wire.Checksums
	isDescribed bool // the client has been sent the server's type, to compare

	credit, waits int
	moment        float64     // of the last that was yielded and is of this visit
	ticket        wire.Ticket // of that, and its last Confirm
	// playedBefore is what played was when the tick began that the connection's clock calls notedAt.
	notedAt, playedBefore uint64

	value  any // an *I, to decode into
	typ    *plan.Type
	reader wire.ValueReader
}

type queuedInput struct {
	sent wire.Input
	// visit is how many moves the client had heard of when it sent the input, or foreign if that is not known.
	visit uint64
}

const foreign = math.MaxUint64

// take takes the inputs of an ack from a client that has heard of so many moves.
func (q *inputQueue) take(inputs *wire.Inputs, moves, now uint64) {
	q.noteTick(now)
	if q.newest == 0 {
		q.clientsType = inputs.Type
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
		queued := queuedInput{in, moves}
		if in.Number < inputs.First+inputs.Foreign {
			queued.visit = foreign
		}
		if in.Number > q.played {
			q.ring[in.Number%wire.MaxInputs] = queued
		}
		q.advance()
	})
}

// dropUpTo counts the inputs up to a number as played.
func (q *inputQueue) dropUpTo(number uint64) {
	if number > q.played {
		q.dropped += number - q.played
		q.played = number
		q.newest = max(q.newest, number)
		q.advance()
	}
}

func (q *inputQueue) has(number uint64) bool {
	return q.ring[number%wire.MaxInputs].sent.Number == number
}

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
func (q *inputQueue) next(now uint64) *queuedInput {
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
		q.reader.TranslateID = func(mention ids.ID) ids.ID {
			if q.ring[q.played%wire.MaxInputs].visit != p.conn.moves {
				return ids.ID{}
			}
			return p.visit.mentions.meant(mention)
		}
		q.reader.Budget = new(plan.Budget)
	}
	value, isSame := q.value.(*I)
	if !isSame {
		wire.RefuseInputType[I](op)
	}
	q.noteTick(p.visit.now())
	q.credit = min(q.credit+1, maxCredit)
	if q.newest == 0 || !p.conn.agreesOnInputs() {
		return
	}
	for {
		moment, ok := p.playInput(q, q.typ.At(mem.Of(value)))
		if !ok || !yield(*value, moment) {
			break
		}
	}
	q.dropBacklog()
}

// agreesOnInputs reports whether the client's inputs are known to mean what the server's do. If only the texts of their
// enums differ, it asks the client to compare those.
func (c *connection) agreesOnInputs() bool {
	q := c.inputs
	switch own := wire.Describe(q.typ); {
	case own.Checksums == q.clientsType:
		return true
	case own.Checksums.Schema != q.clientsType.Schema:
		c.health.Fail(fmt.Errorf("the client's inputs are not declared as %v is; build both ends alike", q.typ.Go))
	case !q.isDescribed:
		q.isDescribed = true
		c.sender.Post(wire.DescriptionsParcel(wire.InputTypeParcel, 0, []*wire.Description{own}), channel.Urgent, channel.Reliable)
	}
	return c.mail != nil && c.mail.hasVerdict
}

// playInput decodes the next input into a value, and reports whether there is one that may be played.
func (p *Peer) playInput(q *inputQueue, into plan.Value) (moment float64, ok bool) {
	if p.visit == nil || p.conn.health.HasFailed() { // the loop's body may have had the peer leave
		return 0, false
	}
	in := q.next(p.visit.now())
	if in == nil {
		return 0, false
	}
	tick, reach := float64(p.visit.world.Tick()), float64(p.visit.world.Reach())
	moment = tick
	if in.visit == p.conn.moves {
		q.moment = max(q.moment, min(float64(in.sent.Moment)/wire.MomentsPerTick, tick))
		if reach > 0 {
			q.moment = max(q.moment, tick-reach)
		}
		moment = q.moment
	}
	into.SetZero()
	q.reader.Reset(in.sent.Data())
	q.reader.Budget.Reset(min(p.conn.options.MaxBytes, channel.MaxMessage))
	err := fault.Catch(func() { q.reader.Value(into) })
	if err != nil {
		p.conn.health.Fail(fmt.Errorf("in an input: %w", err))
	}
	return moment, err == nil
}
