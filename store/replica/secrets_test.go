package replica_test

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

func TestATeamsFieldGoesToOwnersAndToThoseItIsRevealedTo(t *testing.T) {
	g := newGame()
	id, hidden := g.spawn(Hero{Orders: "hold", Stash: []string{"gem"}, Brain: Wander{1, "dream", "plot"}}), g.spawn(Hero{})
	l := g.join()
	l.peer.See([]store.ID{id})
	has := func() []any {
		g.tick(l)
		return []any{l.hero(id).Orders, len(l.hero(id).Stash), l.hero(id).Brain}
	}
	assert.Equal(t, []any{"", 0, Wander{Heading: 1}}, has())
	l.peer.Reveal("team", []store.ID{id, hidden})
	assert.Equal(t, []any{"hold", 0, Wander{Heading: 1}}, has())
	assert.Nil(t, l.hero(hidden), "that gives no sight")
	l.peer.Reveal("guild", []store.ID{id})
	g.hero(id).Orders = "charge"
	assert.Equal(t, []any{"charge", 0, Wander{1, "", "plot"}}, has())
	l.peer.Reveal("team", nil)
	assert.Equal(t, []any{"", 0, Wander{1, "", "plot"}}, has())
	assert.Empty(t, slices.Collect(l.client.Owned()))
	l.peer.Own(id)
	assert.Equal(t, []any{"charge", 1, Wander{1, "dream", "plot"}}, has())
	assert.Equal(t, []store.ID{l.hero(id).ID}, slices.Collect(l.client.Owned()))
	kit.Panics(t, func() { l.peer.Reveal("", nil) }, "audience is empty")
}

func TestATypeMayHave15Audiences(t *testing.T) {
	for n, want := range map[int]string{15: "", 16: "more than 15 audiences"} {
		var fields []reflect.StructField
		for i := range n {
			tag := reflect.StructTag(fmt.Sprintf(`entity:"private=a%d"`, i))
			fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: reflect.TypeFor[int](), Tag: tag})
		}
		g := newGame()
		g.spawn(Hero{})
		store.Spawn(g.w, holder[struct {
			Held any `entity:"own"`
		}]{}).Get(g.w).Value.Held = reflect.Zero(reflect.StructOf(fields)).Interface()
		if err := g.server.Update(); want == "" {
			assert.NoError(t, err)
		} else {
			kit.Fails(t, err, want)
		}
	}
}

func TestATypeThatEmbedsOneThatIsNotSentIsNotSent(t *testing.T) {
	type Pit struct{ Trap }
	g := newGame()
	store.Spawn(g.w, Pit{})
	l := g.watch()
	g.tick(l)
	assert.Zero(t, l.w.Len())
}

// Two servers that differ only in what a peer may not see send it the same bytes, over the same bad line.
func TestPacketsDoNotDependOnWhatIsHidden(t *testing.T) {
	for seed := range uint64(20) {
		assert.Equal(t, playWithSecrets(seed, 1), playWithSecrets(seed, 2), "seed %d", seed)
	}
}

func playWithSecrets(seed, secret uint64) (packets []string) {
	open, hidden := rand.New(rand.NewPCG(seed, 0)), rand.New(rand.NewPCG(seed, secret))
	g := newGame()
	visible, spies := kit.SpawnMany(g.w, 12, Hero{}), kit.SpawnMany(g.w, 8, Hero{})
	chest := store.Spawn(g.w, Chest{}).ID()
	spies = append(spies, store.Spawn(g.w, Trap{}).ID())
	for _, id := range visible {
		g.hero(id).Friends, g.hero(id).Threat = make([]store.Ref[Hero], 50), map[store.ID]int{}
		g.hero(id).Brain = Wander{}
		sidecar.Attach(g.w, id, Mount{})
	}
	l := g.join()
	l.packet = l.packet[:200+open.IntN(400)]
	l.peer.Own(visible[0])
	for range 150 {
		h := g.hero(visible[open.IntN(len(visible))])
		h.Position.X++
		h.Friends[open.IntN(25)] = store.RefTo[Hero](visible[open.IntN(len(visible))])
		h.Mount.Speed = open.IntN(2)
		store.Get[Chest](g.w, chest).Tiles[open.IntN(1500)]++
		for range hidden.IntN(6) {
			keepSecret(g, hidden, g.hero(visible[1+hidden.IntN(len(visible)-1)]), spies)
			store.Get[Chest](g.w, chest).Lock += "x"
		}
		must(g.server.Update())
		l.peer.See(append(slices.Clone(visible[open.IntN(3):]), chest, spies[len(spies)-1]))
		for range 1 + open.IntN(3) {
			if packet := l.next(); len(packet) > 0 {
				packets = append(packets, hex.EncodeToString(packet[:2])+hex.EncodeToString(packet[6:len(packet)-4])) // without the peer
				if open.IntN(5) > 0 {
					must(l.client.Receive(packet))
				}
			}
		}
		if open.IntN(3) == 0 {
			l.acknowledge()
		}
	}
	return packets
}

func keepSecret(g *game, random *rand.Rand, h *Hero, spies []store.ID) {
	spy, word := spies[random.IntN(len(spies))], strings.Repeat("x", random.IntN(90))
	switch random.IntN(9) {
	case 0:
		h.Stash, h.Orders = append(h.Stash, word), word
	case 1:
		h.Target = spy
	case 2:
		h.Threat[spy]++
	case 3:
		h.Friends[25+random.IntN(25)] = store.RefTo[Hero](spy)
	case 4:
		h.Mount.Papers, h.Brain = word, Wander{Dream: word, Plot: word}
	case 5:
		sidecar.Attach(g.w, h.ID, Wallet{len(word)})
	case 6:
		must(g.w.SetParent(h.ID, spy))
	case 7:
		g.spawn(Hero{Target: h.ID})
	default:
		h.Sprite++
	}
}
