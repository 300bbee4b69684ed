package snapshot_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

type (
	Stamina struct{ fragment.Gauge[int] }
	Gear    struct {
		store.Entity
		Name   string
		Damage int
	}
	Raider struct {
		store.Entity
		Position *Position `entity:"column"`
		fragment.Gauge[int]
		Stamina *Stamina `entity:"sidecar"`
		Charges []Stamina
		Wings   struct{ Left, Right Stamina }
		Hand    store.Ref[Gear]
		Head    store.ID
	}
	Warlord struct {
		Rage int
		Raider
	}
)

func (g *Gear) Validate() error {
	if g.Damage > 100 && g.Name == "" {
		return errors.New("such a weapon needs a name")
	}
	return nil
}

// raid loads entities, which may be like a raider, an elite, an abstract raider or a variant of the elite.
func raid(entities string, options ...snapshot.Option) (*store.World, map[string]store.ID, error) {
	w, labels := store.NewWorld(store.Strict()), map[string]store.ID{}
	store.Of[Raider](w)
	store.Of[Warlord](w)
	store.Of[Gear](w)
	err := snapshot.LoadFS(files(
		"level", `{"entities": {`+entities+`}}`,
		"raider", `{"entities": {"Raider": [{"ID": "me", "Position": [1, 2], "Gauge": [5, 5], "Stamina": [3, 3], "Hand": "weapon", "Head": "hat",
			"$children": {"Gear": [{"ID": "weapon", "Name": "club", "Damage": 1}, {"ID": "hat", "$disabled": true, "$children": {"Gear": [{"ID": "feather"}]}}]}}]}}`,
		"elite", `{"entities": {"Raider": [{"$like": "raider", "$children": {"Gear": [{"Damage": 4, "ID": "weapon"}]}}]}}`,
		"veteran", `{"entities": {"Raider": [{"ID": "v", "$like": "elite", "$without": ["feather"]}]}}`,
		"abstract", "{\"entities\": {\"Raider\": [\n{\"Stamina\": {\"Value\": 9}}]}}",
	), "level", w, append(options, snapshot.Labels(labels))...)
	return w, labels, err
}

func TestAChildWithALabelOfThePrefabOverridesThat(t *testing.T) {
	w, labels, err := raid(`"Raider": [
		{"ID": "a", "$like": "veteran", "$children": {"Gear": [{"ID": "weapon", "Name": "axe"}, {"ID": "hat", "$disabled": false}, {"ID": "ring"}]}},
		{"ID": "b", "$like": "raider", "$children": {"Gear": [{"ID": "weapon"}, {"ID": "hat", "$children": {"Gear": [{"ID": "feather", "Damage": 2}]}}]}},
		{"Hand": "a/weapon", "Head": "feather"}]`)
	require.NoError(t, err)
	a := store.Get[Raider](w, labels["a"])
	require.Equal(t, []store.ID{a.Hand.ID(), a.Head, labels["ring"]}, slices.Collect(w.Children(a.ID)))
	require.Equal(t, []any{"axe", 4, labels["a/weapon"]}, []any{a.Hand.Get(w).Name, a.Hand.Get(w).Damage, a.Hand.ID()})
	require.Equal(t, []bool{true, false}, []bool{w.Enabled(a.Head), w.Enabled(labels["b/feather"])})
	require.Equal(t, 2, store.Get[Gear](w, labels["feather"]).Damage)
	require.NotContains(t, labels, "a/feather")
	require.Equal(t, 9, w.Len())
}

func TestWithoutDropsASubtreeAndZeroesReferencesToIt(t *testing.T) {
	w, labels, err := raid(`"Raider": [{"$without": ["hat"], "ID": "a", "$like": "elite", "$disabled": true}, {"Head": "a/feather"}]`)
	require.NoError(t, err)
	require.Equal(t, []any{3, 1}, []any{w.Len(), reflectq.Count(w)})
	require.Zero(t, store.Get[Raider](w, labels["a"]).Head)
	require.Zero(t, store.Of[Raider](w).First().Head)
}

func TestAnEntityMayBeLikeOneThatItEmbeds(t *testing.T) {
	w, labels, err := raid(`"Warlord": [{"ID": "w", "$like": "veteran", "Position": {"Y": 7}}]`, snapshot.Default(Warlord{Rage: 2}))
	require.NoError(t, err)
	lord := store.Get[Warlord](w, labels["w"])
	require.Equal(t, []any{2, Position{X: 1, Y: 7}, 3, 4}, []any{lord.Rage, *lord.Position, lord.Stamina.Max, lord.Hand.Get(w).Damage})
	require.NoError(t, w.Check())
}

func TestMistakesInVariantsAreNamed(t *testing.T) {
	for entities, want := range map[string][]string{
		`"Raider": [{"$like": "raider", "Stamina": {"Value": 20}}]`:                              {"line 1, column 58: Raider.Stamina: the Gauge is not valid: its Value is 20", "Max, which is 3"},
		`"Raider": [{"$like": "raider", "Value": 20}]`:                                           {"line 1, column 46", "the Gauge is not valid"},
		`"Raider": [{"Charges": [[1, 1], [2, 1], [0, 0]]}]`:                                      {"column 47: Raider.Charges", "its Value is 2"},
		`"Raider": [{"Wings": [1, 1, -1, 1]}]`:                                                   {"Raider.Wings", "its Value is -1"},
		`"Raider": [{"$like": "abstract"}]`:                                                      {"abstract: line 2, column 14: Raider.Stamina", "its Value is 9"},
		`"Gear": [{"Damage": 101}]`:                                                              {"column 24: Gear", "needs a name"},
		`"Raider": [{"$like": "raider", "$without": ["het"]}]`:                                   {"column 59", `the nearest is "hat"`},
		`"Raider": [{"$like": "raider", "$without": ["me"]}]`:                                    {"is the root"},
		`"Raider": [{"$without": ["hat"]}]`:                                                      {"belongs beside $like"},
		`"Raider": [{"$like": "raider", "$withot": ["hat"]}]`:                                    {"unknown key", "$without"},
		`"Raider": [{"like": "raider"}]`:                                                         {"write it as $like"},
		`"Raider": [{"Stamina": {"Vaule": 1}}]`:                                                  {"(Gauge, Value, Max)"},
		`"Raider": [{"ID": "hut", "$like": "raider", "Head": "hat"}]`:                            {`the nearest is "hut/hat"`},
		`"Raider": [{"$disabled": "yes"}]`:                                                       {"expected true or false"},
		`"Gear": [{"$like": "raider"}]`:                                                          {"is a Raider, and not a Gear or its base"},
		`"Raider": [{"$like": "raider", "$children": {"Raider": [{"ID": "hat"}]}}]`:              {`"hat" is a Gear in the prefab, and not a Raider`},
		`"Raider": [{"$like": "raider", "$children": {"Gear": [{"ID": "hat"}, {"ID": "hat"}]}}]`: {"given twice"},
		`"Raider": [{"$like": "elite", "$children": {"Gear": [{"ID": "hat"}]}},
			{"$like": "elite", "Head": "hat", "$children": {"Gear": [{"ID": "hat"}]}}]`: {"in several copies"},
	} {
		_, _, err := raid(entities)
		kit.Fails(t, err, want...)
	}
}

func TestAValueIsValidatedOnlyOnceItIsComplete(t *testing.T) {
	_, _, err := raid(`"Raider": [{"Value": 20, "Max": 30}, {"$like": "abstract", "Stamina": {"Max": 9}}, {"$like": "abstract", "Stamina": null}],
		"Gear": [{"Damage": 101, "Name": "doom"}]`)
	require.NoError(t, err)

	w := store.NewWorld()
	store.Of[Gear](w)
	require.NoError(t, loadText(w, `{"entities": {"Gear": [{"Damage": 101}]}, "slots": {}}`), "a save is not")
}

func TestTheInspectorAsksValidate(t *testing.T) {
	w, labels, err := raid(`"Raider": [{"ID": "a", "$like": "raider", "$children": {"Gear": [{"ID": "ring"}]}}]`)
	require.NoError(t, err)
	set := func(label, path, text string) error {
		inside, id := (*world.World)(w), ids.ID(labels[label])
		return describe.Set(inside, id, describe.Page.Fields(inside, id, 100), path, text, false)
	}
	kit.Fails(t, set("a", "Stamina.Value", "4"), "its Value is 4")
	kit.Fails(t, set("ring", "Damage", "101"), "needs a name")
	require.NoError(t, set("a", "Stamina.Max", "4"))
	require.Equal(t, fragment.Gauge[int]{Value: 3, Max: 4}, store.Get[Raider](w, labels["a"]).Stamina.Gauge)
}

type (
	Day      time.Time
	Deadline struct{ time.Time }
	Ledger   struct {
		store.Entity
		Big    int64   `json:"big,string"`
		Text   string  `json:",omitempty,string"`
		Ratio  float64 `json:",string"`
		Open   bool    `json:",string"`
		level  int
		Cache  int `entity:"nosave"`
		Secret int `json:"-"`
		A      int `json:"level"`
		B      int `json:"Cache"`
		C      int `json:"Secret"`
		Day    Day
		Due    Deadline
	}
)

func (d *Day) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.DateOnly, string(text))
	*d = Day(parsed)
	return err
}

func (d *Deadline) UnmarshalJSON(text []byte) (err error) {
	d.Time, err = time.Parse(`"`+time.DateOnly+`"`, string(text))
	return err
}

func TestALevelReadsWhatEncodingJSONDoes(t *testing.T) {
	const text = `{"big": "9007199254740993", "Text": "\"a\\nb\"", "Ratio": "0.5", "Open": "true", "level": 1, "Cache": 2, "Secret": 3,
		"Day": "2020-01-02", "Due": "2021-03-04"}`
	var want Ledger
	require.NoError(t, json.Unmarshal([]byte(text), &want))
	w := store.NewWorld()
	store.Of[Ledger](w)
	require.NoError(t, loadText(w, `{"entities": {"Ledger": [`+text+`, {"big": 4, "Text": "plain"}]}}`))
	got := slices.Collect(store.EachEntity[Ledger](w))
	want.Entity = got[0].Entity
	require.Equal(t, want, *got[0])
	require.Equal(t, []any{int64(4), "plain", 0}, []any{got[1].Big, got[1].Text, got[1].level})
}

func TestAMapEditorsFileIsNotALevel(t *testing.T) {
	for _, version := range []string{`1.2`, `"1.10"`, `1`} {
		kit.Fails(t, loadText(store.NewWorld(), `{"version": `+version+`, "layers": []}`), `not a save or a level: it has no key "entities"`)
	}
}

func TestARandIsRefusedWithAdviceThatWorks(t *testing.T) {
	type plain struct {
		store.Entity
		Dice *rand.Rand
	}
	type owning struct {
		store.Entity
		Dice *rand.Rand `entity:"own"`
	}
	for _, entity := range []any{plain{}, owning{}} {
		w := store.NewWorld()
		w.SpawnAny(entity)
		kit.Fails(t, snapshot.Save(new(strings.Builder), w), ".Dice holds a *rand.Rand", "keep a rand.PCG")
	}
}

func BenchmarkVariants(b *testing.B) {
	for _, n := range []int{2000, 20_000} {
		const one = `{"$like": "veteran", "$without": ["hat"], "$children": {"Gear": [{"ID": "weapon", "Damage": 9}]}},`
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				_, _, err := raid(`"Warlord": [` + strings.Repeat(one, n) + `]`)
				require.NoError(b, err)
			}
		})
	}
}
