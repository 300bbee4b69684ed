package snapshot_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

type (
	saddle  struct{ Bags []string }
	riding  struct{ Pace float32 }
	resting struct{ Until time.Time }

	Rider struct {
		store.Entity
		Place   *Position `entity:"column"`
		Saddle  *saddle   `entity:"sidecar"`
		Purse   map[string][]int
		Odds    map[float64]int
		Foe     store.Ref[Rider]
		Plan    any `entity:"own"`
		Dice    rand.PCG
		Scratch int `entity:"nosave"`
	}
	Horse struct{ store.Entity }
)

// riders returns a world with the riders 0v1, 1v1 and 2v1, in which 3v2 and then 4v2 are issued next.
func riders() (*store.World, []*Rider) {
	w := store.NewWorld()
	all := kit.SpawnMany(w, 5, Rider{Saddle: &saddle{}, Plan: riding{1}})
	w.Despawn(all[4])
	w.Despawn(all[3])
	w.Flush()
	list := slices.Collect(store.EachEntity[Rider](w))
	for _, r := range list {
		r.Saddle.Bags, r.Purse, r.Odds = []string{"oats", "rope"}, map[string][]int{"gold": {1, 2}}, map[float64]int{math.NaN(): 1}
	}
	return w, list
}

func worldOf(entity any) *store.World {
	w := store.NewWorld()
	w.SpawnAny(entity)
	return w
}

func differences(a, b *store.World) (lines []string) {
	for d := range snapshot.Compare(a, b) {
		lines = append(lines, d.String())
	}
	return lines
}

func TestCompareNamesEachDifference(t *testing.T) {
	type change func(w *store.World, r []*Rider)
	for name, test := range map[string]struct {
		change change
		want   []string
	}{
		"nothing": {func(*store.World, []*Rider) {}, nil},
		"nosave":  {func(_ *store.World, r []*Rider) { r[0].Scratch = 1 }, nil},
		"leaves": {func(_ *store.World, r []*Rider) {
			r[1].Place.X, r[1].Place.Y, r[2].Foe = 0.1, math.Copysign(0, -1), store.RefOf(r[0])
		},
			[]string{"1v1 Rider.Place.X: 0 against 0.1", "1v1 Rider.Place.Y: 0 against -0", "2v1 Rider.Foe: 0v0 against 0v1"}},
		"elements": {func(_ *store.World, r []*Rider) { r[0].Saddle.Bags = []string{"oats", "map", "tent"} },
			[]string{`0v1 Rider.Saddle.Bags[1]: "rope" against "map"`, `0v1 Rider.Saddle.Bags[2]: none against "tent"`}},
		"nil slice": {func(_ *store.World, r []*Rider) { r[0].Saddle.Bags = nil }, []string{"0v1 Rider.Saddle.Bags: 2 elements against nil"}},
		"entries": {func(_ *store.World, r []*Rider) {
			r[0].Purse["gold"][1], r[0].Purse["tin"], r[0].Odds[math.NaN()] = 5, []int{}, 2
		},
			[]string{`0v1 Rider.Purse["tin"]: none against empty`, `0v1 Rider.Purse["gold"][1]: 2 against 5`, "0v1 Rider.Odds[NaN]: none against 2"}},
		"own": {func(_ *store.World, r []*Rider) { r[0].Plan, r[1].Plan = riding{2}, &resting{time.Unix(0, 0).UTC()} },
			[]string{"0v1 Rider.Plan.Pace: 1 against 2", "1v1 Rider.Plan: riding({Pace: 1}) against *resting(&{Until: 1970-01-01T00:00:00Z})"}},
		"sidecar": {func(w *store.World, r []*Rider) { sidecar.Detach[saddle](w, r[2].ID) }, []string{"2v1 Rider.Saddle: &{Bags: 2 elements} against nil"}},
		"pool order": {func(w *store.World, r []*Rider) {
			kept := *r[0].Saddle
			sidecar.Detach[saddle](w, r[0].ID)
			w.Flush()
			sidecar.Attach(w, r[0].ID, kept)
		}, []string{"order of the saddle pool: [0v1 1v1 2v1] against [2v1 1v1 0v1]"}},
		"row order": {func(w *store.World, r []*Rider) {
			store.Become(w, r[0].ID, *r[0])
			store.Become(w, r[1].ID, *r[1])
			store.Become(w, r[2].ID, *r[2])
			store.Become(w, r[0].ID, *store.Get[Rider](w, r[0].ID))
		}, []string{"order of Rider: [0v1 1v1 2v1] against [1v1 2v1 0v1]", "order of the saddle pool: [0v1 1v1 2v1] against [1v1 2v1 0v1]"}},
		"type":      {func(w *store.World, r []*Rider) { store.Become(w, r[2].ID, Horse{}) }, []string{"2v1 Rider: Rider against Horse"}},
		"spawn":     {func(w *store.World, _ []*Rider) { store.Spawn(w, Horse{}) }, []string{"3v2 Horse: none against alive", "next IDs: [3v2 4v2] against [4v2]"}},
		"next IDs":  {func(w *store.World, _ []*Rider) { w.Despawn(store.Spawn(w, Horse{}).ID()) }, []string{"next IDs: [3v2 4v2] against [3v3 4v2]"}},
		"tree":      {func(w *store.World, r []*Rider) { must(w.SetParent(r[1].ID, r[0].ID)) }, []string{"0v1 children: [] against [1v1]"}},
		"compacted": {func(w *store.World, _ []*Rider) { w.Compact() }, []string{"compacted: false against true"}},
	} {
		t.Run(name, func(t *testing.T) {
			a, _ := riders()
			b, list := riders()
			test.change(b, list)

			assert.Equal(t, test.want, differences(a, b))
			assert.Equal(t, test.want == nil, hash(t, a) == hash(t, b))
			assert.Len(t, differences(b, a), len(test.want))
		})
	}
}

func TestCompareTellsDeclarationsApart(t *testing.T) {
	type (
		wide struct {
			store.Entity `entity:"name=Unit"`
			HP           int64
		}
		narrow struct {
			store.Entity `entity:"name=Unit"`
			HP           int8
		}
		other struct {
			store.Entity `entity:"name=Unit,v=2"`
			Life         int8
		}
	)
	assert.Empty(t, differences(worldOf(wide{HP: 3}), worldOf(narrow{HP: 3})))
	assert.Equal(t, []string{"0v1 Unit.HP: 300 against 3"}, differences(worldOf(wide{HP: 300}), worldOf(narrow{HP: 3})))
	found := slices.Collect(snapshot.Compare(worldOf(wide{}), worldOf(other{})))
	require.Len(t, found, 2)
	assert.Equal(t, snapshot.Difference{Path: "version of Unit", A: "1", B: "2"}, found[0])
	assert.Equal(t, "fields of Unit", found[1].Path)
}

func TestCompareYieldsTheErrorOfAWorldThatCannotBeHashed(t *testing.T) {
	type Scripted struct {
		store.Entity
		Run func()
	}
	found := slices.Collect(snapshot.Compare(worldOf(Horse{}), worldOf(Scripted{})))
	require.Len(t, found, 1)
	assert.Empty(t, found[0].A)
	assert.Contains(t, found[0].B, "Scripted.Run holds a func()")
}

func TestCheckReplay(t *testing.T) {
	w, _ := riders()
	outside := 0.0
	roll := func() {
		r := store.Of[Rider](w).First()
		r.Purse["gold"] = append(r.Purse["gold"], int(r.Dice.Uint64()%6))
		store.Spawn(w, Horse{})
	}
	require.NoError(t, snapshot.CheckReplay(w, roll))
	assert.Equal(t, 1, store.Of[Horse](w).Len(), "it is one step on")

	err := snapshot.CheckReplay(w, func() {
		roll()
		outside++
		store.Of[Rider](w).First().Place.X = outside
	})
	kit.Fails(t, err, "snapshot.CheckReplay", "\n\t0v1 Rider.Place.X: 1 against 2")
	assert.Equal(t, 2, store.Of[Horse](w).Len())

	kit.Fails(t, snapshot.CheckReplay(w, func() {
		outside++
		store.Of[Rider](w).First().Purse["gold"] = slices.Repeat([]int{int(outside) + 10}, 25)
	}), "and 15 more")
}

func TestStateHashIsThatOfTheWorldWhenItWasCaptured(t *testing.T) {
	w, list := riders()
	list[1].Purse = list[0].Purse
	var state snapshot.State
	_, err := state.Hash()
	kit.Fails(t, err, "call Capture first")
	for round := range 4 {
		want := hash(t, w)
		require.NoError(t, state.Capture(w))
		store.Of[Rider](w).First().Purse[fmt.Sprint(round)] = make([]int, 100*round)
		got, err := state.Hash()
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestWarmCaptureDoesNotAllocate(t *testing.T) {
	if kit.PoolsLeak() {
		t.Skip("the working memory is pooled")
	}
	type Deep struct {
		store.Entity
		Saddle *saddle `entity:"sidecar"`
		Lists  [][]int
		Purse  map[string][]int
		Counts map[string]int
		Plan   any     `entity:"own"`
		Spare  *saddle `entity:"own"`
	}
	w, common := store.NewWorld(), []int{1, 2, 3}
	for range 300 {
		store.Spawn(w, Deep{
			Saddle: &saddle{[]string{"oats"}}, Lists: [][]int{{1}, common, common[1:]}, Purse: map[string][]int{"gold": {1}},
			Counts: map[string]int{"a": 1}, Plan: saddle{[]string{"map"}}, Spare: &saddle{},
		})
		store.Spawn(w, newSoldier())
	}
	var state snapshot.State
	kit.NoAllocs(t, func() { must(state.Capture(w)) })
}

func TestAStateThatIsUsedAgainForgetsWhatItHeld(t *testing.T) {
	var state snapshot.State
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		w, restored := store.NewWorld(), store.NewWorld()
		for range random.IntN(1 << random.IntN(9)) {
			r := Rider{Purse: map[string][]int{}, Plan: &saddle{make([]string, random.IntN(3))}}
			for range random.IntN(12) {
				r.Purse[fmt.Sprint(random.Int())] = random.Perm(random.IntN(5))
			}
			store.Spawn(w, r)
			store.Spawn(w, soldier{Orders: make([]int32, random.IntN(200)), Cargo: map[int32]int32{random.Int32(): 1}})
		}
		require.NoError(t, state.Capture(w))
		require.NoError(t, state.Restore(restored))
		for s := range store.EachEntity[soldier](restored) {
			_ = append(s.Orders, 7) // which must not reach a neighbour
		}
		require.Empty(t, differences(w, restored))
	}
}
