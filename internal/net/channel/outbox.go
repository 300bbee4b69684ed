package channel

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/mem"
)

// An Outbox sends messages. A reliable one counts in its backlog until the other end says that it has been read, so an
// Inbox always has room for what comes. Unreliable ones have as much room again, until they are sent. The zero Outbox
// is empty.
type Outbox struct {
	backlog int
	read    uint64            // how many reliable messages the other end has read
	unread  mem.Queue[posted] // the rest of the reliable ones, oldest first
	arrived int               // so many at the front of unread are known to be acked

	unreliableBytes  int
	nextUnreliable   uint64   // its number
	unsentUnreliable []posted // some may have been sent by now
}

// A Reservation is the room for one message.
type Reservation struct {
	IsReliable bool
	bytes      int
	madeAt     uint64 // by the sender's clock
}

type posted struct {
	*Parcel
	Reservation
	tick uint64
}

// maxWait is within how many ticks an unreliable message must begin to go.
const maxWait = 8

// Reserve makes room for a message of up to a size. If there is none, it raises a fault for a reliable message, and
// reports false for any other.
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

// Post sends a message in the room that has been reserved. It belongs to a tick of the server's world.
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

// Expire frees the room of the unreliable messages that have been sent, and drops those that have waited too long. It is
// called in each tick, before any packet.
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

// Posted returns how many reliable messages there have been.
func (o *Outbox) Posted() uint64 { return o.read + uint64(o.unread.Len()) }

// HasUnread reports whether the outbox has yet to hear that some reliable message has been read.
func (o *Outbox) HasUnread() bool { return o.unread.Len() > 0 }

// TakeRead takes the other end's count of the reliable messages that it has read. A count that is out of date does no
// harm. A message stays in the backlog until it is acked too, since the sender holds its bytes until then.
func (o *Outbox) TakeRead(count uint64) {
	for ; o.read < count && o.unread.Len() > 0 && o.unread.First().HasArrived(); o.read++ {
		o.backlog -= o.unread.Pop().bytes
		o.arrived = max(0, o.arrived-1)
	}
}

// Horizon returns the tick of the first reliable message that may not have arrived, or the given one if all have.
func (o *Outbox) Horizon(otherwise uint64) uint64 {
	for ; o.arrived < o.unread.Len(); o.arrived++ {
		if m := o.unread.All()[o.arrived]; !m.HasArrived() {
			return min(m.tick, otherwise) // it may be later if it is of another world
		}
	}
	return otherwise
}

// ErrBacklog is replica.ErrBacklog.
var ErrBacklog = errors.New("1 MiB of messages is unacked or unread; send fewer, and read Messages at the other end")
