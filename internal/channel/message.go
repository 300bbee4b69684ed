package channel

import (
	"encoding/binary"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/mem"
)

const (
	// MaxMessage is the most bytes in one.
	MaxMessage = 64 << 10
	// MaxBacklog bounds the messages that have been sent, but not read.
	MaxBacklog = 1 << 20
	// MaxMessageParcel is the most bytes in the parcel of one.
	MaxMessageParcel = MaxMessage + messageBytes
	// messageBytes is what each counts for besides its data.
	messageBytes = 32
)

// The kinds of parcel that hold a message, which are its first byte. A user of the channel has the others.
const (
	reliableParcel = iota
	unreliableParcel
	// FirstOwnParcel is the first of those.
	FirstOwnParcel
)

// An Outbox sends messages. A reliable one counts in its backlog until the other end says that it has been read, so an
// Inbox always has room for what comes. The zero Outbox is empty.
type Outbox struct {
	backlog int
	read    uint64              // how many of the reliable ones have been
	unread  mem.Queue[outgoing] // the others
	arrived int                 // at least so many of those have
	passed  uint64              // how many unreliable ones there have been
	passing mem.Queue[outgoing] // those that may not be sent yet
}

type outgoing struct {
	*Parcel
	reserved int
	tick     uint64
}

// Reserve makes room for a message of up to a size, and reports whether there is any.
func (o *Outbox) Reserve(size int) bool {
	for o.passing.Len() > 0 && o.passing.First().IsSent() {
		o.backlog -= o.passing.Pop().reserved + messageBytes
	}
	if o.backlog+size+messageBytes > MaxBacklog {
		return false
	}
	o.backlog += size + messageBytes
	return true
}

// Post sends a message for which so many bytes have been reserved. It belongs to a tick.
func (o *Outbox) Post(s *Sender, data []byte, reserved int, tick uint64, isReliable bool) {
	kind, number, care, queue := byte(unreliableParcel), o.passed, Once, &o.passing
	if isReliable {
		kind, number, care, queue = reliableParcel, o.read+uint64(o.unread.Len()), Reliable, &o.unread
	} else {
		o.passed++
	}
	parcel := append(make([]byte, 0, len(data)+messageBytes), kind)
	parcel = binary.AppendUvarint(parcel, number)
	parcel = binary.AppendUvarint(parcel, tick)
	queue.Push(outgoing{s.Post(append(parcel, data...), Messages, care), reserved, tick})
}

// HasUnread reports whether the outbox has yet to hear that some reliable message has been read.
func (o *Outbox) HasUnread() bool { return o.unread.Len() > 0 }

// TakeRead takes the other end's count of the reliable messages that it has read. A count that is out of date does no
// harm. A message stays in the backlog until it is acked too, since the sender holds its bytes until then.
func (o *Outbox) TakeRead(count uint64) {
	for ; o.read < count && o.unread.Len() > 0 && o.unread.First().HasArrived(); o.read++ {
		o.backlog -= o.unread.Pop().reserved + messageBytes
		o.arrived = max(0, o.arrived-1)
	}
}

// Horizon returns the tick of the first reliable message that may not have arrived, or the given one if all have.
func (o *Outbox) Horizon(otherwise uint64) uint64 {
	for ; o.arrived < o.unread.Len(); o.arrived++ {
		if m := o.unread.All()[o.arrived]; !m.HasArrived() {
			return m.tick
		}
	}
	return otherwise
}

// A Message is one that has come.
type Message struct {
	Data []byte
	Tick uint64
	// These are for the user of the inbox to set.
	IsOpen bool
	Value  any
}

// An Inbox puts messages in order. The zero Inbox is empty.
type Inbox struct {
	// Reliable has those that are next, and Unreliable those that came after no later one. Only Pop removes any.
	Reliable, Unreliable mem.Queue[Message]
	// Read is how many reliable ones have been popped.
	Read uint64

	early  map[uint64]Message // by number
	passed uint64             // the number after that of the last unreliable one
	bytes  int
}

// Bytes returns what the messages that it holds count for.
func (in *Inbox) Bytes() int { return in.bytes }

// IsMessage reports whether a parcel is for an Inbox.
func IsMessage(parcel []byte) bool { return parcel[0] < FirstOwnParcel }

// Add takes such a parcel. It returns the message's data, or nil if that is dropped. It reports false if the other end
// has passed a limit.
func (in *Inbox) Add(parcel []byte) (data []byte, ok bool) {
	r := codec.NewReader(parcel[1:])
	number := Counter(r)
	m := Message{Tick: Counter(r), Data: r.Rest()}
	cost := len(m.Data) + messageBytes
	isReliable := parcel[0] == reliableParcel
	_, isEarly := in.early[number]
	if isReliable && (number < in.next() || isEarly) || !isReliable && number < in.passed {
		return nil, true
	}
	for in.bytes+cost > MaxBacklog && in.Unreliable.Len() > 0 {
		in.Pop(&in.Unreliable)
	}
	if len(m.Data) > MaxMessage || in.bytes+cost > MaxBacklog {
		return nil, !isReliable && len(m.Data) <= MaxMessage
	}
	in.bytes += cost
	if isReliable {
		in.addReliable(number, m)
	} else {
		in.passed = number + 1
		in.Unreliable.Push(m)
	}
	return m.Data, true
}

func (in *Inbox) next() uint64 { return in.Read + uint64(in.Reliable.Len()) }

func (in *Inbox) addReliable(number uint64, m Message) {
	if number > in.next() {
		if in.early == nil {
			in.early = map[uint64]Message{}
		}
		in.early[number] = m
		return
	}
	for isThere := true; isThere; m, isThere = in.early[in.next()] {
		delete(in.early, in.next())
		in.Reliable.Push(m)
	}
}

// Pop removes the first message of one of the two queues.
func (in *Inbox) Pop(queue *mem.Queue[Message]) Message {
	m := queue.Pop()
	in.bytes -= len(m.Data) + messageBytes
	if queue == &in.Reliable {
		in.Read++
	}
	return m
}
