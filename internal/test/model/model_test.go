package model

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/store"
)

func TestMain(m *testing.M) {
	// A fixed seed keeps CI reproducible; -rapid.seed=0 picks a random one.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestWorldAgreesWithPlainMaps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { check(t, rapid.SliceOfN(rapid.Byte(), 400, 1500).Draw(t, "script")) })
}

func TestAWorldThatWasResetAgreesWithANewOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		earlier, script := rapid.SliceOfN(rapid.Byte(), 50, 600).Draw(t, "earlier"), rapid.SliceOfN(rapid.Byte(), 200, 800).Draw(t, "script")
		s := setup{family: rapid.SampledFrom([]family{inline, inColumns}).Draw(t, "family")}
		fresh := play(t, script, s)

		g := newGame(t, earlier, s)
		g.run()
		if g.hooks != nil {
			g.toggleHooks()
		}
		g.w.Reset()
		if rapid.Bool().Draw(t, "flush") {
			g.w.Flush()
		}
		s.world = g.w
		require.Equal(t, slotsOf(fresh.trace), slotsOf(play(t, script, s).trace))
	})
}

func slotsOf(list []store.ID) (slots []uint32) {
	for _, id := range list {
		slots = append(slots, ids.ID(id).Index())
	}
	return slots
}

func FuzzWorldAgreesWithPlainMaps(f *testing.F) {
	random := rand.NewChaCha8([32]byte{})
	for range 8 {
		script := make([]byte, 600)
		_, _ = random.Read(script)
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script []byte) { check(t, script[:min(len(script), 2000)]) })
}

// check runs a script in each kind of world. All must visit the same entities in the same order, and end on the same hash.
func check(t require.TestingT, script []byte) {
	plain := play(t, script, setup{family: inline})
	require.Equal(t, plain, play(t, script, setup{family: inline, strict: true}), "a Strict world went another way")
	way, strict := len(script)%len(moves), len(script)%2 == 0
	require.Equal(t, plain, play(t, script, setup{family: inColumns, strict: !strict}), "a world with columns went another way")
	for _, f := range []family{inline, inColumns} {
		require.Equal(t, plain, play(t, script, setup{family: f, strict: strict, move: moves[way]}), "a world resumed in way %d went another way", way)
	}
}

type setup struct {
	family family
	strict bool
	world  *store.World                      // to play in, rather than a new one
	move   func(from, to *store.World) error // if set, the game goes on in a new world after each Flush
}

// A game is one run of a script.
type game struct {
	setup
	t      require.TestingT
	script []byte
	w      *store.World
	state

	lives int                 // how many entities there have been, in any history
	held  map[store.ID]*Value // pointers taken since the last Flush
	loops []*loop             // those running, outermost first
	depth int                 // of loops and callbacks

	hooks     *hooks              // nil while there are none
	quiet     bool                // they are to do nothing
	expected  *record             // of the spawn in progress
	unmourned map[store.ID]record // despawned, but their hook has not run

	trackers *trackers
	saved    *checkpoint
	follower
	remote *remote

	trace []store.ID // everything issued or visited
}

func play(t require.TestingT, script []byte, s setup) outcome { return newGame(t, script, s).run() }

func newGame(t require.TestingT, script []byte, s setup) *game {
	g := &game{setup: s, t: t, script: script, state: newState(), held: map[store.ID]*Value{}, unmourned: map[store.ID]record{}}
	g.w = cmp.Or(s.world, g.newWorld())
	g.trackers = newTrackers(g.w)
	return g
}

func (g *game) run() outcome {
	for len(g.script) > 0 {
		g.act()
	}
	g.verify()
	return outcome{g.trace, g.hash(g.w)}
}

type outcome struct {
	trace []store.ID
	hash  uint64
}

func (g *game) newWorld() *store.World {
	w := store.NewWorld()
	if g.strict {
		w = store.NewWorld(store.Strict())
	}
	g.family.introduce(w)
	return w
}

// choose returns a number below n. A script that has run out chooses 0.
func (g *game) choose(n int) int {
	if len(g.script) == 0 {
		return 0
	}
	// rapid favours small bytes, so the position stirs them.
	choice := (int(g.script[0]) + len(g.script)*37) % n
	g.script = g.script[1:]
	return choice
}

// someID returns an ID that was issued, preferring recent ones, or the zero ID.
func (g *game) someID() store.ID {
	recent := g.issued[max(0, len(g.issued)-60):]
	return recent[g.choose(len(recent))]
}

// must is require.True without its cost on the way that is nearly always taken.
func (g *game) must(ok bool, what string, id store.ID) {
	if !ok {
		require.Failf(g.t, what, "entity %v", id)
	}
}
