package snapshot_test

import (
	"bytes"
	"slices"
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
	unitV1 struct {
		store.Entity `entity:"name=Fighter"`
		HP           int
		Foe          store.ID
		Mount        *struct{ Legs int } `entity:"sidecar"`
	}
	unitV2 struct {
		store.Entity `entity:"name=Unit,v=2"`
		Vigour       *Vigour `entity:"column"`
		Foe          store.Ref[Unit]
		Mount        *Mount `entity:"sidecar"`
	}
	Unit struct {
		store.Entity `entity:"v=3"`
		Vigour       Vigour
		Foes         []store.Ref[Unit]
		Mount        *Mount `entity:"sidecar"`
	}
)

var (
	toV2 = snapshot.Migrate(func(old unitV1) (u unitV2) {
		if u.Foe = store.RefTo[Unit](old.Foe); old.HP > 0 {
			u.Vigour = &Vigour{old.HP, 10}
		}
		if old.Mount != nil {
			u.Mount = &Mount{2}
		}
		return u
	})
	toV3 = snapshot.Migrate(func(old unitV2) Unit {
		return Unit{Vigour: *old.Vigour, Foes: []store.Ref[Unit]{old.Foe, store.RefTo[Unit](old.ID)}, Mount: old.Mount}
	})
)

func army() *store.World {
	w := store.NewWorld(store.Strict())
	store.Of[Unit](w)
	store.Of[Torch](w)
	return w
}

func firstArmy(t testing.TB) (*store.World, []store.ID) {
	old := store.NewWorld()
	all := kit.SpawnMany(old, 4, unitV1{HP: 3})
	old.Despawn(all[0])
	old.Flush()
	for _, id := range []store.ID{all[2], all[1], all[3]} {
		sidecar.Attach(old, id, struct{ Legs int }{4})
	}
	*store.Get[unitV1](old, all[1]).Mount = struct{ Legs int }{2}
	store.Get[unitV1](old, all[2]).Foe, store.Get[unitV1](old, all[2]).Flags, store.Get[unitV1](old, all[3]).HP = all[1], 5, 0
	require.NoError(t, old.SetParent(all[2], store.Spawn(old, Torch{}).ID()))
	return old, all
}

func TestMigrationsChainAndKeepIDsTreeAndOrder(t *testing.T) {
	old, all := firstArmy(t)
	for _, file := range [][]byte{saved(t, snapshot.Save, old), saved(t, snapshot.SaveJSON, old)} {
		w := army()
		require.NoError(t, snapshot.Load(bytes.NewReader(file), w, toV3, toV2))
		w.Flush()
		u := store.Get[Unit](w, all[2])
		assert.Equal(t, []any{store.Flags(5), Vigour{3, 10}, all[1], all[2]}, []any{u.Flags, u.Vigour, u.Foes[0].ID(), u.Foes[1].ID()})
		assert.Zero(t, store.Get[Unit](w, all[3]).Vigour)
		assert.Equal(t, old.Parent(all[2]), w.Parent(all[2]))
		assert.Equal(t, kit.Keys(old.All()), slices.Concat(kit.Keys(w.All())))
		assert.Equal(t, []store.ID{all[2], all[1], all[3]}, kit.Keys(sidecar.Of[Mount](w).All()))
		assert.Len(t, w.Stats().Types, 2, "the old types are not the world's")

		for _, save := range formats {
			again := army()
			require.NoError(t, snapshot.Load(bytes.NewReader(saved(t, save, w)), again, toV2, toV3))
			assert.Equal(t, hash(t, w), hash(t, again))
		}
	}
}

func TestAVersionWithNoWayToTodaysIsAnError(t *testing.T) {
	first, _ := firstArmy(t)
	second, today := store.NewWorld(), army()
	store.Spawn(second, unitV2{})
	store.Spawn(today, Unit{})
	before := hash(t, today)
	for _, save := range formats {
		load := func(from, into *store.World, options ...snapshot.Option) error {
			return snapshot.Load(bytes.NewReader(saved(t, save, from)), into, append(options, snapshot.SkipUnknown(nil))...)
		}
		kit.Fails(t, load(second, today), "Unit was saved at version 2, and this game has version 3")
		kit.Fails(t, load(first, today, toV2), "Fighter was saved at version 1, and this game has version 3", "from version 2")
		kit.Fails(t, load(today, second), "Unit was saved at version 3 by a newer game, and this one has version 2")
		assert.PanicsWithValue(t, "bug", func() { _ = load(second, today, snapshot.Migrate(func(unitV2) Unit { panic("bug") })) })
		assert.Equal(t, before, hash(t, today))
	}
}

func TestLevelsAndPrefabsAreMigrated(t *testing.T) {
	fsys := files("old", `{"entities": {"Fighter": [{"ID": "me", "HP": 4, "Foe": "page", "$children": {"Fighter": [{"ID": "page", "HP": 1}]}}]}}`,
		"same", `{"entities": {"Fighter": [{"ID": "a", "$like": "old", "HP": 7}]}}`,
		"later", `{"versions": {"Unit": 3}, "entities": {"Unit": [{"ID": "a", "$like": "old", "Vigour": {"Value": 7}}]}}`,
		"earlier", `{"entities": {"Fighter": [{"$like": "later"}]}}`,
		"silent", `{"entities": {"Unit": [{}]}}`)
	for _, name := range []string{"same", "later"} {
		w, labels := army(), map[string]store.ID{}
		require.NoError(t, snapshot.LoadFS(fsys, name, w, toV2, toV3, snapshot.Labels(labels)))
		u := store.Get[Unit](w, labels["a"])
		assert.Equal(t, []any{Vigour{7, 10}, labels["a/page"], u.ID}, []any{u.Vigour, u.Foes[0].ID(), u.Foes[1].ID()})
		assert.Equal(t, Vigour{1, 10}, u.Foes[0].Get(w).Vigour)
	}
	kit.Fails(t, snapshot.LoadFS(fsys, "earlier", army(), toV2, toV3), "is a Unit of version 3, and not a Fighter")
	kit.Fails(t, snapshot.LoadFS(fsys, "silent", army(), toV2, toV3), `add "versions": {"Unit": 3}`)
}

func TestAFragmentIsMigratedWhereverItIsRead(t *testing.T) {
	type hits struct{ Hits int }
	type Before struct {
		store.Entity `entity:"name=Squad"`
		HP           int
		Each         []hits
		ByName       map[string][]int
		Spare        *int `entity:"sidecar"`
		Same         Vigour
	}
	type Squad struct {
		store.Entity
		Vigour *Vigour `entity:"column,was=HP"`
		Each   []Vigour
		ByName map[string]Vigour
		Spare  *Vigour `entity:"sidecar"`
		Same   Vigour
	}
	options := []snapshot.Option{
		snapshot.SkipUnknown(func(path string) { t.Error("skipped", path) }),
		snapshot.Migrate(func(hp int) Vigour { return Vigour{hp, 10} }),
		snapshot.Migrate(func(h hits) int { return 10 - h.Hits }),
		snapshot.Migrate(func(pair []int) Vigour { return Vigour{pair[1], pair[0]} }), // and not the shorthand
	}
	old := store.NewWorld()
	store.Spawn(old, Before{HP: 1, Each: []hits{{8}}, ByName: map[string][]int{"a": {9, 3}}, Spare: new(4), Same: Vigour{5, 6}})
	w := store.NewWorld()
	squads := store.Of[Squad](w)
	for _, save := range formats {
		require.NoError(t, snapshot.Load(bytes.NewReader(saved(t, save, old)), w, options...))
		assert.Equal(t, Squad{squads.First().Entity, &Vigour{1, 10}, []Vigour{{2, 10}}, map[string]Vigour{"a": {3, 9}}, &Vigour{4, 10}, Vigour{5, 6}}, *squads.First())
	}
	kit.Fails(t, snapshot.Load(strings.NewReader(`{"entities": {"Squad": [{"Same": true}]}}`), w, options...), "Squad.Same: expected an object")
}

func TestMigratingARecursiveTypeDoesNotDoubleWithEachLevel(t *testing.T) {
	type oldBranch struct {
		Left *Branch `entity:"own"`
		Size int
	}
	w, _ := agentWorld()
	text := `{"entities": {"Agent": [{"Tree": ` + strings.Repeat(`{"Left": `, 60) + "null" + strings.Repeat(`, "Size": 2}`, 60) + `}]}}`
	calls := 0
	require.NoError(t, snapshot.Load(strings.NewReader(text), w, snapshot.Migrate(func(old oldBranch) Branch {
		calls++
		return Branch{Weight: old.Size, Left: old.Left}
	})))
	assert.Equal(t, []int{60, 2}, []int{calls, store.Of[Agent](w).First().Tree.Left.Left.Weight})
}

func TestMigrationsThatCouldNeverRunPanic(t *testing.T) {
	type Veteran struct{ Unit }
	kit.Panics(t, func() { store.Of[Veteran](store.NewWorld()) }, "would miss its migration", `v=3`)
	kit.Panics(t, func() { snapshot.Migrate(func(struct{ Value int32 }) Vigour { return Vigour{} }) }, "would never run")
	kit.Panics(t, func() { snapshot.Migrate(func(Unit) unitV2 { return unitV2{} }) }, "needs a higher version")
	kit.Panics(t, func() { snapshot.Migrate(func(int) Unit { return Unit{} }) }, "only one of the two is an entity")
	kit.Panics(t, func() { snapshot.Migrate[unitV1, Unit](nil) }, "the function is nil")
	load := func(options ...snapshot.Option) func() {
		return func() { _ = snapshot.Load(strings.NewReader("{}"), army(), options...) }
	}
	kit.Panics(t, load(toV2, toV2), "two migrations start from version 1 of Fighter")
	kit.Panics(t, load(toV2, snapshot.Migrate(func(unitV2) unitV1 { return unitV1{} })), "cycle")
	kit.Panics(t, load(snapshot.Migrate(func(int) string { return "" }), snapshot.Migrate(func(string) int { return 0 })), "cycle")
}

func TestNilAndTheWordNilAreMigratedLikeAnyValue(t *testing.T) {
	type bag struct {
		Items []int
		Room  int
	}
	type names []string
	options := []snapshot.Option{
		snapshot.Migrate(func(items []int) bag { return bag{items, 20} }),
		snapshot.Migrate(func(name string) names { return names{name} }),
	}
	for _, pair := range [][2]*store.World{
		{holding([]int(nil)), holding(bag{Room: 20})},
		{holding([][]int{nil, {1}}), holding([]bag{{nil, 20}, {[]int{1}, 20}})},
		{holding("nil"), holding(names{"nil"})},
		{holding(names(nil)), holding(names(nil))},
	} {
		for _, save := range formats {
			w := store.NewWorld(store.Like(pair[1]))
			require.NoError(t, snapshot.Load(bytes.NewReader(saved(t, save, pair[0])), w, options...))
			assert.Equal(t, dump(t, pair[1]), dump(t, w))
		}
	}
}
