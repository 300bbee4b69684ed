package channel_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/channel"
)

// A line carries what it is given in any order, any number of times.
type line [][]byte

// take returns a packet, or nil. It may be left on the line, to come again.
func (l *line) take(t *rapid.T) []byte {
	if len(*l) == 0 {
		return nil
	}
	i := rapid.IntRange(0, len(*l)-1).Draw(t, "packet")
	packet := (*l)[i]
	if rapid.IntRange(0, 9).Draw(t, "repeats") > 0 {
		*l = slices.Delete(*l, i, i+1)
	}
	return packet
}

// ends is the two ends of one direction, and what has gone in and come out.
type ends struct {
	tick     uint64
	sender   channel.Sender
	outbox   channel.Outbox
	receiver channel.Receiver
	inbox    channel.Inbox

	sent, read map[bool][]string // by whether they are reliable
}

func (e *ends) post(size int, isReliable bool) {
	data := fmt.Appendf(nil, "%06d%s", len(e.sent[isReliable]), strings.Repeat("x", size))
	if room, ok := e.outbox.Reserve(len(data), isReliable, e.tick); ok {
		e.outbox.Post(&e.sender, data, room, e.tick)
		e.sent[isReliable] = append(e.sent[isReliable], string(data))
	}
}

func (e *ends) packet(room int) []byte {
	b := binary.AppendUvarint(nil, e.sender.Begin(e.tick))
	b = binary.AppendUvarint(b, e.sender.Floor())
	return e.sender.AppendPieces(b, room)
}

func (e *ends) receive(packet []byte) {
	r := codec.NewReader(packet)
	number, floor := r.Uint(), r.Uint()
	if e.receiver.Has(number) {
		return
	}
	e.receiver.Needs(r.Rest())
	e.receiver.Take(number, number)
	for _, parcel := range e.receiver.Assemble(nil, floor, r.Rest()) {
		e.inbox.Add(parcel)
	}
	for isReliable, queue := range map[bool]*mem.Queue[channel.Message]{true: &e.inbox.Reliable, false: &e.inbox.Unreliable} {
		for queue.Len() > 0 {
			e.read[isReliable] = append(e.read[isReliable], string(e.inbox.Pop(queue).Data))
		}
	}
}

func (e *ends) ack() []byte { return e.receiver.Append(binary.AppendUvarint(nil, e.inbox.Read), 32) }

func (e *ends) takeAck(data []byte) {
	var ack channel.Ack
	r := codec.NewReader(data)
	read := r.Uint()
	ack.Read(r)
	e.sender.Check(&ack)
	e.sender.Take(&ack, e.tick)
	e.outbox.TakeRead(read)
}

func TestMessagesArriveAsPromisedOverAnyLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := &ends{tick: 1, sent: map[bool][]string{}, read: map[bool][]string{}}
		var down, up line
		t.Repeat(map[string]func(*rapid.T){
			"post": func(t *rapid.T) { e.post(rapid.IntRange(0, 3000).Draw(t, "size"), rapid.Bool().Draw(t, "reliable")) },
			"send": func(t *rapid.T) {
				for range rapid.IntRange(1, 40).Draw(t, "packets") {
					down = append(down, e.packet(rapid.IntRange(0, 1200).Draw(t, "room")))
				}
			},
			"ack":  func(*rapid.T) { up = append(up, e.ack()) },
			"lose": func(t *rapid.T) { down.take(t) },
			"receive": func(t *rapid.T) {
				for range min(len(down), rapid.IntRange(1, 40).Draw(t, "packets")) {
					e.receive(down.take(t))
				}
			},
			"take an ack": func(t *rapid.T) {
				if ack := up.take(t); ack != nil {
					e.takeAck(ack)
				}
			},
			"wait": func(t *rapid.T) {
				e.tick += rapid.Uint64Range(1, 150).Draw(t, "ticks")
				e.sender.Expire(e.tick)
				e.sender.Forget()
				e.outbox.Expire(&e.sender, e.tick)
			},
		})
		for range 1000 {
			e.tick++
			e.receive(e.packet(1200))
			e.takeAck(e.ack())
		}
		require.Equal(t, e.sent[true], e.read[true], "each reliable message comes once, in order")
		require.Subset(t, append(e.sent[false], ""), e.read[false])
		require.IsIncreasing(t, append([]string{""}, e.read[false]...))
		require.False(t, e.sender.HasOpen() || e.outbox.HasUnread())
		require.LessOrEqual(t, e.receiver.Bytes(), int64(16), "no part of a parcel is left over")
	})
}

func TestAnAckNeverClaimsWhatHasNotComeAndLeavesOutOnlyTheOldest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var receiver channel.Receiver
		taken := rapid.SliceOfDistinct(rapid.Uint64Range(1, 300), rapid.ID).Draw(t, "taken")
		for _, number := range taken {
			receiver.Take(number, 1)
		}
		room := rapid.IntRange(32, 200).Draw(t, "room")
		data := receiver.Append(nil, room)
		require.LessOrEqual(t, len(data), room)
		var ack channel.Ack
		ack.Read(codec.NewReader(data))
		require.Equal(t, len(taken) > 0, len(ack.Taken) > 0)
		for number := uint64(1); number <= 300 && len(taken) > 0; number++ {
			require.Equal(t, slices.Contains(taken, number) && number >= ack.Taken[0].First, ack.Taken.Has(number, number))
		}
	})
}
