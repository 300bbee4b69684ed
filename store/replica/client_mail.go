package replica

import (
	"iter"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
)

// outbound is all that a client sends besides its acks. It outlasts a peer that has never heard of it.
type outbound struct {
	post   postOffice
	sender channel.Sender
	acks   uint64 // how many there have been
	inputs inputLog
	expectations
}

// delivery is how far a client is with the messages that have come.
type delivery struct {
	released int      // how many of the reliable ones have their values
	awaited  []ids.ID // what the next names, and is not known to have arrived
	isParsed bool     // the next has been read for that
	departed departed
}

// Send has a copy of a message yielded by [Peer.Messages] once, in the order sent. Both ends name its type with
// [snapshot.Types]. It travels in the acks. Its IDs are those of the client's world, and one that this client did not
// bring is sent as zero.
//
// The error wraps [ErrBacklog] if there is no room, and [ErrTooLarge] for a message of over 64 KiB.
func (c *Client) Send(message any) error { return c.sendMessage("replica.Client.Send", message, true) }

// SendUnreliable is Send for a message that is sent once. It may be lost, but is never repeated, or yielded after a
// later one of its kind.
func (c *Client) SendUnreliable(message any) error {
	return c.sendMessage("replica.Client.SendUnreliable", message, false)
}

func (c *Client) sendMessage(op string, message any, isReliable bool) error {
	return fault.Attempt(op, func() {
		data := c.post.encode(c.post.copyOf(message), c.remoteOf)
		c.post.reserve(data)
		c.post.outbox.Post(&c.sender, data, len(data), 0, isReliable)
	})
}

// remoteOf translates an ID that is to be sent.
func (c *Client) remoteOf(local ids.ID) ids.ID {
	if m := c.byLocal[local]; m != nil {
		return m.remote()
	}
	return c.departed.remotes[local]
}

// formerLocalOf translates an ID in a message.
func (c *Client) formerLocalOf(remote ids.ID) ids.ID {
	if m := c.mirrors.get(remote.Index()); m != nil && m.remote() == remote {
		return m.local
	}
	return c.departed.locals[remote]
}

// Messages yields those that the peer has sent, and removes them: the reliable ones, and then the others. What a break
// leaves comes next time. An ID in one is that of the client's world, even if the entity has since died or left sight.
// It is zero for one that the client has never had.
func (c *Client) Messages() iter.Seq[any] {
	return func(yield func(any) bool) {
		for in := &c.post.inbox; ; {
			var m channel.Message
			switch {
			case c.released > 0:
				c.released--
				m = in.Pop(&in.Reliable)
			case in.Unreliable.Len() > 0 && in.Unreliable.First().IsDecoded:
				m = in.Pop(&in.Unreliable)
			default:
				return
			}
			if m.Value != nil && !yield(m.Value) {
				return
			}
		}
	}
}

// hasMail reports whether release may have something to do.
func (c *Client) hasMail() bool {
	return c.post.inbox.Reliable.Len() > c.released || c.post.inbox.Unreliable.Len() > 0
}

// release decodes the messages that have nothing more to wait for. The world must be up to date.
func (c *Client) release() {
	in := &c.post.inbox
	for ; c.released < in.Reliable.Len() && c.isReady(&in.Reliable.All()[c.released]); c.released++ {
		m := &in.Reliable.All()[c.released]
		m.Value = c.post.decode(m.Data, c.formerLocalOf)
		c.isParsed = false
	}
	unreliable := in.Unreliable.All()
	for i := len(unreliable) - 1; i >= 0 && !unreliable[i].IsDecoded; i-- {
		unreliable[i].Value = c.post.decode(unreliable[i].Data, c.formerLocalOf)
		unreliable[i].IsDecoded = true
	}
}

// isReady reports whether each entity that the next reliable message names has arrived as of its tick, or has gone.
func (c *Client) isReady(m *channel.Message) bool {
	if m.Tick <= c.complete {
		return true
	}
	if !c.isParsed {
		c.isParsed = true
		c.awaited = c.awaited[:0]
		c.post.decode(m.Data, func(id ids.ID) ids.ID {
			c.awaited = append(c.awaited, id)
			return id
		})
	}
	for ; len(c.awaited) > 0; c.awaited = c.awaited[:len(c.awaited)-1] {
		if slot := c.mirrors.get(c.awaited[len(c.awaited)-1].Index()); slot == nil || slot.tick < m.Tick {
			return false
		}
	}
	return true
}

// takeMailOf reads what a header says of messages, in both directions.
func (c *Client) takeMailOf(h *header) {
	if h.sections&hasAck != 0 {
		c.sender.Take(h.ack, c.acks)
		c.sender.Forget()
	}
	c.post.outbox.TakeRead(h.read)
	c.post.isAsked = c.post.isAsked || h.sections&hasUnread != 0
	horizon := h.horizon
	if waiting := c.post.inbox.Reliable.All()[c.released:]; len(waiting) > 0 {
		horizon = min(horizon, waiting[0].Tick)
	}
	c.departed.expire(horizon)
}
