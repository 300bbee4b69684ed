package snapshot_test

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// fromLevel loads a value from a level.
func fromLevel[V any](value string, options ...snapshot.Option) (V, error) {
	w := holding(*new(V))
	err := snapshot.Load(strings.NewReader(`{"entities": {"Holder": [{"Value": `+value+`}]}}`), w, options...)
	return store.Of[holder[V]](w).First().Value, err
}

// savedAs loads a value from a JSON save of some version of the format.
func savedAs[V any](version int, value string, options ...snapshot.Option) (V, error) {
	w := holding(*new(V))
	text := fmt.Sprintf(`{"version": %d, "slots": {}, "entities": {"Holder": [{"Value": %s}]}}`, version, value)
	err := snapshot.Load(strings.NewReader(text), w, options...)
	return store.Of[holder[V]](w).First().Value, err
}

func TestAListLoadsOnlyIntoAnArrayOfItsLength(t *testing.T) {
	refused[[4]int](t, [3]int{1, 2, 3}, "Migrate(func([3]int) [4]int)")
	refused[[2]int](t, [3]int{1, 2, 0}, "Migrate(func([3]int) [2]int)")
	refused[[2]byte](t, []byte{1}, "Migrate")
	refused[[2]int](t, []int{}, "Migrate")
	refused[map[int][][2]int](t, map[int][][1]int{1: {{2}}}, "Migrate")
	becomes(t, []int(nil), [2]int{})

	addIron := snapshot.Migrate(func(old [3]int) [4]int { return [4]int{old[0], 0, old[1], old[2]} })
	check := func(want [4]int) func([4]int, error) {
		return func(got [4]int, err error) {
			t.Helper()
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
	}
	check([4]int{1, 0, 2, 3})(reloaded[[4]int](t, [3]int{1, 2, 3}, addIron))
	check([4]int{1, 2, 3, 4})(reloaded[[4]int](t, [4]int{1, 2, 3, 4}, addIron))
	for version := 1; version <= 3; version++ {
		check([4]int{1, 0, 2, 3})(savedAs[[4]int](version, "[1, 2, 3]", addIron))
		check([4]int{1, 2, 3, 0})(savedAs[[4]int](version, "[1, 2, 3]"))
	}
	check([4]int{1, 2, 3, 0})(fromLevel[[4]int]("[1, 2, 3]", addIron))
}

func TestADurationLoadsOnlyIntoADuration(t *testing.T) {
	type (
		timer[N any] struct{ Left N }
		nap[N any]   struct {
			_   struct{} `entity:"name=Nap"`
			For N
		}
	)
	refused[time.Duration](t, 90, "not saved as a time.Duration", "v=")
	refused[time.Duration](t, int64(90), "v=") // which is stored just as a duration is
	refused[time.Duration](t, 1.0, "v=")
	refused[float64](t, 2*time.Second, "was saved as a time.Duration", "v=")
	refused[int64](t, 2*time.Second, "v=")
	refused[big.Int](t, time.Second, "v=")
	refused[[]timer[int64]](t, []timer[time.Duration]{{1}}, "v=")
	refused[map[time.Duration]int](t, map[int64]int{1: 1}, "v=")
	refused[translated[int64]](t, translated[time.Duration]{[]time.Duration{1}}, "v=")
	_, err := reloaded[anything](t, anything{nap[int64]{For: 90}}, snapshot.Types(nap[time.Duration]{}))
	kit.Fails(t, err, "v=")
	_, err = replayed[[]time.Duration](t, []int64{}, []int64{90})
	require.ErrorIs(t, err, snapshot.ErrOutOfStep)

	becomes(t, [1]time.Duration{90}, []time.Duration{90})
	becomes(t, translated[time.Duration]{[]time.Duration{1}}, translated[time.Duration]{[]time.Duration{1}})
	earlier, err := savedAs[time.Duration](3, "90")
	require.NoError(t, err)
	assert.EqualValues(t, 90, earlier)
}

func TestAVersionTurnsFramesIntoADuration(t *testing.T) {
	type (
		waitV1 struct {
			_   struct{} `entity:"name=Wait"`
			For int64
		}
		Wait struct {
			_   struct{} `entity:"v=2"`
			For time.Duration
		}
	)
	fromFrames := snapshot.Migrate(func(old waitV1) Wait { return Wait{For: time.Duration(old.For) * time.Second / 60} })
	got, err := reloaded[Wait](t, waitV1{For: 90}, fromFrames)
	require.NoError(t, err)
	assert.Equal(t, 1500*time.Millisecond, got.For)
}

func TestADurationInALevelNeedsAUnitUnlessItIsLarge(t *testing.T) {
	for _, vague := range []string{"2", "-2", "0.5", "999999", "1e3"} {
		_, err := fromLevel[time.Duration](vague)
		kit.Fails(t, err, "line 1", "has no unit", `"`+vague+`s"`)
	}
	_, err := fromLevel[map[time.Duration]int](`{"2": 1}`)
	kit.Fails(t, err, "has no unit")
	_, err = fromLevel[struct{ On, Off time.Duration }](`[0, 2]`)
	kit.Fails(t, err, "Off", "has no unit")
	got, err := fromLevel[[]time.Duration](`[0, "2ns", 1000000, -2e9]`)
	require.NoError(t, err)
	assert.Equal(t, []time.Duration{0, 2, time.Millisecond, -2 * time.Second}, got)
}

func TestTheVersionOfALevelSaysNothingOfItsTypes(t *testing.T) {
	level := func(keys string) *strings.Reader {
		return strings.NewReader(`{"version": 2, ` + keys + `"entities": {"Holder": [{"Value": {"Left": 60}}]}}`)
	}
	w := holding(fuseV2{})
	kit.Fails(t, snapshot.Load(level(""), w, toSeconds), `"versions": {"Fuse": 2}`)
	require.NoError(t, snapshot.Load(level(`"versions": {"Fuse": 2}, `), w, toSeconds))
	assert.Equal(t, fuseV2{Left: 60}, store.Of[holder[fuseV2]](w).First().Value)
}

func TestALabelThatNearlyOverridesIsRefused(t *testing.T) {
	load := func(keys, children string) (*store.World, error) {
		w := camp()
		return w, snapshot.LoadFS(files(
			"belt", `{"entities": {"Torch": [{"$children": {"Torch": [{"ID": "knife"}]}}]}}`,
			"hero", `{"entities": {"Goblin": [{"$children": {"Torch": [{"ID": "belt", "$like": "belt"}]}}]}}`,
			"level", `{"entities": {"Goblin": [{"$like": "hero", `+keys+`"$children": {"Torch": [`+children+`]}}]}}`,
		), "level", w)
	}
	for children, want := range map[string]string{
		`{"ID": "Belt"}`:       `"Belt" overrides nothing, but hero has "belt"`,
		`{"ID": "belt/knief"}`: `did you mean "belt/knife"`,
		`{"ID": "belt", "$children": {"Torch": [{"ID": "KNIFE"}]}}`: `hero has "belt/knife"`,
	} {
		_, err := load("", children)
		kit.Fails(t, err, "line 1", want)
	}
	w, err := load("", `{"ID": "belt/knife"}, {"ID": "hat"}`)
	require.NoError(t, err)
	assert.Equal(t, 4, w.Len())
	w, err = load(`"$without": ["belt"], `, `{"ID": "belt"}`)
	require.NoError(t, err)
	assert.Equal(t, 2, w.Len())
}

func TestChildrenPutsInOrderWhatIsAlreadyAChild(t *testing.T) {
	w, labels := camp(), map[string]store.ID{}
	load := func(children string) error {
		return snapshot.LoadFS(files("level", `{"entities": {"Chief": [{"ID": "boss"}], "Goblin": [{"ID": "hero", "$like": "prefabs/goblin.json",
			"$children": {"Torch": [{"ID": "sword"}, {"ID": "axe"}], "Goblin": [{"ID": "pet"}]}}]}, "children": `+children+`}`),
			"level", w, snapshot.Labels(labels))
	}
	require.NoError(t, load(`{"hero": ["sword", "pet", "hero/torch", "boss", "axe"]}`))
	want := []store.ID{labels["sword"], labels["pet"], labels["hero/torch"], labels["boss"], labels["axe"]}
	assert.Equal(t, want, slices.Collect(w.Children(labels["hero"])))
	kit.Fails(t, load(`{"hero": ["axe", "axe"]}`), "already a child", "is axe")
	kit.Fails(t, load(`{"boss": ["axe"]}`), "already a child", "is axe")
}

func TestAnUnknownNameGetsAdviceForWhoeverWroteIt(t *testing.T) {
	err := snapshot.Load(bytes.NewReader(saved(t, snapshot.Save, holding(1))), store.NewWorld())
	kit.Fails(t, err, "knows no type yet", "store.Of[Holder](w)")
	kit.Fails(t, loadText(store.NewWorld(), `{"entities": {"Agent": [{}]}}`), "store.Of[Agent](w)")

	_, field := fromLevel[Vigour](`{"Vaule": 1}`)
	_, concrete := fromLevel[anything](`{"Held": {"Tuter": {}}}`, snapshot.Types(tutor{}))
	for meant, err := range map[string]error{"Value": field, "Tutor": concrete, "Goblin": loadText(camp(), `{"entities": {"Gobiln": []}}`)} {
		kit.Fails(t, err, fmt.Sprintf("did you mean %q", meant))
		assert.NotRegexp(t, "Migrate|entity:|tag", err.Error())
	}
}
