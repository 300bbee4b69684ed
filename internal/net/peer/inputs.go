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
	// maxCredit bounds the credit that a peer can save up. Each call of Inputs earns one credit, and playing an input
	// costs one.
	maxCredit = 16
	// A lasting backlog would be lasting lag. So if more than usualWait inputs are left after each of maxWaits calls of
	// Inputs in a row, all but the newest usualWait inputs are dropped.
	usualWait = 2
	maxWaits  = 16
	// longestGap is how many inputs may wait behind a missing input before they count as a backlog too.
	longestGap = 2 * maxCredit
)

// An inputQueue holds the inputs that a peer has yet to play, which means to yield to the game.
//
// Always played <= received <= newest. The ring holds every input that has arrived and whose number is above played.
type inputQueue struct {
	ring     [wire.MaxInputs]queuedInput
	played   uint64 // the inputs up to this number have been played or dropped
	received uint64 // the inputs up to this number are in the ring, or count as played
	newest   uint64
	dropped  uint64

	clientsType wire.Checksums
	isDescribed bool // the server's input type has been sent to the client, for comparison

	credit, waits int
	moment        float64     // the moment of the last yielded input that belongs to this visit
	ticket        wire.Ticket // the last yielded input, and how many times Confirm was called for it
	// playedBefore is the value that played had at the start of the tick notedAt, by the connection's clock.
	notedAt, playedBefore uint64

	value  any // an *I, to decode into
	typ    *plan.Type
	reader wire.ValueReader
}

type queuedInput struct {
	sent wire.Input
	// visit is the client's count of moves when it sent the input. It is foreign if the client made the input in some
	// earlier visit.
	visit uint64
}

const foreign = math.MaxUint64

// take adds the inputs of an ack. moves is the ack's Moves.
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

// dropUpTo drops the unplayed inputs up to and including number. From then on they count as played.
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

// noteTick updates playedBefore. Call it before anything that may change played.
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

// dropBacklog keeps an outage, or a client whose clock runs fast, from causing lasting lag. Inputs that wait behind a
// lost input are not a backlog: each call that finds nothing to play earns credit, with which the peer catches up when
// the lost input arrives. That exception ends once more than longestGap inputs are waiting.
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

// agreesOnInputs reports whether the client's input type is known to match the server's. If the schemas differ, it ends
// the connection. If only the texts of enums differ, it asks the client to compare them, and reports false until the
// client has agreed.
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

// playInput decodes the next input into the given value. It reports false if no input can be played now.
func (p *Peer) playInput(q *inputQueue, into plan.Value) (moment float64, ok bool) {
	if p.visit == nil || p.conn.health.HasFailed() { // the body of the game's loop may have made the peer leave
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
