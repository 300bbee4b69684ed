package model

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

var minds = snapshot.Types(&Mind{})

func through(save func(io.Writer, *store.World) error) func(from, to *store.World) error {
	return func(from, to *store.World) error {
		var file bytes.Buffer
		return errors.Join(save(&file, from), snapshot.Load(&file, to, minds))
	}
}

// moves are the ways to carry a world over into another.
var moves = []func(from, to *store.World) error{
	through(snapshot.Save),
	through(snapshot.SaveJSON),
	func(from, to *store.World) error {
		var s snapshot.State
		return errors.Join(s.Capture(from), s.Restore(to))
	},
}

func (g *game) moveOn() {
	from, hooked := g.w, g.hooks != nil
	g.w, g.hooks = g.newWorld(), nil
	g.trackers = newTrackers(g.w)
	if hooked {
		g.toggleHooks()
	}
	require.NoError(g.t, g.move(from, g.w))
	require.Equal(g.t, g.hash(from), g.hash(g.w))
}

func (g *game) hash(w *store.World) uint64 {
	hash, err := snapshot.Hash(w)
	require.NoError(g.t, err)
	return hash
}

// A checkpoint is a moment to go back to.
type checkpoint struct {
	state
	source *store.World
	hash   uint64
	world  snapshot.State
	file   bytes.Buffer
}

// snapshot may come at any time, in loops and hooks too; only going back must wait.
func (g *game) snapshot() {
	switch choice := g.choose(7); {
	case choice > 4:
		g.serve()
	case choice < 2:
		g.replicate()
	case choice == 2 || g.saved == nil || g.depth > 0:
		g.takeCheckpoint()
	case choice == 3:
		g.goBack(g.saved.world.Restore(g.w), g.saved.source == g.w)
	default:
		g.goBack(snapshot.Load(bytes.NewReader(g.saved.file.Bytes()), g.w, minds), false)
	}
}

func (g *game) takeCheckpoint() {
	if g.saved == nil {
		g.saved = new(checkpoint)
	}
	g.saved.state, g.saved.hash = g.copy(), g.hash(g.w)
	g.saved.file.Reset()
	save := []func(io.Writer, *store.World) error{snapshot.Save, snapshot.SaveJSON}[g.choose(2)]
	require.NoError(g.t, errors.Join(g.saved.world.Capture(g.w), save(&g.saved.file, g.w)))
	g.saved.source = g.w
	captured, err := g.saved.world.Hash()
	require.NoError(g.t, err)
	require.Equal(g.t, g.saved.hash, captured)
}

func (s *state) copy() state { return state{maps.Clone(s.live), slices.Clone(s.issued), s.clock} }

// goBack follows a return to the checkpoint. Unless that kept the same entities, each is a new one.
func (g *game) goBack(err error, same bool) {
	require.NoError(g.t, err)
	g.state = g.saved.copy()
	for id, r := range g.live {
		if !same {
			g.lives++
			r.life = g.lives
			g.live[id] = r
		}
	}
	clear(g.held)
	require.Equal(g.t, g.saved.hash, g.hash(g.w))
	g.verify()
}

// A follower keeps up with the game through diffs.
type follower struct {
	world      *store.World
	sent, next *snapshot.State
}

func (g *game) replicate() {
	r := &g.follower
	if r.world == nil {
		*r = follower{g.newWorld(), new(snapshot.State), new(snapshot.State)}
	}
	var diff bytes.Buffer
	require.NoError(g.t, errors.Join(r.next.Capture(g.w), snapshot.Diff(&diff, r.sent, r.next), snapshot.Apply(&diff, r.world, minds)))
	require.Equal(g.t, g.hash(g.w), g.hash(r.world))
	require.NoError(g.t, r.world.Check())
	if g.saved != nil {
		then := g.newWorld()
		require.NoError(g.t, g.saved.world.Restore(then))
		found := slices.Collect(snapshot.Compare(then, g.w))
		require.Equal(g.t, g.saved.hash == g.hash(g.w), found == nil)
		require.False(g.t, found != nil && found[0].Path == "hash", "a difference has no name")
	}
	r.sent, r.next = r.next, r.sent
}
