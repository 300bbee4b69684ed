package channel

import (
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/mem"
)

// A Message is a received message.
type Message struct {
	Data []byte
	Tick uint64
	// IsDecoded and Value are for the user of the inbox to set. The inbox itself ignores them.
	IsDecoded bool
	Value     any
}

// An Inbox puts received messages in order. The zero Inbox is empty.
type Inbox struct {
	// Reliable holds the reliable messages that can be read, in order and without gaps. Unreliable holds the unreliable
	// messages, except any that arrived after a newer one. Remove messages only with Pop.
	Reliable, Unreliable mem.Queue[Message]
	// Read is how many reliable messages have been popped.
	Read uint64

	early          map[uint64]Message // reliable messages that wait for an earlier one, by number
	nextUnreliable uint64             // the number of the last accepted unreliable message, plus 1
	bytes          int
}

// Bytes returns how much the messages in the inbox count towards MaxBacklog.
func (in *Inbox) Bytes() int { return in.bytes }

// IsMessage reports whether a parcel holds a message, and so belongs in an Inbox.
func IsMessage(parcel []byte) bool { return parcel[0] < FirstOwnParcel }

// Add takes a parcel for which IsMessage is true, and returns the message's data. It returns nil if it drops the
// message: a duplicate, or an unreliable message that is out of date or finds no room. It raises a fault if the other
// end has exceeded MaxMessage or MaxBacklog.
func (in *Inbox) Add(parcel []byte) []byte {
	r := codec.NewReader(parcel[1:])
	number := Counter(r)
	m := Message{Tick: Counter(r), Data: r.Rest()}
	cost := len(m.Data) + messageBytes
	isReliable := parcel[0] == reliableParcel
	_, isEarly := in.early[number]
	if isReliable && (number < in.Arrived() || isEarly) || !isReliable && number < in.nextUnreliable {
		return nil
	}
	for in.bytes+cost > MaxBacklog && in.Unreliable.Len() > 0 {
		in.Pop(&in.Unreliable)
	}
	isFull := in.bytes+cost > MaxBacklog
	if len(m.Data) > MaxMessage || isFull && isReliable { // an honest Outbox leaves room for every reliable message
		fault.RaiseAs(fault.ErrTooLarge, "the other end has sent more messages, or a larger one, than it may")
	}
	if isFull {
		return nil
	}
	in.bytes += cost
	if isReliable {
		in.addReliable(number, m)
	} else {
		in.nextUnreliable = number + 1
		in.Unreliable.Push(m)
	}
	return m.Data
}

// Arrived returns how many reliable messages have arrived, counting up to the first gap.
func (in *Inbox) Arrived() uint64 { return in.Read + uint64(in.Reliable.Len()) }

func (in *Inbox) addReliable(number uint64, m Message) {
	if number > in.Arrived() {
		if in.early == nil {
			in.early = map[uint64]Message{}
		}
		in.early[number] = m
		return
	}
	for isThere := true; isThere; m, isThere = in.early[in.Arrived()] {
		delete(in.early, in.Arrived())
		in.Reliable.Push(m)
	}
}

// Pop removes and returns the first message of queue, which must be &in.Reliable or &in.Unreliable.
func (in *Inbox) Pop(queue *mem.Queue[Message]) Message {
	m := queue.Pop()
	in.bytes -= len(m.Data) + messageBytes
	if queue == &in.Reliable {
		in.Read++
	}
	return m
}
