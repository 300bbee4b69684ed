package snapshot_test

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

type (
	Vigour struct{ Value, Max int }
	Torch  struct {
		store.Entity
		Fuel   time.Duration
		Holder store.ID
	}
	Goblin struct {
		store.Entity
		Position *Position `entity:"column"`
		Vigour   Vigour
		Target   store.Ref[Goblin]
		Light    store.Ref[Torch]
		Bag      []string
		Debts    map[store.ID]int
		Mount    *Mount `entity:"sidecar"`
	}
	Chief struct{ Goblin }
)

func camp() *store.World {
	w := store.NewWorld(store.Strict())
	store.Of[Goblin](w)
	store.Of[Chief](w)
	store.Of[Torch](w)
	return w
}

const goblinPrefab = `// every goblin
{"entities": {"Goblin": [{
  "ID": "self", "Position": [1, 1], "Vigour": [7, 7], "Light": "torch", "Bag": ["rock"], "Debts": {"torch": 1}, "Mount": [3],
  "$children": {"Torch": [{"ID": "torch", "Fuel": "1m", "Holder": "self"}]},
}]}}`

const campLevel = `{"$schema": "level.schema.json", "entities": {
  "Goblin": [
    {"Vigour": {"Value": 2}, "ID": "guard", "Bag": ["key"], "Mount": null, "$like": "prefabs/goblin.json", "Target": "boss"},
    {"ID": "scout", "$like": "./prefabs/scout.jsonc", "Light": "guard/torch", "Debts": null, "$children": {"Torch": [{"Fuel": "3s"}]}},
  ],
  "Chief": [{"ID": "boss", "Debts": {"guard": 1, "scout/torch": 2}}], /* last */
}, "children": {"boss": ["scout", "guard"]}}`

func files(pairs ...string) fstest.MapFS {
	fsys := fstest.MapFS{
		"prefabs/goblin.json": {Data: []byte(goblinPrefab)},
		"prefabs/scout.jsonc": {Data: []byte(`{"entities": {"Goblin": [{"ID": "s", "$like": "prefabs/goblin.json", "Position": {"Y": 5}}]}}`)},
	}
	for pair := range slices.Chunk(pairs, 2) {
		fsys[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return fsys
}

func TestALevelWithLabelsAndPrefabs(t *testing.T) {
	w, labels := camp(), map[string]store.ID{"stale": {}}
	fsys := files("camp.jsonc", strings.ReplaceAll(campLevel, "scout/torch", "scout/s/torch"))
	require.NoError(t, snapshot.LoadFS(fsys, "camp.jsonc", w, snapshot.Labels(labels)))
	require.NoError(t, w.Check())
	assert.Equal(t, 6, w.Len())
	assert.NotContains(t, labels, "stale")
	guard, scout, boss := store.Get[Goblin](w, labels["guard"]), store.Get[Goblin](w, labels["scout"]), store.Get[Chief](w, labels["boss"])

	assert.Equal(t, []any{Position{X: 1, Y: 1}, Vigour{2, 7}, []string{"key"}, (*Mount)(nil)}, []any{*guard.Position, guard.Vigour, guard.Bag, guard.Mount})
	assert.Equal(t, []any{Position{X: 1, Y: 5}, Vigour{7, 7}, []string{"rock"}, &Mount{3}}, []any{*scout.Position, scout.Vigour, scout.Bag, scout.Mount})
	assert.Equal(t, []store.ID{boss.ID, labels["guard/torch"], guard.ID}, []store.ID{guard.Target.ID(), guard.Light.ID(), guard.Light.Get(w).Holder})
	assert.Equal(t, guard.Light, scout.Light)
	assert.Equal(t, map[store.ID]int{guard.Light.ID(): 1}, guard.Debts)
	assert.Nil(t, scout.Debts)
	assert.Equal(t, map[store.ID]int{guard.ID: 1, labels["scout/s/torch"]: 2}, boss.Debts)

	assert.Equal(t, []store.ID{scout.ID, guard.ID}, slices.Collect(w.Children(boss.ID)))
	var torches []string
	for id := range w.Children(scout.ID) {
		torches = append(torches, fmt.Sprint(store.Get[Torch](w, id).Fuel, store.Get[Torch](w, id).Holder == scout.ID))
	}
	assert.Equal(t, []string{"1m0s true", "3s false"}, torches)
}

func TestASaveIsAPrefabAndItsCopiesShareNothing(t *testing.T) {
	src, w := camp(), camp()
	stranger := store.Spawn(src, Goblin{})
	root := store.Spawn(src, Goblin{Target: stranger, Bag: []string{"a"}})
	root.Get(src).Light = store.Spawn(src, Torch{})
	require.NoError(t, src.SetParent(root.Get(src).Light.ID(), root.ID()))
	src.Despawn(stranger.ID())
	var saved strings.Builder
	require.NoError(t, snapshot.SaveJSON(&saved, src))
	require.NoError(t, snapshot.LoadFS(files("p", saved.String(), "l", `{"entities": {"Goblin": [{"$like": "p"}, {"$like": "p", "ID": "0v1"}]}}`), "l", w))
	require.Equal(t, 4, w.Len())
	for g := range store.EachEntity[Goblin](w) {
		assert.Equal(t, []any{g.ID, true, "a"}, []any{w.Parent(g.Light.ID()), g.Target.IsZero(), g.Bag[0]})
		g.Bag[0] = "written"
	}
}

func TestEachMistakeInALevelSaysWhereAndWhy(t *testing.T) {
	goblins := func(list string) string { return "{\"entities\": {\"Goblin\": [\n" + list + "]}}" }
	fsys := files("bad", goblins(`{"Vigour": {"Max": "ten"}}`), "via", goblins(`{"$like": "bad"}`), "loop", goblins(`{"$like": "level"}`),
		"two", goblins(`{}, {}`), "torch", `{"entities": {"Torch": [{}]}}`, "cut", `{"entities": /* `)
	for list, want := range map[string]string{
		`{"ID": "guard"}, {"Target": "guad"}`:          `line 2, column 29: Goblin.Target: no entity has the label "guad"; the nearest is "guard"`,
		`{"Target": "guard"}`:                          `line 2, column 12: Goblin.Target: "guard" is not an ID such as 12v3, and no entity has it as a label`,
		`{"ID": "a"}, {"ID": "a"}`:                     `line 2, column 21: Goblin.ID: the label "a" is given twice`,
		`{"ID": "a", "Light": "a"}`:                    `line 2, column 22: Goblin.Light: "a" is a snapshot_test.Goblin, but the field refers to a snapshot_test.Torch`,
		`{"id": 7}`:                                    `line 2, column 8: Goblin.id: ID is the entity's own, and cannot be the number 7`,
		`{"$like": "via"}`:                             `line 2, column 11: Goblin.$like: via: line 2, column 11: Goblin.$like: bad: line 2, column 20: Goblin.Vigour.Max: expected a number`,
		`{"$like": "loop"}`:                            `Goblin.$like: loop: line 2, column 11: Goblin.$like: cycle: level is a prefab of itself`,
		`{"$like": "two"}`:                             `two: a prefab needs exactly one entity without a parent, but this has 2`,
		`{"$like": "torch"}`:                           `line 2, column 11: Goblin.$like: the root of torch is a Torch, and not a Goblin`,
		`{"$like": "cut"}`:                             `cut: line 1, column 14: the file is truncated, or this comment has no end`,
		`{"$like": "absent"}`:                          `line 2, column 11: Goblin.$like: absent: open absent: file does not exist; give a file's path`,
		`{"$like": "../up"}`:                           `../up: invalid argument; give a file's path from the root`,
		`{"$like": "two", "$like": "two"}`:             `duplicate key: $like is given twice`,
		`{"Entity": {"$like": "torch"}}`:               `Goblin.Entity.$like: unknown key`,
		`{"$lkie": "two"}`:                             `line 2, column 2: Goblin.$lkie: unknown key`,
		`/* é */ {"Position": [1, 2, 3]}`:              `line 2, column 22: Goblin.Position: the list has 3 numbers, but a fragment.Position needs 2: (X, Y)`,
		`{"$children": {"Torch": [{"Fuel": "soon"}]}}`: `line 2, column 35: Goblin.$children.Torch.Fuel: "soon" is not a duration`,
		`{"ID": "g", "$like": "prefabs/goblin.json", "Debts": {"g": 1, "g/self": 2}}`: `two keys of a map name the same entity`,
	} {
		w, labels := camp(), map[string]store.ID{"kept": {}}
		store.Spawn(w, Torch{})
		before := hash(t, w)
		fsys["level"] = &fstest.MapFile{Data: []byte(goblins(list))}
		err := snapshot.LoadFS(fsys, "level", w, snapshot.Labels(labels), snapshot.SkipUnknown(nil))
		kit.Fails(t, err, `snapshot.LoadFS("level"): `, want)
		assert.NotErrorIs(t, err, fs.ErrNotExist)
		assert.Equal(t, before, hash(t, w))
		assert.Len(t, labels, 1)
	}
	assert.ErrorIs(t, snapshot.LoadFS(fsys, "absent", camp()), fs.ErrNotExist)
	kit.Fails(t, loadText(camp(), goblins(`{"$like": "two"}`)), "pass snapshot.Prefabs")
	kit.Fails(t, loadText(camp(), `{"entities": {"Torch": [{"ID": "a"}]}, "children": {"a": ["a"]}}`), "parent cycle", "0v1 is a")
}

func TestASkippedEntityLeavesItsChildrenAndZeroReferences(t *testing.T) {
	w := camp()
	var skipped []string
	text := `{"entities": {"Ghost": [{"ID": "g", "$like": "gone", "$children": {"Torch": [{"Holder": "g/hand", "$comment": 1}]}}]}}`
	require.NoError(t, snapshot.LoadFS(files("l", text), "l", w, snapshot.SkipUnknown(func(path string) { skipped = append(skipped, path) })))
	assert.Equal(t, []string{"Ghost", "Torch.$comment"}, skipped)
	assert.Zero(t, store.Of[Torch](w).First().Holder)
}

func TestPrefabsThatMultiplyAreRefusedBeforeTheyAreBuilt(t *testing.T) {
	fsys := files("0", `{"entities": {"Torch": [{}]}}`)
	for i := 1; i <= 60; i++ {
		fsys[fmt.Sprint(i)] = &fstest.MapFile{Data: fmt.Appendf(nil, `{"entities": {"Torch": [{"$children": {"Torch": [{"$like": "%d"}, {"$like": "%[1]d"}]}}]}}`, i-1)}
	}
	w := camp()
	assert.Less(t, kit.Allocated(func() { kit.Fails(t, snapshot.LoadFS(fsys, "60", w), "MaxBytes") }), 8<<20)
	require.NoError(t, snapshot.LoadFS(fsys, "9", w))
	assert.Equal(t, 1023, w.Len())
	kit.Fails(t, snapshot.LoadFS(fsys, "9", w, snapshot.MaxBytes(10_000)), "MaxBytes")
}

func FuzzLoadLevel(f *testing.F) {
	f.Add(strings.ReplaceAll(campLevel, "scout/torch", "scout/s/torch"), goblinPrefab)
	f.Add(typedLevel, goblinPrefab)
	f.Fuzz(func(t *testing.T, level, prefab string) {
		const limit = 1 << 16
		w, fsys := camp(), files("level", level, "prefabs/goblin.json", prefab)
		store.Of[Sign](w)
		survives(t, w, limit, func() error {
			return snapshot.LoadFS(fsys, "level", w, snapshot.MaxBytes(limit), snapshot.SkipUnknown(nil), snapshot.Default(Vigour{1, 2}))
		})
	})
}
