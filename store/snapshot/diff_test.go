package snapshot_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

type (
	Inventory struct{ Secrets []string }
	Hero      struct {
		store.Actor
		Inventory *Inventory `entity:"sidecar"`
		Look      struct {
			Frame int
			Cache string `entity:"nosync"`
		}
	}
	Enemy struct {
		store.Actor
		Inventory *Inventory `entity:"sidecar,nosync"`
		Plan      string     `entity:"nosync"`
	}
	Trap struct {
		store.Actor `entity:"nosync"`
	}
)

func captured(t testing.TB, w *store.World) *snapshot.State {
	state := new(snapshot.State)
	require.NoError(t, state.Capture(w))
	return state
}

func diff(t testing.TB, from, to *snapshot.State) []byte {
	var data bytes.Buffer
	require.NoError(t, snapshot.Diff(&data, from, to))
	return data.Bytes()
}

// A link is a server and a replica of it.
type link struct {
	t               *testing.T
	server, replica *store.World
	sent            *snapshot.State
}

func newLink(t *testing.T) *link {
	l := &link{t: t, server: store.NewWorld(), replica: store.NewWorld(store.Strict())}
	store.Of[Hero](l.replica)
	store.Of[Enemy](l.replica)
	return l
}

func (l *link) next() []byte {
	l.server.Flush()
	from := l.sent
	l.sent = captured(l.t, l.server)
	return diff(l.t, from, l.sent)
}

func (l *link) sync() []byte {
	data := l.next()
	require.NoError(l.t, snapshot.Apply(bytes.NewReader(data), l.replica))
	require.NoError(l.t, l.replica.Check())
	return data
}

func TestNosyncNeverLeavesTheServer(t *testing.T) {
	l := newLink(t)
	trap := store.Spawn(l.server, Trap{store.Actor{Name: "hidden trap"}}).ID()
	enemy := store.Spawn(l.server, Enemy{Inventory: &Inventory{[]string{"hidden loot"}}, Plan: "hidden plan"})
	hero := store.Spawn(l.server, Hero{Inventory: &Inventory{[]string{"sword"}}})
	require.NoError(t, l.server.SetParent(trap, hero.ID()))
	assert.NotContains(t, string(l.sync()), "hidden")
	assert.Equal(t, []string{"sword"}, hero.Get(l.replica).Inventory.Secrets)
	assert.Nil(t, enemy.Get(l.replica).Inventory)
	assert.False(t, l.replica.Alive(trap))

	// What the replica keeps in such fields is its own.
	hero.Get(l.replica).Look.Cache = "local"
	sidecar.Attach(l.replica, enemy.ID(), Inventory{[]string{"guess"}})
	hero.Get(l.server).Look.Frame, enemy.Get(l.server).Plan = 3, "hidden too"
	sidecar.Detach[Inventory](l.server, hero.ID())
	assert.NotContains(t, string(l.sync()), "hidden")
	assert.Equal(t, "{3 local}", fmt.Sprint(hero.Get(l.replica).Look))
	assert.Nil(t, hero.Get(l.replica).Inventory)
	assert.Equal(t, []string{"guess"}, enemy.Get(l.replica).Inventory.Secrets)
}

func TestSizeOfADiffFollowsWhatChanged(t *testing.T) {
	l := newLink(t)
	heroes := kit.SpawnMany(l.server, 20_000, Hero{Inventory: &Inventory{[]string{strings.Repeat("long", 50)}}})
	for _, child := range heroes[1:] {
		require.NoError(t, l.server.SetParent(child, heroes[0]))
	}
	l.sync()
	for name, change := range map[string]func(){
		"nothing":  func() {},
		"a field":  func() { store.Get[Hero](l.server, heroes[500]).Position.X++ },
		"despawn":  func() { l.server.Despawn(heroes[7]) },
		"spawn":    func() { store.Spawn(l.server, Hero{}) },
		"detach":   func() { sidecar.Detach[Inventory](l.server, heroes[9]) },
		"reparent": func() { require.NoError(t, l.server.SetParent(heroes[11], heroes[12])) },
	} {
		change()
		assert.Less(t, len(l.sync()), 150, name)
		assert.Equal(t, hash(t, l.server), hash(t, l.replica), name)
	}
}

func TestDiffAgainstAnotherStateIsRefusedAndAFullOneRecovers(t *testing.T) {
	for name, drift := range map[string]func(*link){
		"a lost diff":   func(l *link) { store.Spawn(l.server, Enemy{}); l.next() },
		"a local write": func(l *link) { store.Of[Hero](l.replica).First().Position.X++ },
		"a local spawn": func(l *link) { store.Spawn(l.replica, Trap{}) },
	} {
		l := newLink(t)
		store.Spawn(l.server, Hero{})
		l.sync()
		drift(l)
		before := hash(t, l.replica)
		assert.ErrorIs(t, snapshot.Apply(bytes.NewReader(l.next()), l.replica), snapshot.ErrOutOfStep, name)
		assert.Equal(t, before, hash(t, l.replica))
		l.sent = nil
		l.sync()
		assert.Equal(t, hash(t, l.server), hash(t, l.replica), name)
	}
}

func TestDiffsFollowEachOtherOnAStream(t *testing.T) {
	l := newLink(t)
	var stream bytes.Buffer
	for range 3 {
		store.Spawn(l.server, Hero{})
		stream.Write(l.next())
	}
	for n := range 3 {
		require.NoError(t, snapshot.Apply(&stream, l.replica))
		assert.Equal(t, n+1, l.replica.Len())
	}
	assert.ErrorIs(t, snapshot.Apply(&stream, l.replica), io.EOF)
	assert.ErrorIs(t, snapshot.Apply(bytes.NewReader(l.next()[:20]), l.replica), io.ErrUnexpectedEOF)
	kit.Fails(t, snapshot.Diff(&stream, l.sent, nil), "call Capture first")
}
