package channel

import (
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/mem"
)

// A Message is one that has come.
type Message struct {
	Data []byte
	Tick uint64
	// These are for the user of the inbox to set.
	IsDecoded bool
	Value     any
}

// An Inbox puts messages in order. The zero Inbox is empty.
type Inbox struct {
	// Reliable has the reliable messages that are next, and Unreliable those that came after no later one. Only Pop
	// removes any.
	Reliable, Unreliable mem.Queue[Message]
	// Read is how many reliable ones have been popped.
	Read uint64

	early          map[uint64]Message // by number
	nextUnreliable uint64             // the number after that of the last unreliable one
	bytes          int
}

// Bytes returns what the messages that it holds count for.
func (in *Inbox) Bytes() int { return in.bytes }

// IsMessage reports whether a parcel is for an Inbox.
func IsMessage(parcel []byte) bool { return parcel[0] < FirstOwnParcel }

// Add takes such a parcel. It returns the message's data, or nil if that is dropped. It raises a fault if the other
// end has passed a limit.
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
	if len(m.Data) > MaxMessage || isFull && isReliable { // for which an Outbox keeps room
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

// Arrived returns how many reliable messages have come with none missing.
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

// Pop removes the first message of one of the two queues.
func (in *Inbox) Pop(queue *mem.Queue[Message]) Message {
	m := queue.Pop()
	in.bytes -= len(m.Data) + messageBytes
	if queue == &in.Reliable {
		in.Read++
	}
	return m
}
