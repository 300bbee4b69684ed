package channel

import (
	"encoding/binary"
	"errors"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/mem"
)

// An Outbox sends messages. A reliable one counts in its backlog until the other end says that it has been read, so an
// Inbox always has room for what comes. The zero Outbox is empty.
type Outbox struct {
	backlog int
	read    uint64              // how many reliable messages the other end has read
	unread  mem.Queue[outgoing] // the rest of the reliable ones, oldest first
	arrived int                 // so many at the front of unread are known to be acked

	nextUnreliable   uint64              // its number
	unsentUnreliable mem.Queue[outgoing] // some at the front may have been sent by now
}

type outgoing struct {
	*Parcel
	reserved int
	tick     uint64
}

// Reserve makes room for a message of up to a size, or raises a fault.
func (o *Outbox) Reserve(size int) {
	if size > MaxMessage {
		fault.RaiseAs(fault.ErrTooLarge, "the message takes %d bytes, and the limit is %d; send it in parts", size, MaxMessage)
	}
	for o.unsentUnreliable.Len() > 0 && o.unsentUnreliable.First().IsSent() {
		o.backlog -= o.unsentUnreliable.Pop().reserved + messageBytes
	}
	if o.backlog+size+messageBytes > MaxBacklog {
		fault.Check(ErrBacklog)
	}
	o.backlog += size + messageBytes
}

// Post sends a message for which so many bytes have been reserved. It belongs to a tick.
func (o *Outbox) Post(s *Sender, data []byte, reserved int, tick uint64, isReliable bool) {
	if isReliable {
		parcel := newMessageParcel(reliableParcel, o.Posted(), tick, data)
		o.unread.Push(outgoing{s.Post(parcel, Messages, Reliable), reserved, tick})
		return
	}
	parcel := newMessageParcel(unreliableParcel, o.nextUnreliable, tick, data)
	o.unsentUnreliable.Push(outgoing{s.Post(parcel, Messages, Once), reserved, tick})
	o.nextUnreliable++
}

func newMessageParcel(kind byte, number, tick uint64, data []byte) []byte {
	parcel := append(make([]byte, 0, len(data)+messageBytes), kind)
	parcel = binary.AppendUvarint(parcel, number)
	parcel = binary.AppendUvarint(parcel, tick)
	return append(parcel, data...)
}

// Posted returns how many reliable messages there have been.
func (o *Outbox) Posted() uint64 { return o.read + uint64(o.unread.Len()) }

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

// ErrBacklog is replica.ErrBacklog.
var ErrBacklog = errors.New("1 MiB of messages is unacked or unread; send fewer, and read Messages at the other end")
