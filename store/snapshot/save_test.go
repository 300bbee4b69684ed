package snapshot_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// holder is an entity with one field, saved under the same name whatever that holds.
type holder[V any] struct {
	store.Entity `entity:"name=Holder"`
	Value        V
}

func holding[V any](v V) *store.World {
	w := store.NewWorld()
	store.Spawn(w, holder[V]{}).Get(w).Value = v
	return w
}

func eachFormat(t *testing.T, test func(t *testing.T, save func(io.Writer, *store.World) error)) {
	for name, save := range formats {
		t.Run(name, func(t *testing.T) { test(t, save) })
	}
}

// reloaded saves a value as one type and loads it as another, in both formats, which must agree.
func reloaded[To, From any](t *testing.T, v From, options ...snapshot.Option) (To, error) {
	t.Helper()
	var values []To
	var errs []error
	for _, save := range []func(io.Writer, *store.World) error{snapshot.SaveJSON, snapshot.Save} {
		w := holding(*new(To))
		errs = append(errs, snapshot.Load(bytes.NewReader(saved(t, save, holding(v))), w, options...))
		values = append(values, store.Of[holder[To]](w).First().Value)
	}
	assert.Equal(t, values[0], values[1])
	assert.Equal(t, errs[0] == nil, errs[1] == nil, "%v", errs)
	return values[1], errs[1]
}

func becomes[From, To any](t *testing.T, from From, want To) {
	t.Helper()
	got, err := reloaded[To](t, from)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func refused[To, From any](t *testing.T, from From, parts ...string) {
	t.Helper()
	_, err := reloaded[To](t, from)
	kit.Fails(t, err, parts...)
}

func TestAnyValueComesBack(t *testing.T) {
	type values struct {
		I   int64
		U   []uint64
		F   map[float32]float64
		S   map[string][]byte
		Arr [2]struct {
			B bool
			C int8
		}
	}
	rapid.Check(t, func(r *rapid.T) {
		v := rapid.Make[values]().Draw(r, "v")
		v.S[string(rapid.SliceOf(rapid.Byte()).Draw(r, "key"))] = nil
		becomes(t, v, v)
	})
}

func TestTypesMayChangeBetweenSaves(t *testing.T) {
	type (
		old struct {
			A  int8
			B  float32
			HP uint8
			C  [2]uint16
		}
		current struct {
			Added  string
			Health int64 `entity:"was=Life,was=HP"`
			C      []float64
			B      float64
			a      int
		}
		forgotten struct {
			A int `entity:"nosave"`
		}
		counter struct{ N int }
	)
	becomes(t, old{-3, 0.5, 200, [2]uint16{1, 2}}, current{"", 200, []float64{1, 2}, 0.5, -3})
	becomes(t, struct{ A int }{1}, forgotten{})
	becomes(t, 3.0, 3)
	becomes(t, float64(1<<62), int64(1<<62))
	becomes(t, 1e18, int64(1e18))
	becomes(t, []int{1, 2}, [2]int{1, 2})
	becomes(t, map[int8]counter{-1: {2}}, map[int64]struct{ M, N uint }{-1: {0, 2}})
	becomes(t, 4, Level(4)) // a type that has gained marshalling
	becomes(t, store.ID(ids.New(3, 4)), store.RefTo[Player](store.ID(ids.New(3, 4))))

	refused[int8](t, 128, "Holder.Value", "128 does not fit", "int8")
	refused[uint](t, -1, "-1 does not fit")
	refused[int64](t, uint64(math.MaxUint64), "does not fit")
	refused[uint16](t, uint32(1<<16), "does not fit")
	refused[int](t, 2.5, "2.5 does not fit")
	refused[int](t, math.NaN(), "expected a number")
	refused[float32](t, 1e39, "does not fit")
	refused[float64](t, int64(1<<53+1), "does not fit")
	refused[float32](t, float64(1<<24+1), "does not fit")
	refused[[1]int](t, []int{1, 2}, "Migrate(func([2]int) [1]int)")
	refused[string](t, 1, "expected a string")
	refused[counter](t, struct{ N, Gone int }{}, "Holder.Value.Gone", "unknown field", "SkipUnknown")
}

func TestTypeRenamedAndFieldsMovedIntoAndOutOfSidecars(t *testing.T) {
	type (
		Knight struct {
			store.Entity
			Mount Mount
			Home  *Position `entity:"sidecar"`
		}
		Gear struct {
			Horse *Mount `entity:"sidecar,was=Mount"`
		}
		Rider struct {
			store.Actor `entity:"was=Knight"`
			Gear
			Home Position
		}
	)
	eachFormat(t, func(t *testing.T, save func(io.Writer, *store.World) error) {
		old, w := store.NewWorld(), store.NewWorld()
		a, b := store.Spawn(old, Knight{Mount: Mount{1}, Home: &Position{X: 2}}).ID(), store.Spawn(old, Knight{}).ID()
		riders := store.Of[Rider](w)
		require.NoError(t, snapshot.Load(bytes.NewReader(saved(t, save, old)), w))
		assert.Equal(t, []any{Mount{1}, Position{X: 2}, Position{}}, []any{*riders.Get(a).Horse, riders.Get(a).Home, riders.Get(b).Home})

		again := store.NewWorld()
		store.Of[Rider](again)
		require.NoError(t, snapshot.Load(bytes.NewReader(saved(t, save, w)), again))
		assert.Equal(t, dump(t, w), dump(t, again))
		assert.NoError(t, errors.Join(w.Check(), again.Check()))
	})
}

func TestSkipUnknownReportsEachOnceAndLeavesTheirIDsDead(t *testing.T) {
	eachFormat(t, func(t *testing.T, save func(io.Writer, *store.World) error) {
		old, w := goldenWorld(t), holding([]struct{ Kept int }{})
		ann := store.Of[Player](old).First().ID
		kept := kit.SpawnMany(old, 2, holder[[]struct{ Kept, Gone int }]{Value: []struct{ Kept, Gone int }{{1, 2}, {3, 4}}})
		require.NoError(t, old.SetParent(kept[0], ann))
		file := saved(t, save, old)
		store.Of[Oddments](w)
		kit.Fails(t, snapshot.Load(bytes.NewReader(file), w), "Gone")

		var reported []string
		require.NoError(t, snapshot.Load(bytes.NewReader(file), w, snapshot.SkipUnknown(func(path string) { reported = append(reported, path) })))
		assert.Equal(t, []string{"Holder.Value.Gone", "Player"}, reported)
		assert.Equal(t, 3, w.Len())
		assert.Zero(t, w.Parent(kept[0]))
		assert.NotContains(t, kit.SpawnMany(w, 10, Oddments{}), ann)
		assert.NoError(t, w.Check())

		kit.Fails(t, snapshot.Load(bytes.NewReader(saved(t, save, goldenWorld(t))), store.NewWorld()), "unknown type Oddments", "store.Of")
	})
}

type (
	stamped struct { // must not be saved by the marshalling that it inherits
		time.Time
		Note string
	}
	nest    []nest
	failing struct{ p *int }
)

func (failing) MarshalBinary() ([]byte, error) { return nil, io.ErrNoProgress }
func (*failing) UnmarshalBinary([]byte) error  { return nil }

func TestNothingIsDroppedSilently(t *testing.T) {
	becomes(t, stamped{time.Unix(5, 0).UTC(), "kept"}, stamped{time.Unix(5, 0).UTC(), "kept"})

	cycle := make(nest, 2)
	cycle[0], cycle[1] = cycle, cycle
	for want, w := range map[string]*store.World{
		"].Value holds a func(), which cannot be saved; keep a value or an ID in it, or tag the field `entity:\"nosave\"`": holding(func() {}),
		".Value holds a chan int":       holding([]chan int{}),
		".Value.p holds a *int":         holding(struct{ p *int }{}),
		".Value holds a interface {}":   holding(map[string]any{}),
		"contains itself":               holding(cycle),
		"marshalling a snapshot_test.f": holding(failing{new(1)}),
		"could be A or B": holding(struct {
			A int
			B int `entity:"was=A"`
		}{}),
	} {
		var file bytes.Buffer
		_, err := snapshot.Hash(w)
		for _, err := range []error{err, snapshot.Save(&file, w), snapshot.SaveJSON(&file, w), new(snapshot.State).Capture(w)} {
			kit.Fails(t, err, want)
		}
		assert.Zero(t, file.Len())
	}

	twins := holding(1)
	store.Of[holder[string]](twins)
	kit.Fails(t, snapshot.Save(io.Discard, twins), "the name Holder could mean", "name=")
}

func TestWhateverSavesLoads(t *testing.T) {
	deep := nest{}
	for range plan.MaxDepth - 1 {
		deep = nest{deep}
	}
	becomes(t, deep, deep)
	kit.Fails(t, snapshot.Save(io.Discard, holding(nest{deep})), "more than 1000 deep")
}

func TestEveryTimeKeepsItsInstantAndHash(t *testing.T) {
	eachFormat(t, func(t *testing.T, save func(io.Writer, *store.World) error) {
		now := time.Now()
		from, to := holding(now), holding(time.Time{})
		require.NoError(t, snapshot.Load(bytes.NewReader(saved(t, save, from)), to))
		assert.True(t, now.Equal(store.Of[holder[time.Time]](to).First().Value))
		assert.Equal(t, hash(t, from), hash(t, to))
	})
}

type Spark struct {
	store.Entity `entity:"nosave"`
	Draw         func()
	Mount        *Mount `entity:"sidecar"`
}

func TestNosaveIsZeroAfterLoadAndKeptByState(t *testing.T) {
	eachFormat(t, func(t *testing.T, save func(io.Writer, *store.World) error) {
		w, sprite := knowing(), new("image")
		spark := store.Spawn(w, Spark{Draw: func() {}, Mount: &Mount{}}).ID()
		hero := store.Spawn(w, Player{Sprite: sprite})
		require.NoError(t, w.SetParent(hero.ID(), spark))
		var state snapshot.State
		require.NoError(t, state.Capture(w))
		before := hash(t, w)

		require.NoError(t, snapshot.Load(bytes.NewReader(saved(t, save, w)), w))
		assert.Nil(t, hero.Get(w).Sprite)
		assert.False(t, w.Alive(spark))
		assert.Equal(t, before, hash(t, w))
		assert.NotEqual(t, spark, store.Spawn(w, Spark{}).ID())

		require.NoError(t, state.Restore(w))
		assert.Same(t, sprite, hero.Get(w).Sprite)
		assert.Equal(t, spark, w.Parent(hero.ID()))
		assert.NoError(t, w.Check())
	})
}

func TestSnapshotsOnlyReadAndDoNotTrustEntityMemory(t *testing.T) {
	w := goldenWorld(t)
	ann := store.Of[Player](w).First()
	w.Despawn(store.Spawn(w, Player{Mount: &Mount{}}).ID())
	before, want := w.Stats(), hash(t, w)
	id := ann.ID
	ann.ID, ann.Mount = store.ID{}, nil
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			assert.Equal(t, want, hash(t, w))
			assert.NoError(t, errors.Join(snapshot.SaveJSON(io.Discard, w), new(snapshot.State).Capture(w)))
		})
	}
	readers.Wait()
	assert.Equal(t, before, w.Stats())
	assert.Same(t, ann, w.Lookup(id))
}

func TestReplacingAWorldEndsLoopsAndRunsNoHooks(t *testing.T) {
	var state snapshot.State
	require.NoError(t, state.Capture(goldenWorld(t)))
	for op, replace := range map[string]func(*store.World) error{
		"Load":    func(w *store.World) error { return snapshot.Load(bytes.NewReader(golden(t, "v1.save")), w) },
		"Restore": state.Restore,
		"Apply":   func(w *store.World) error { return snapshot.Apply(bytes.NewReader(diff(t, nil, &state)), w) },
	} {
		w := store.NewWorld(store.Strict())
		store.Of[Oddments](w)
		kept := store.Spawn(w, named("old")).Get(w)
		remove := reflectq.OnRemove(w, func(store.ID, *store.Entity) { t.Error("a hook ran") })
		kit.Panics(t, func() { store.EachEntity[Player](w)(func(*Player) bool { return replace(w) == nil }) }, "after a Flush")
		assert.Zero(t, *kept, op)
		remove()
		reflectq.OnAdd(w, func(store.ID, *Player) { _ = replace(w) })
		kit.Panics(t, func() { store.Spawn(w, Player{}) }, op, "inside a hook")
	}
}

func TestStateSharesNothing(t *testing.T) {
	w := goldenWorld(t)
	var state snapshot.State
	kit.Fails(t, state.Restore(w), "call Capture first")
	require.NoError(t, state.Capture(w))
	want := dump(t, w)
	for range 2 {
		odd := store.Of[Oddments](w).First()
		odd.Text[0], odd.Names["b\xfe"][10], odd.Number.Bits()[0] = "changed", store.ID{}, 1
		for p := range store.EachEntity[Player](w) {
			if p.Mount.Speed++; p.bag != nil {
				p.bag[0].Parts[0].Label = "changed"
			}
		}
		require.Error(t, state.Capture(holding(failing{new(1)})))
		require.NoError(t, state.Restore(w))
		assert.Equal(t, want, dump(t, w))
	}
}

func TestWarmRollbackDoesNotAllocate(t *testing.T) {
	type unit struct {
		store.Actor
		Random rand.PCG
		Born   time.Time
		Mount  *Mount  `entity:"sidecar"`
		Sprite *string `entity:"nosave"`
	}
	w := store.NewWorld()
	units := kit.SpawnMany(w, 500, unit{Mount: &Mount{}})
	require.NoError(t, w.SetParent(units[1], units[0]))
	var state snapshot.State
	kit.NoAllocs(t, func() {
		captured := state.Capture(w)
		w.Despawn(units[0])
		store.Spawn(w, holder[int]{})
		if captured != nil || state.Restore(w) != nil {
			t.Error("failed")
		}
	})
	assert.Equal(t, 500, w.Len())
}

func TestStateDoesNotKeepTheWorldAlive(t *testing.T) {
	w := knowing()
	mount := weak.Make(store.Spawn(w, Player{Mount: &Mount{1}}).Get(w).Mount)
	state := captured(t, w)
	runtime.GC()
	assert.Nil(t, mount.Value())
	require.NoError(t, state.Restore(knowing()))
}
