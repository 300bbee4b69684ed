package replica_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

func TestWhatIsOffIsOutOfSightUnlessItIsOwned(t *testing.T) {
	g := newGame()
	bag, sword := g.spawn(Hero{}), g.spawn(Hero{Name: "sword"})
	must(g.w.SetParent(sword, bag))
	holder := g.spawn(Hero{Target: sword})
	owner, other := g.watch(), g.join()
	owner.peer.Own(sword)
	other.peer.See([]store.ID{bag, sword, holder})
	g.tick(owner, other)
	local, died := owner.client.Local(sword), false
	reflectq.OnRemove(other.w, func(id store.ID, _ *Hero) { died = died || other.client.Died(id) })

	g.w.Disable(bag)
	g.hero(sword).Name = "blade"
	g.tick(owner, other)
	require.Equal(t, []any{1, store.ID{}, false}, []any{other.w.Len(), other.hero(holder).Target, died})
	require.Equal(t, []any{2, "blade", false}, []any{owner.w.Len(), store.Get[Hero](owner.w, local).Name, owner.w.Enabled(local)})

	g.w.Enable(bag)
	g.tick(owner, other)
	require.Equal(t, []any{3, other.client.Local(sword)}, []any{other.w.Len(), other.hero(holder).Target})
	require.Equal(t, []any{3, true}, []any{owner.w.Len(), owner.w.Enabled(local)})
}

func (l *line) childrenOf(remote store.ID) (children []store.ID) {
	for child := range l.w.Children(l.client.Local(remote)) {
		children = append(children, l.client.Remote(child))
	}
	return children
}

func TestMovingOneChildSendsOnlyThat(t *testing.T) {
	g := newGame()
	parent, children := g.spawn(Hero{}), kit.SpawnMany(g.w, 5000, Hero{})
	for _, child := range children {
		must(g.w.SetParent(child, parent))
	}
	l := g.watch()
	g.tick(l)
	g.tick(l)
	const oneRecord = 80 // bytes, with the rest of its packet
	for _, to := range []int{0, 0, 5000, 2500, 1} {
		must(g.w.MoveChild(children[4000-to/2], to))
		require.Less(t, g.tick(l), oneRecord)
		require.Equal(t, slices.Collect(g.w.Children(parent)), l.childrenOf(parent))
	}

	bytes, random := 0, rand.New(rand.NewPCG(1, 1))
	const moves = 200
	for range moves { // to one place, where the room between ranks runs out
		must(g.w.MoveChild(children[random.IntN(len(children))], 100))
		bytes += g.tick(l)
	}
	require.Equal(t, slices.Collect(g.w.Children(parent)), l.childrenOf(parent))
	require.Less(t, bytes, moves*5*oneRecord)
}
