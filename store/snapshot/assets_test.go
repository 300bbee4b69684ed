package snapshot_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// A workshop has files that a test edits, and a world that they are spawned into.
type workshop struct {
	t     testing.TB
	files fstest.MapFS
	opens int
	w     *store.World
	*snapshot.Assets
}

func newWorkshop(t testing.TB, options ...snapshot.Option) *workshop {
	s := &workshop{t: t, files: fstest.MapFS{}, w: trollWorld()}
	s.Assets = snapshot.NewAssets(s.w, s, append(options, moods)...)
	return s
}

func (s *workshop) Open(name string) (fs.File, error) {
	s.opens++
	return s.files.Open(name)
}

// write makes a file of Trolls.
func (s *workshop) write(name string, trolls ...string) {
	s.files[name] = &fstest.MapFile{Data: []byte(`{"entities": {"Troll": [` + strings.Join(trolls, ",") + `]}}`)}
}

func (s *workshop) spawn(name string, trolls ...string) snapshot.Instance {
	s.write(name, trolls...)
	instance, err := s.Spawn(name)
	require.NoError(s.t, err)
	return instance
}

func (s *workshop) edit(name string, trolls ...string) {
	s.write(name, trolls...)
	require.NoError(s.t, s.Reload())
}

func (s *workshop) traits(id store.ID) *Traits { return reflectq.Get[Traits](s.w, id) }

func (s *workshop) children(id store.ID) []store.ID { return slices.Collect(s.w.Children(id)) }

func speedy(speed int) string { return fmt.Sprintf(`{"Traits": {"Stats": {"Speed": %d}}}`, speed) }

func parentOf(children ...string) string {
	return `{"$children": {"Troll": [` + strings.Join(children, ",") + `]}}`
}

func TestSiblingsWithoutLabelsMatchWhereTheyAreUnchangedAndThenByPlace(t *testing.T) {
	const replaced = -1
	for _, test := range []struct{ before, after, was []int }{
		{[]int{1, 2, 3}, []int{2, 3}, []int{1, 2}},
		{[]int{1, 2, 3}, []int{3, 9, 1}, []int{2, 1, 0}},
		{[]int{5, 5, 5}, []int{5, 7, 5}, []int{0, 1, 2}},
		{[]int{1, 2, 3}, []int{8, 3}, []int{replaced, 2}},
	} {
		file := func(speeds []int) string {
			var children []string
			for _, speed := range speeds {
				children = append(children, speedy(speed))
			}
			return parentOf(children...)
		}
		s := newWorkshop(t)
		root := s.spawn("pack", file(test.before)).Root()
		before := s.children(root)
		s.edit("pack", file(test.after))
		var was []int
		for _, id := range s.children(root) {
			was = append(was, slices.Index(before, id))
		}
		assert.Equal(t, test.was, was, "%v to %v", test.before, test.after)
	}
}

func TestLabelsMatchInsideACopyThatHasNone(t *testing.T) {
	s := newWorkshop(t)
	s.write("troll", parentOf(`{"ID": "club"}`, `{"ID": "hat"}`))
	variant := s.spawn("variant", `{"$like": "troll"}`)
	club, hat := variant.ID("club"), variant.ID("hat")
	s.edit("troll", parentOf(`{"ID": "hat", "$children": {"Troll": [{"ID": "club", "Flags": 1}]}}`))
	assert.Equal(t, []store.ID{hat}, s.children(variant.Root()))
	assert.Equal(t, []store.ID{club}, s.children(hat))
}

func TestAnEntityOfAnotherTypeIsSpawnedAnewInItsPlace(t *testing.T) {
	s := newWorkshop(t)
	const children = `"$children": {"Troll": [{"ID": "kept", "Traits": {"Friend": "chief"}}, {"ID": "eaten"}]}`
	tribe := s.spawn("tribe", `{"ID": "chief", `+children+`}`)
	old, kept := tribe.Root(), tribe.ID("kept")
	cave, gift, last := store.Spawn(s.w, Totem{}).ID(), store.Spawn(s.w, Totem{}).ID(), store.Spawn(s.w, Totem{}).ID()
	require.NoError(t, errors.Join(s.w.SetParent(old, cave), s.w.SetParent(last, cave), s.w.SetParent(gift, old)))
	s.w.Despawn(tribe.ID("eaten"))
	s.traits(kept).Grudges = map[store.ID]int{old: 1}
	var heard []string
	reflectq.OnRemove(s.w, func(id store.ID, _ *Traits) { heard = append(heard, fmt.Sprint("-", id == old)) })
	reflectq.OnAdd(s.w, func(id store.ID, _ *Totem) { heard = append(heard, fmt.Sprint("+", len(s.children(id)))) })

	s.files["tribe"].Data = []byte(`{"entities": {"Totem": [{"ID": "chief", ` + children + `}]}}`)
	require.NoError(t, s.Reload())
	chief := tribe.Root()
	assert.Equal(t, []store.ID{chief, last}, s.children(cave))
	assert.Equal(t, []store.ID{kept, tribe.ID("eaten")}, s.children(chief))
	assert.Equal(t, Traits{Friend: chief, Grudges: map[store.ID]int{chief: 1}}, *s.traits(kept))
	assert.ElementsMatch(t, []string{"-true", "-false"}, heard[:2], "the old one, and its gift")
	assert.Equal(t, []string{"+2"}, heard[2:])
}

func TestWhatTheGameHasEndedIsLeftSo(t *testing.T) {
	s := newWorkshop(t)
	camp := s.spawn("camp", `{"ID": "dead"}`, `{"ID": "changed"}`, `{"ID": "cut"}`)
	s.w.Despawn(camp.ID("dead"))
	changed, cut := camp.ID("changed"), camp.ID("cut")
	store.Become(s.w, changed, Totem{})
	store.Become(s.w, cut, Totem{})
	s.edit("camp", `{"ID": "dead", "$children": {"Troll": [{"ID": "orphan"}]}}`, `{"ID": "changed", "Traits": {"Loot": [1]}}`)
	assert.ElementsMatch(t, []store.ID{changed, cut}, kit.Keys(s.w.All()))
	assert.Zero(t, *s.traits(changed))
	assert.Zero(t, camp.ID("orphan"))
	assert.Zero(t, camp.Root())
}

func TestAnOwnValueAndASidecarGoFieldByField(t *testing.T) {
	s := newWorkshop(t)
	const troll = `{"Aura": {"Colour": %d}, "Traits": {"Mood": {"Angry": {"Level": %[1]d}}}}`
	id := s.spawn("troll", fmt.Sprintf(troll, 1)).Root()
	s.traits(id).Mood = Angry{Level: 9, Since: 7}
	store.Get[Troll](s.w, id).Aura.Reach = 7
	s.edit("troll", fmt.Sprintf(troll, 2))
	assert.Equal(t, Angry{Level: 2, Since: 7}, s.traits(id).Mood)
	assert.Equal(t, &Aura{Colour: 2, Reach: 7}, store.Get[Troll](s.w, id).Aura)
}

func TestAMistakeChangesNothingUntilItIsMended(t *testing.T) {
	s := newWorkshop(t)
	_, err := s.Spawn("absent")
	require.ErrorIs(t, err, fs.ErrNotExist)
	good, bad := s.spawn("a", speedy(1)), s.spawn("b", speedy(1))
	s.write("a", speedy(2))
	s.write("b", `{"Sped": 2}`)
	for range 2 {
		kit.Fails(t, s.Reload(), "snapshot.Assets.Reload", `"b"`, "line 1", "Sped")
		assert.Equal(t, 1, s.traits(good.Root()).Stats.Speed)
		assert.Equal(t, 1, s.traits(fault.Must(s.Spawn("a")).Root()).Stats.Speed)
	}
	delete(s.files, "b")
	require.ErrorIs(t, s.Reload(), fs.ErrNotExist)
	s.w.Despawn(bad.Root())
	require.NoError(t, s.Reload(), "nothing living uses it")
	assert.Equal(t, 2, s.traits(good.Root()).Stats.Speed)
}

func TestOnlyReloadReadsAFileTwice(t *testing.T) {
	s := newWorkshop(t)
	s.spawn("troll", speedy(1))
	s.write("troll", speedy(2))
	second := s.spawn("camp", `{"$like": "troll"}`)
	s.spawn("camp")
	assert.Equal(t, 2, s.opens)
	assert.Equal(t, 1, s.traits(second.Root()).Stats.Speed)

	s.edit("camp", `{"$like": "troll"}`)
	assert.Equal(t, 4, s.opens)
	assert.Equal(t, 2, s.traits(second.Root()).Stats.Speed)
}

func TestAnInstanceNeverNamesANewcomer(t *testing.T) {
	s := newWorkshop(t)
	early := s.spawn("troll", speedy(1))
	state := captured(t, s.w)
	late := fault.Must(s.Spawn("troll"))
	id := late.Root()
	require.NoError(t, state.Restore(s.w))
	require.Equal(t, id, store.Spawn(s.w, Troll{}).ID())
	s.edit("troll", speedy(2))
	assert.Zero(t, late.Root())
	assert.Zero(t, s.traits(id).Stats.Speed)
	assert.Equal(t, 2, s.traits(early.Root()).Stats.Speed)

	var file bytes.Buffer
	require.NoError(t, errors.Join(snapshot.Save(&file, s.w), snapshot.Load(&file, s.w)))
	assert.Empty(t, slices.Collect(early.All()))
	assert.Empty(t, slices.Collect(snapshot.Instance{}.All()))
}

func TestHooksMaySpawnButNotReload(t *testing.T) {
	s := newWorkshop(t)
	s.spawn("spark", speedy(1))
	s.spawn("camp", `{"ID": "a"}`)
	var spark snapshot.Instance
	reflectq.OnRemove(s.w, func(store.ID, *Troll) {
		spark = fault.Must(s.Spawn("spark"))
		kit.Panics(t, func() { _ = s.Reload() }, "inside a hook")
	})
	s.write("spark", speedy(2))
	s.edit("camp")
	assert.Equal(t, 2, s.traits(spark.Root()).Stats.Speed)
	s.edit("camp", `{"ID": "b"}`, `{"ID": "c"}`)
	assert.Equal(t, 4, s.w.Len(), "a level that was emptied fills again")
}

func TestPrefabsSaysWhereTheyAre(t *testing.T) {
	base := newWorkshop(t)
	base.write("troll", speedy(3))
	w := trollWorld()
	require.NoError(t, snapshot.Load(strings.NewReader(`{"entities": {"Troll": [{"$like": "troll"}]}}`), w, snapshot.Prefabs(base)))
	assert.Equal(t, 3, store.Of[Troll](w).First().Stats.Speed)

	mod := newWorkshop(t, snapshot.Prefabs(base))
	troll := mod.spawn("troll", `{"$like": "troll"}`)
	base.write("troll", speedy(4))
	require.NoError(t, mod.Reload())
	assert.Equal(t, 4, mod.traits(troll.Root()).Stats.Speed)
	kit.Panics(t, func() { snapshot.NewAssets(w, base, snapshot.Labels(map[string]store.ID{})) }, "snapshot.Labels")
}

func TestANewcomersMistakesNameTheirRemedies(t *testing.T) {
	s := newWorkshop(t)
	s.write("camp.json", "{}")
	for _, name := range []string{"./camp.json", "/camp.json", "../camp.json"} {
		_, err := s.Spawn(name)
		require.ErrorContains(t, err, "give the path from the root")
		require.ErrorContains(t, snapshot.LoadFS(s, name, s.w), "give the path from the root")
	}
	err := snapshot.LoadFS(s, "camp.json", store.NewWorld())
	assert.ErrorContains(t, err, "the world knows no type yet: call store.Of[Troll](w)")
}

func TestAssetsKeepNothingOfTheDead(t *testing.T) {
	s := newWorkshop(t)
	s.spawn("troll", parentOf(speedy(1)))
	churn := func(living, rounds int) {
		for range rounds {
			for range living {
				fault.Must(s.Spawn("troll"))
			}
			store.Of[Troll](s.w).Clear()
			s.w.Flush()
		}
		require.NoError(t, s.Reload())
	}
	churn(10_000, 1)
	before := kit.HeapBytes()
	churn(10, 10_000)
	churn(10_000, 3)
	assert.Less(t, kit.HeapBytes()-before, 64<<10)
	runtime.KeepAlive(s)
}

func BenchmarkAssets(b *testing.B) {
	troll := func(speed int) string {
		return fmt.Sprintf(`{"ID": "it", "Aura": {}, "Traits": {"Stats": [%d, 1]}, "$children": {"Totem": [{"Traits": {"Friend": "it"}}]}}`, speed)
	}
	for _, n := range []int{1000, 100_000} {
		s, prefab := newWorkshop(b), trollWorld()
		s.spawn("troll", troll(0))
		require.NoError(b, snapshot.LoadFS(s, "troll", prefab))
		filling := func(add func()) func() {
			return func() {
				s.w.Reset()
				s.w.Flush()
				for range n {
					add()
				}
			}
		}
		b.Run(fmt.Sprint("Spawn/", n), func(b *testing.B) {
			kit.Race(b, n, filling(func() { store.Merge(s.w, prefab) }), filling(func() { fault.Must(s.Spawn("troll")) }))
		})
		filling(func() { fault.Must(s.Spawn("troll")) })()
		b.Run(fmt.Sprint("Reload/unchanged/", n), func(b *testing.B) {
			for b.Loop() {
				fault.Check(s.Reload())
			}
		})
		b.Run(fmt.Sprint("Reload/field/", n), func(b *testing.B) {
			for speed := 1; b.Loop(); speed++ {
				s.edit("troll", troll(speed))
			}
		})
		b.Run(fmt.Sprint("Reload/level/", n), func(b *testing.B) {
			level, trolls := newWorkshop(b), slices.Repeat([]string{`{"$like": "troll"}`}, n)
			level.write("troll", troll(0))
			level.spawn("level", trolls...)
			for speed := 1; b.Loop(); speed++ {
				level.edit("troll", troll(speed))
			}
		})
	}
}
