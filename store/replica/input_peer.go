package replica

import (
	"fmt"
	"iter"
	"reflect"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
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

// An inputQueue has the inputs that a peer has yet to play.
type inputQueue struct {
	ring     [maxInputs]input
	played   uint64 // or dropped
	received uint64 // it has all up to this one, or has played them
	newest   uint64
	checksum uint32 // of their type

	credit, waits int
	moment        float64 // of the last that was yielded
	// playedBefore is what played was when the Update of calledAt ran.
	calledAt, playedBefore uint64

	typ    *plan.Type
	value  any // an *I, to decode into
	reader valueReader
	confirmations
}

// readInputs reads the inputs of an ack, into a queue unless that is nil.
func readInputs(r *codec.Reader, into *inputQueue) {
	head := channel.Counter(r)
	first := head >> 1
	if first == 0 {
		r.Damaged("inputs count from 1")
	}
	if head&1 != 0 {
		if checksum := r.Uint32(); into != nil && into.typ == nil {
			into.checksum = checksum
		}
	}
	if into != nil {
		into.dropUpTo(first-1, into.received)
	}
	var moment uint64
	for place := r.Below(maxInputs + 1); place > 0; place = r.Below(maxInputs + 1) {
		moment += uint64(r.Int())
		data := r.Take(r.Below(maxInput + 1))
		if into != nil {
			into.add(first+uint64(place)-1, moment, data)
		}
	}
}

// dropUpTo counts the inputs up to a number as played. It does nothing unless that number is above past.
func (q *inputQueue) dropUpTo(number, past uint64) {
	if number > past {
		q.played = max(q.played, number)
		q.newest = max(q.newest, number)
		q.advance()
	}
}

func (q *inputQueue) add(number, moment uint64, data []byte) {
	if number <= q.received {
		return
	}
	q.newest = max(q.newest, number)
	q.played = max(q.played, max(q.newest, maxInputs)-maxInputs)
	if number > q.played {
		in := &q.ring[number%maxInputs]
		in.number = number
		in.moment = moment
		in.size = uint8(copy(in.data[:], data))
	}
	q.advance()
}

func (q *inputQueue) advance() {
	q.received = max(q.received, q.played)
	for q.ring[(q.received+1)%maxInputs].number == q.received+1 {
		q.received++
	}
}

// ahead returns the inputs that have come behind a missing one, as a header has them.
func (q *inputQueue) ahead() (mask uint32) {
	const lastBit = 31
	for bit := range min(q.newest-q.received, lastBit) {
		if n := q.received + 1 + bit; q.ring[n%maxInputs].number == n {
			mask |= 1 << bit
		}
	}
	if q.newest-q.received > lastBit {
		mask |= 1 << lastBit
	}
	return mask
}

// noteTick comes before anything that may change played.
func (q *inputQueue) noteTick(tick uint64) {
	if q.calledAt != tick {
		q.calledAt = tick
		q.playedBefore = q.played
	}
}

// playedAt returns how many had been played when the last Update ran, which began a tick.
func (q *inputQueue) playedAt(tick uint64) uint64 {
	if q == nil {
		return 0
	}
	q.noteTick(tick)
	return q.playedBefore
}

// Inputs yields those that the client has given [SendInput], once each and in order. Call it once in each step of the
// simulation. Each call earns the peer one input, and it may save up 16. So a late burst catches up, and a flood buys
// no speed. If more than 2 are ready but left after each of 16 calls in a row, all but the newest 2 are dropped. So
// they are if more than 32 wait for that long behind one that is missing.
//
// With each comes the moment that its client was showing, for [History.At]. That is never later than the server's tick,
// or earlier than that of the input before. An ID in an input is as in a message.
//
// If the client's inputs are of another type, none is yielded, and the next Ack returns [ErrMismatch]. Inputs panics if
// I cannot be sent, or is another type than in the call before.
func Inputs[I any](p *Peer) iter.Seq2[I, float64] {
	return func(yield func(I, float64) bool) {
		q, value := beginInputs[I](p)
		if q == nil {
			return
		}
		for p.nextInput(q, mem.Of(value)) {
			if !yield(*value, q.moment) {
				break
			}
		}
		q.dropBacklog()
	}
}

// beginInputs earns the peer an input. It returns nil if there can be none.
func beginInputs[I any](p *Peer) (*inputQueue, *I) {
	const op = "replica.Inputs"
	if p.server == nil {
		return nil, nil
	}
	if p.inputs == nil {
		p.inputs = new(inputQueue)
	}
	q := p.inputs
	if q.value == nil {
		q.value = new(I)
		q.reader.useTypes(newRemoteTypes(nil, p.server.options))
		q.reader.TranslateID = p.ifKnown
		q.reader.Budget = new(plan.Budget)
		inputType[I](op)
	}
	value, isSame := q.value.(*I)
	if !isSame {
		world.Panicf("%s[%v]: this connection's inputs are of another type; use one struct for all", op, reflect.TypeFor[I]())
	}
	q.noteTick(p.server.tick)
	q.credit = min(q.credit+1, maxCredit)
	if q.typ == nil && q.newest > 0 {
		q.typ = inputType[I](op)
		if describe(q.typ).checksum != q.checksum && p.failure == nil {
			p.failure = fault.Classed(ErrMismatch, fmt.Errorf("the client's inputs are not declared as %v is; build both ends alike", q.typ.Go))
		}
	}
	return q, value
}

// nextInput plays the next input into a value, and reports whether there is one that may be played.
func (p *Peer) nextInput(q *inputQueue, into mem.Addr) bool {
	if q.credit == 0 || q.played == q.received || p.failure != nil || p.server == nil || q.typ == nil {
		return false
	}
	q.noteTick(p.server.tick)
	q.credit--
	q.played++
	q.yielded = ticket{input: q.played}
	in, v := &q.ring[q.played%maxInputs], q.typ.At(into)
	q.moment = max(q.moment, min(float64(in.moment)/momentsPerTick, float64(p.server.tick)))
	v.SetZero()
	q.reader.Reset(in.data[:in.size])
	q.reader.Budget.Reset(min(p.server.options.MaxBytes, channel.MaxMessage))
	if err := fault.Catch(func() { q.reader.Value(v) }); err != nil {
		p.failure = classify(fmt.Errorf("in an input: %w", err), ErrMismatch)
	}
	return p.failure == nil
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
		q.dropUpTo(q.newest-usualWait, q.played)
	}
}
