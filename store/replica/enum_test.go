package replica_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

// One enum, in several builds of a game.
type (
	class      uint8
	longer     uint8
	translated uint8
	shifted    uint8
)

func classNamed(n uint8, names ...string) string {
	if int(n) < len(names) {
		return names[n]
	}
	return fmt.Sprintf("Class(%d)", n)
}

func (c class) String() string      { return classNamed(uint8(c), "Warrior", "Mage") }
func (c longer) String() string     { return classNamed(uint8(c), "Warrior", "Mage", "Thief") }
func (c translated) String() string { return classNamed(uint8(c), "Krieger", "Magier") }
func (c shifted) String() string    { return classNamed(uint8(c), "Thief", "Warrior", "Mage") }

type (
	pickOf[C any] struct {
		_     struct{} `entity:"name=Pick"`
		Picks []C
	}
	numberedPick[C any] struct {
		_     struct{} `entity:"name=Pick"`
		Picks []C      `entity:"bynumber"`
	}
)

// exchange sends a value in one way between builds whose types for it differ. It returns how many arrived.
func exchange[S, C any](way string, atServer S, atClient C, options ...snapshot.Option) (arrived int, err error) {
	w, view := store.NewWorld(), store.NewWorld()
	var serverOptions []snapshot.Option
	switch way {
	case "down", "up":
		serverOptions, options = append(serverOptions, snapshot.Types(atServer)), append(options, snapshot.Types(atClient))
	case "interface":
		options = append(options, snapshot.Types(atClient))
		store.Of[ownHolder](view)
		store.Spawn(w, ownHolder{Value: atServer})
	case "field":
		store.Of[holder[C]](view)
		store.Spawn(w, holder[S]{Value: atServer})
	}
	server, client, packet := replica.NewServer(w, serverOptions...), replica.NewClient(view, options...), make([]byte, 1200)
	peer := server.Join()
	peer.SeeAll()
	switch way {
	case "down":
		must(peer.Send(atServer))
	case "up":
		must(client.Send(atClient))
	case "input":
		replica.SendInput(client, atClient)
	}
	for tick := 0; tick < 6 && err == nil; tick++ {
		must(server.Update())
		for n := peer.Next(packet); n > 0 && err == nil; n = peer.Next(packet) {
			err = client.Receive(packet[:n])
		}
		err = cmp.Or(err, peer.Ack(client.AppendAck(nil)))
		arrived += len(slices.Collect(client.Messages())) + len(slices.Collect(peer.Messages())) + len(kit.Keys(replica.Inputs[S](peer)))
	}
	return arrived + view.Len(), err
}

type ownHolder struct {
	store.Entity
	Value any `entity:"own"`
}

func TestAnEnumWhoseConstantsHaveMovedIsAMismatch(t *testing.T) {
	mage := pickOf[class]{Picks: []class{1}}
	for _, way := range []string{"field", "interface", "down", "up", "input"} {
		for _, options := range [][]snapshot.Option{nil, {snapshot.SkipUnknown(nil)}} {
			arrived, err := exchange(way, mage, pickOf[shifted]{Picks: []shifted{2}}, options...)
			assert.ErrorIs(t, err, replica.ErrMismatch, way)
			assert.Zero(t, arrived, way)

			arrives := func(arrived int, err error) {
				t.Helper()
				assert.NoError(t, err, way)
				assert.Equal(t, 1, arrived, way)
			}
			arrives(exchange(way, mage, pickOf[longer]{}, options...))
			arrives(exchange(way, mage, pickOf[translated]{}, options...))
			arrives(exchange(way, mage, pickOf[uint8]{}, options...))
			arrives(exchange(way, mage, numberedPick[shifted]{}, options...))
			arrives(exchange(way, numberedPick[class]{}, pickOf[shifted]{}, options...))
		}
	}
}

func TestOnlyHashesOfAnEnumsTextsTravel(t *testing.T) {
	w, view := store.NewWorld(), store.NewWorld()
	store.Spawn(w, holder[class]{})
	store.Of[holder[longer]](view)
	server := replica.NewServer(w)
	l := connect(server, view)
	l.peer.SeeAll()
	for range 4 {
		must(server.Update())
		for packet := l.next(); len(packet) > 0; packet = l.next() {
			assert.NotContains(t, string(packet), "Warrior")
			must(l.client.Receive(packet))
		}
		l.acknowledge()
	}
	assert.Equal(t, 1, view.Len())
}
