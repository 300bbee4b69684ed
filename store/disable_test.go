package store_test

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/inspect"
	"github.com/entities/entities/store/snapshot"
)

type (
	Venom    struct{ Turns int }
	Strength struct{ Value int }
	Soldier  struct {
		store.Entity
		Strength *Strength `entity:"column"`
		Venom    *Venom    `entity:"sidecar"`
	}
	Tarp struct {
		store.Entity `entity:"nosave"`
	}
)

func ExampleWorld_Disable() {
	w := store.NewWorld()
	barracks := store.Spawn(w, Tarp{}).ID()
	stored := store.Spawn(w, Soldier{}).ID()
	store.Spawn(w, Soldier{})
	_ = w.SetParent(stored, barracks)

	w.Disable(barracks)
	fmt.Println(w.Enabled(stored), reflectq.Count(w, reflectq.With[Soldier]()), reflectq.Count(w, reflectq.With[Soldier](), reflectq.IncludeDisabled()))
	w.Enable(barracks)
	fmt.Println(w.Enabled(stored), reflectq.Count(w, reflectq.With[Soldier]()))
	// Output:
	// false 1 2
	// true 2
}

func ExampleWorld_MoveChild() {
	w := store.NewWorld()
	squad := store.Spawn(w, Tarp{}).ID()
	var last store.ID
	for range 3 {
		last = store.Spawn(w, Soldier{}).ID()
		_ = w.SetParent(last, squad)
	}
	_ = w.MoveChild(last, 0)
	fmt.Println(slices.Collect(w.Children(squad)))
	// Output: [3v1 1v1 2v1]
}

// army returns poisoned soldiers, of which all but each twentieth are disabled.
func army(w *store.World, n int) []store.ID {
	all := kit.SpawnMany(w, n, Soldier{Venom: &Venom{}})
	for i, id := range all {
		if i%20 != 0 {
			w.Disable(id)
		}
	}
	return all
}

func TestAfterAFlushTheEnabledAreOneChunk(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		all := army(w, 20_000)
		require.Len(t, slices.Collect(store.Of[Soldier](w).Chunks()), 1000)
		w.Flush()
		chunks := slices.Collect(store.Of[Soldier](w).Chunks())
		require.Len(t, chunks, 1)
		require.Len(t, chunks[0], 1000)
		require.Len(t, kit.Keys(sidecar.Of[Venom](w).Chunks()), 1)
		require.Len(t, kit.Keys(sidecar.Of[Venom](w).All()), 1000)
		require.Equal(t, []int{20_000, 20_000}, []int{store.Of[Soldier](w).Len(), sidecar.Of[Venom](w).Len()})

		w.Disable(all[0])
		require.NotEqual(t, all[0], store.Of[Soldier](w).First().ID)
		kit.NoAllocs(t, func() {
			w.Enable(all[7])
			w.Disable(all[7])
		})
	})
}

func TestPartsShareTheEnabledEvenlyAndEachEntityHasOnePart(t *testing.T) {
	w := store.NewWorld()
	army(w, 8000)
	w.Flush()
	var enabled, all [4]int
	reflectq.Parallel(w, 4, func(part *reflectq.Part) {
		for s := range reflectq.Each[*Strength](w, reflectq.In(part)) {
			enabled[part.Index()]++
			s.Value = part.Index() + 1
		}
		for id, s := range reflectq.EachWith[store.ID, *Strength](w, reflectq.In(part), reflectq.IncludeDisabled()) {
			if !w.Enabled(id) || s.Value == part.Index()+1 {
				all[part.Index()]++
			}
		}
	})
	require.Equal(t, [4]int{100, 100, 100, 100}, enabled)
	require.Equal(t, 8000, all[0]+all[1]+all[2]+all[3])
	kit.Panics(t, func() { reflectq.Parallel(w, 1, func(*reflectq.Part) { w.Enable(store.ID{}) }) }, "store.Enable(0v0)", "part.Defer")
}

func TestWhatIsBelowADisabledEntityThatIsLeftOutStaysOff(t *testing.T) {
	w := store.NewWorld()
	outer, inner, soldier := store.Spawn(w, Tarp{}).ID(), store.Spawn(w, Tarp{}).ID(), store.Spawn(w, Soldier{}).ID()
	require.NoError(t, w.SetParent(inner, outer))
	require.NoError(t, w.SetParent(soldier, inner))
	w.Disable(outer)
	for _, save := range []func(io.Writer, *store.World) error{snapshot.Save, snapshot.SaveJSON} {
		var file bytes.Buffer
		loaded := store.NewWorld(store.Like(w))
		require.NoError(t, save(&file, w))
		require.NoError(t, snapshot.Load(&file, loaded))
		require.Equal(t, []bool{true, false}, []bool{loaded.Alive(soldier), loaded.Enabled(soldier)})
		require.Empty(t, slices.Collect(snapshot.Compare(w, loaded)))

		loaded.Enable(soldier)
		require.Equal(t, []snapshot.Difference{{ID: soldier, Path: "disabled", A: "true", B: "false"}}, slices.Collect(snapshot.Compare(w, loaded)))
	}

	const skipped = `{"entities": {"Tent": [{"ID": "0v1"}], "Soldier": [{"ID": "1v1"}]}, "children": {"0v1": ["1v1"]}, "disabled": ["0v1"], "slots": {}}`
	require.NoError(t, snapshot.Load(strings.NewReader(skipped), w, snapshot.SkipUnknown(nil)))
	require.Equal(t, []int{1, 0}, []int{w.Len(), reflectq.Count(w)})
	kit.Fails(t, snapshot.Load(strings.NewReader(`{"entities": {}, "disabled": ["4v1"]}`), w), "the list of disabled entities names 4v1")
}

func TestTheInspectorMarksWhatIsOff(t *testing.T) {
	w := store.NewWorld()
	all := army(w, 3)
	require.NoError(t, w.SetParent(all[0], all[1]))
	require.Contains(t, inspect.Entity(w, all[1]), "(off): disabled")
	require.Contains(t, inspect.Entity(w, all[0]), "(off): an ancestor is disabled")
	require.Contains(t, inspect.Explain[*Strength](w), "(0, and 3 off): matches")
}

func TestMoveChildSaysWhyItCannot(t *testing.T) {
	w := store.NewWorld()
	all := kit.SpawnMany(w, 2, Soldier{})
	require.NoError(t, w.SetParent(all[1], all[0]))
	kit.Fails(t, w.MoveChild(all[0], 0), "store.MoveChild(0v1, 0)", "no parent")
	kit.Fails(t, w.MoveChild(all[1], -1), "negative")
	kit.Fails(t, w.MoveChild(store.ID{}, 0), "dead")
}

// BenchmarkSwitching times changes to one subtree of ten, and one move among many siblings, each with its Flush.
func BenchmarkSwitching(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		w := store.NewWorld()
		all := kit.SpawnMany(w, n, Soldier{Venom: &Venom{}})
		for i, id := range all[1:] {
			require.NoError(b, w.SetParent(id, all[min(i/(n-10), 1)]))
		}
		w.Flush()
		b.Run(fmt.Sprint(n, "/disable and enable"), func(b *testing.B) {
			for b.Loop() {
				w.Disable(all[1])
				w.Flush()
				w.Enable(all[1])
				w.Flush()
			}
		})
		b.Run(fmt.Sprint(n, "/move to the front"), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				_ = w.MoveChild(all[1+i%1000], 0)
				w.Flush()
			}
		})
	}
}
