package channel

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/mem"
)

// An Outbox sends messages. A reliable message counts towards the backlog until the other end reports that it has read
// the message, so the Inbox there always has room for it. Unreliable messages have a separate allowance of MaxBacklog
// bytes, and count towards it only until they are sent. The zero Outbox is empty.
type Outbox struct {
	backlog int
	read    uint64            // how many reliable messages the other end has read
	unread  mem.Queue[posted] // the other reliable messages, oldest first
	arrived int               // how many messages at the front of unread are known to be acked

	unreliableBytes  int
	nextUnreliable   uint64   // the number that the next unreliable message gets
	unsentUnreliable []posted // may include messages that have been sent since the last Expire
}

// A Reservation is the room that Reserve has set aside for one message.
type Reservation struct {
	IsReliable bool
	bytes      int
	madeAt     uint64 // the tick of the reservation, by the Sender's clock
}

type posted struct {
	*Parcel
	Reservation
	tick uint64
}

// maxWait is how many ticks an unreliable message may wait for its first piece to be sent. Then it is dropped.
const maxWait = 8

// Reserve sets aside room for a message of up to size bytes. If there is no room, it raises ErrBacklog for a reliable
// message, and reports false for an unreliable one. It raises a fault for any size above MaxMessage.
func (o *Outbox) Reserve(size int, isReliable bool, now uint64) (r Reservation, ok bool) {
	r = Reservation{isReliable, size + messageBytes, now}
	switch {
	case size > MaxMessage:
		fault.RaiseAs(fault.ErrTooLarge, "the message takes %d bytes, and the limit is %d; send it in parts", size, MaxMessage)
	case isReliable && o.backlog+r.bytes > MaxBacklog:
		fault.Check(ErrBacklog)
	case isReliable:
		o.backlog += r.bytes
	case o.unreliableBytes+r.bytes > MaxBacklog:
		return r, false
	default:
		o.unreliableBytes += r.bytes
	}
	return r, true
}

// Post queues a message, in the room that Reserve has set aside. tick is the tick of the server's world to which the
// message belongs.
func (o *Outbox) Post(s *Sender, data []byte, r Reservation, tick uint64) {
	if r.IsReliable {
		parcel := newMessageParcel(reliableParcel, o.Posted(), tick, data)
		o.unread.Push(posted{s.Post(parcel, Messages, Reliable), r, tick})
		return
	}
	parcel := newMessageParcel(unreliableParcel, o.nextUnreliable, tick, data)
	o.unsentUnreliable = append(o.unsentUnreliable, posted{s.Post(parcel, Casual, Once), r, tick})
	o.nextUnreliable++
}

// Expire frees the room of the unreliable messages that have been sent, and drops the unreliable messages that have
// waited longer than maxWait. Call it in each tick, before making any packet.
func (o *Outbox) Expire(s *Sender, now uint64) {
	o.unsentUnreliable = slices.DeleteFunc(o.unsentUnreliable, func(m posted) bool {
		if m.sent == 0 && now > m.madeAt+maxWait {
			s.End(m.Parcel)
		}
		if m.IsSent() {
			o.unreliableBytes -= m.bytes
		}
		return m.IsSent()
	})
}

func newMessageParcel(kind byte, number, tick uint64, data []byte) []byte {
	parcel := append(make([]byte, 0, len(data)+messageBytes), kind)
	parcel = binary.AppendUvarint(parcel, number)
	parcel = binary.AppendUvarint(parcel, tick)
	return append(parcel, data...)
}

// Posted returns how many reliable messages have been posted in all.
func (o *Outbox) Posted() uint64 { return o.read + uint64(o.unread.Len()) }

// HasUnread reports whether some reliable message is not yet known to have been read.
func (o *Outbox) HasUnread() bool { return o.unread.Len() > 0 }

// TakeRead frees the backlog of the first count reliable messages, which the other end reports that it has read. An
// out-of-date count does no harm. A message also stays in the backlog until it is acked, because the Sender holds its
// bytes until then.
func (o *Outbox) TakeRead(count uint64) {
	for ; o.read < count && o.unread.Len() > 0 && o.unread.First().HasArrived(); o.read++ {
		o.backlog -= o.unread.Pop().bytes
		o.arrived = max(0, o.arrived-1)
	}
}

// Horizon returns the tick of the first reliable message that may not have arrived. If all have arrived, it returns
// otherwise. The result is never greater than otherwise.
func (o *Outbox) Horizon(otherwise uint64) uint64 {
	for ; o.arrived < o.unread.Len(); o.arrived++ {
		if m := o.unread.All()[o.arrived]; !m.HasArrived() {
			return min(m.tick, otherwise) // m.tick can be the greater if the message was posted in another world
		}
	}
	return otherwise
}

// ErrBacklog is replica.ErrBacklog.
var ErrBacklog = errors.New("1 MiB of messages is unacked or unread; send fewer, and read Messages at the other end")
