package replica_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

// meet has a client of another build join a server that holds a value, and plays for two round trips. The client sees
// the value only if it is told to.
func meet[There, Here any](sees bool, v There, options ...snapshot.Option) (_ *game, _ *There, l *line, err error) {
	g, value, _ := serving(v)
	l = g.join(options...)
	store.Of[holder[Here]](l.w)
	if sees {
		l.peer.SeeAll()
	}
	return g, value, l, playUntilError(g, l, 2)
}

func playUntilError(g *game, l *line, ticks int) error {
	for range ticks {
		must(g.server.Update())
		for packet := l.next(); len(packet) > 0; packet = l.next() {
			if err := l.client.Receive(packet); err != nil {
				return err
			}
		}
		l.acknowledge()
	}
	return nil
}

func mismatches[There, Here any](t *testing.T, options []snapshot.Option, parts ...string) {
	t.Helper()
	for _, sees := range []bool{false, true} {
		g, _, l, err := meet[There, Here](sees, *new(There), options...)
		assert.ErrorIs(t, err, replica.ErrMismatch)
		kit.Fails(t, err, parts...)
		assert.ErrorIs(t, playUntilError(g, l, 1), replica.ErrMismatch, "and it stays so")
		assert.Zero(t, l.w.Len())
	}
}

func TestBuildsThatDifferFindOutOnJoining(t *testing.T) {
	type (
		one     struct{ A int }
		two     struct{ A, B int }
		swapped struct{ B, A int }
		second  struct {
			_ struct{} `entity:"v=2"`
			A int
		}
		secret struct {
			A int `entity:"private"`
		}
	)
	mismatches[one, two](t, nil, "Holder.Value.B", "SkipUnknown")
	mismatches[[]two, []one](t, nil, "Holder.Value.B", "SkipUnknown")
	mismatches[two, swapped](t, nil, "Holder.Value.B", "another place")
	for _, options := range [][]snapshot.Option{nil, {snapshot.SkipUnknown(nil)}} {
		mismatches[int32, int16](t, options, "Holder.Value is a int16 here")
		mismatches[map[int]one, map[int]string](t, options, "Holder.Value is a string here")
		mismatches[one, second](t, options, "Holder.Value is at version 2 here, and at 1 there")
		mismatches[one, secret](t, options, "Holder.Value.A", "private at one end")
	}
}

func TestWithSkipUnknownFieldsMatchByName(t *testing.T) {
	type (
		oldItem struct {
			Name  string
			Extra map[string][]complex64
			Brain any `entity:"own"`
			When  time.Time
			Worth float32 `entity:"step=0.5"`
		}
		newItem struct {
			Worth float32
			Title string `entity:"was=Name"`
			Shine int
		}
		old struct {
			Speed float64 `entity:"step=0.5"`
			Gone  struct{ X, Y float32 }
			Notes []string
			Items []oldItem
			Rank  int
		}
		current struct {
			Rank  int
			Items []newItem
			Pace  float64 `entity:"was=Speed"`
			Added string
		}
	)
	var skipped []string
	item := oldItem{"axe", map[string][]complex64{"a": {1i}}, Wander{}, time.Unix(5, 0), 2.4}
	g, value, l, err := meet[old, current](true, old{Speed: 1.6, Notes: []string{"x"}, Items: []oldItem{item, {}}, Rank: 3},
		snapshot.SkipUnknown(func(path string) { skipped = append(skipped, strings.TrimPrefix(path, "Holder.Value.")) }),
		snapshot.Default(current{Added: "default"}), snapshot.Default(newItem{Shine: 9}))
	require.NoError(t, err)
	want := current{Rank: 3, Items: []newItem{{2.5, "axe", 9}, {Shine: 9}}, Pace: 1.5, Added: "default"}
	assert.Equal(t, want, received[current](l))
	assert.ElementsMatch(t, []string{"Gone", "Notes", "Items.Extra", "Items.Brain", "Items.When"}, skipped)
	assert.Equal(t, g.server.Tick(), l.client.Complete())

	value.Gone.Y, value.Notes, value.Rank, want.Rank = 1, nil, 4, 4
	g.tick(l)
	assert.Equal(t, want, received[current](l))
}

func TestATypeThatTheClientLacks(t *testing.T) {
	type Stranger struct{ Mood int }
	g, value, _ := serving([3000]byte{})
	small := store.Spawn(g.w, Walker{}).Get(g.w)
	id := g.spawn(Hero{Name: "x", Brain: Stranger{}})
	err := playUntilError(g, g.watch(), 1)
	assert.ErrorIs(t, err, replica.ErrMismatch)
	l := g.join()
	l.peer.See([]store.ID{small.ID})
	kit.Fails(t, playUntilError(g, l, 1), "unknown type Walker", "store.Of")
	l = g.join()
	l.peer.See([]store.ID{id})
	kit.Fails(t, playUntilError(g, l, 1), "Hero.Brain: unknown concrete type Stranger; add it to snapshot.Types")

	var skipped []string
	l = g.watch(snapshot.SkipUnknown(func(path string) { skipped = append(skipped, path) }))
	for range 4 {
		g.tick(l)
		assert.Equal(t, []any{1, g.hero(id).Name, nil}, []any{l.w.Len(), l.hero(id).Name, l.hero(id).Brain})
		assert.Equal(t, g.server.Tick(), l.client.Complete())
		small.Health++
		value[7]++
		g.hero(id).Name += "x"
	}
	assert.ElementsMatch(t, []string{"Holder", "Walker", "Hero.Brain.Stranger"}, skipped)
}

func TestAConcreteTypeOfAnotherBuild(t *testing.T) {
	type later struct {
		_       struct{} `entity:"name=Wander"`
		Pace    int
		Heading float64
	}
	g := newGame()
	id := g.spawn(Hero{Brain: Wander{Heading: 2}})
	join := func(options ...snapshot.Option) *line {
		l := g.watch()
		l.client = replica.NewClient(l.w, append(options, snapshot.Types(later{}))...)
		return l
	}
	kit.Fails(t, playUntilError(g, join(), 2), "Wander.Pace")
	l := join(snapshot.SkipUnknown(nil))
	require.NoError(t, playUntilError(g, l, 3))
	assert.Equal(t, later{Heading: 2}, l.hero(id).Brain)
}

func TestColumnsAndTheClientsOwnFieldsAreNoDifference(t *testing.T) {
	type drawn struct {
		store.Entity `entity:"name=Holder"`
		Image        *int               `entity:"nosave"`
		Value        *fragment.Position `entity:"column"`
	}
	g, _, _ := serving(fragment.Position{X: 1})
	l := g.watch()
	all := store.Of[drawn](l.w)
	assert.Less(t, g.tick(l), 70)
	assert.Equal(t, fragment.Position{X: 1}, *all.First().Value)
	assert.LessOrEqual(t, g.tick(l), 24, "nothing has to be described")
}

func TestAnOptionThatWouldBeIgnoredPanics(t *testing.T) {
	kit.Panics(t, func() { replica.NewClient(newWorld(), snapshot.Migrate(strconv.Itoa)) }, "NewClient", "snapshot.Migrate")
	kit.Panics(t, func() { replica.NewClient(newWorld(), snapshot.Private(true)) }, "snapshot.Private")
	kit.Panics(t, func() { replica.NewServer(newWorld(), snapshot.SkipUnknown(nil)) }, "NewServer", "snapshot.SkipUnknown")
}
