package replica_test

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store/replica"
)

// forgedAck returns an ack of a seat's connection, with some sections and a good checksum.
func (s *seat) forgedAck(sections byte, body ...byte) []byte {
	ack := s.client.AppendAck(nil)[:6]
	ack[1] = sections
	return channel.Seal(append(ack, body...), 0)
}

func TestAFalseCountOfReadMessagesFreesNoBacklog(t *testing.T) {
	m := newMatch(1)
	s := m.join(0, 0)
	m.idle(2)
	const hasRead, noPackets = 32, 0
	ack := s.forgedAck(hasRead, append(binary.AppendUvarint(nil, 1<<20), noPackets, 0)...)
	var err error
	for sent := 0; err == nil; sent++ {
		require.Less(t, sent, 30)
		err = s.peer.Send(Note{Text: strings.Repeat("x", 50_000)})
		must(m.server.Update())
		s.peer.Next(s.packet)
		must(s.peer.Ack(ack))
	}
	assert.ErrorIs(t, err, replica.ErrBacklog)
}

func TestAMalformedMessageEndsTheConnection(t *testing.T) {
	m := newMatch(1)
	s := m.join(0, 0)
	m.idle(2)
	const hasPieces = 4
	err := s.peer.Ack(s.forgedAck(hasPieces, unhex("00 00  01 01  01 06 00 06  00 00 00 00 01 78")...))
	kit.Fails(t, err, "label of a type is too short")
	assert.ErrorIs(t, err, replica.ErrMismatch)
	assert.NotErrorIs(t, err, replica.ErrDamaged)
	assert.Empty(t, slices.Collect(s.peer.Messages()))
}

func TestAnAckMayHaveAnySize(t *testing.T) {
	g := newGame()
	l := g.watch()
	l.client.SetAckSize(math.MaxInt)
	g.spawn(Hero{})
	must(g.server.Update())
	l.deliver()
	const prefix = "framing"
	ack := l.client.AppendAck([]byte(prefix))
	l.client.SetAckSize(0)
	assert.Equal(t, l.client.AppendAck([]byte(prefix)), ack)
}

func TestAMalformedPacketThatHasEndedTheSessionIsNotMerelyDamaged(t *testing.T) {
	g := newGame()
	g.spawn(Hero{Name: "a"})
	l := g.watch()
	l.client.Reset()
	must(g.server.Update())
	l.deliver()
	packet := unsealed(g.watch().next())
	err := l.client.Receive(channel.Seal(packet[:len(packet)-1], 0))
	assert.ErrorIs(t, err, replica.ErrMismatch)
	assert.NotErrorIs(t, err, replica.ErrDamaged)
}

func TestAPointerToAMessageIsRefusedAsThat(t *testing.T) {
	kit.Fails(t, newMatch(1).join(0, 0).peer.Send(&Note{}), "pass the struct itself")
}
