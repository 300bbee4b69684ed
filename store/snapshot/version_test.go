package snapshot_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// One fragment, in several builds of a game. It has counted frames, then seconds, then milliseconds.
type (
	fuseV1 struct {
		_           struct{} `entity:"name=Fuse"`
		Left, Total float64
	}
	fuseV2 struct {
		_           struct{} `entity:"name=Fuse,v=2"`
		Left, Total float64
	}
	Fuse struct {
		_           struct{} `entity:"v=3"`
		Left, Total float64
	}
	Wick struct {
		_           struct{} `entity:"was=Fuse,v=3"`
		Left, Total float64
	}
	Taper struct {
		_           struct{} `entity:"v=2"`
		Left, Total float64
	}
)

var (
	toSeconds = snapshot.Migrate(func(f fuseV1) fuseV2 { return fuseV2{Left: f.Left / 60, Total: f.Total / 60} })
	toMillis  = snapshot.Migrate(func(f fuseV2) Fuse { return Fuse{Left: f.Left * 1000, Total: f.Total * 1000} })
)

type bomb[F any] struct {
	Main  F
	Spare []F
	Named map[string]F
	Held  any `entity:"own"`
}

func bombOf[F any](f F) bomb[F] { return bomb[F]{f, []F{f}, map[string]F{"a": f}, f} }

func TestAVersionedStructIsMigratedWhereverItWasStored(t *testing.T) {
	want := bombOf(Fuse{Left: 1500})
	options := []snapshot.Option{toMillis, toSeconds, snapshot.Types(Fuse{})}
	check := func(got bomb[Fuse], err error) {
		t.Helper()
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	check(reloaded[bomb[Fuse]](t, bombOf(fuseV1{Left: 90}), options...))
	check(reloaded[bomb[Fuse]](t, bombOf(fuseV2{Left: 1.5}), options...))
	check(reloaded[bomb[Fuse]](t, want, options...))
}

func TestAVersionWithNoWayToTodaysStructIsAnError(t *testing.T) {
	refused[Fuse](t, fuseV2{}, "Fuse was saved at version 2", "Migrate")
	refused[fuseV2](t, fuseV1{}, "Fuse was saved at version 1")
	refused[fuseV2](t, Fuse{}, "newer game")
	refused[fuseV1](t, fuseV2{}, "newer game")
	_, err := reloaded[Fuse](t, fuseV1{}, toMillis)
	kit.Fails(t, err, "version 1")
}

func TestARenamedStructIsNotMigratedTwice(t *testing.T) {
	becomes(t, Fuse{Left: 7}, Wick{Left: 7})
	again := snapshot.Migrate(func(f struct{ Left, Total float64 }) Taper { return Taper{Left: f.Left / 60} })
	_, err := reloaded[Taper](t, fuseV2{Left: 1.5}, again, snapshot.SkipUnknown(nil))
	kit.Fails(t, err, "no version of Taper", "was=Fuse")

	fromOldName := snapshot.Migrate(func(f fuseV1) Taper { return Taper{Left: f.Left / 60} })
	_, err = reloaded[Taper](t, fuseV2{Left: 1.5}, fromOldName)
	kit.Fails(t, err, "no version of Taper", "was=Fuse")
}

func TestACycleThroughAVersionPanics(t *testing.T) {
	back := snapshot.Migrate(func(fuseV2) struct{ Left, Total string } { return struct{ Left, Total string }{} })
	round := snapshot.Migrate(func(struct{ Left, Total string }) fuseV1 { return fuseV1{} })
	kit.Panics(t, func() { _, _ = reloaded[fuseV2](t, fuseV1{}, toSeconds, back, round) }, "cycle")
}

func TestVersionsAndFormsChain(t *testing.T) {
	fromFrames := snapshot.Migrate(func(frames int) fuseV1 { return fuseV1{Left: float64(frames)} })
	got, err := reloaded[[]Fuse](t, []int{90}, fromFrames, toSeconds, toMillis)
	require.NoError(t, err)
	assert.Equal(t, []Fuse{{Left: 1500}}, got)
	got, err = reloaded[[]Fuse](t, []int{90}, snapshot.Migrate(func(n int) Fuse { return Fuse{Left: float64(n)} }))
	require.NoError(t, err)
	assert.Equal(t, []Fuse{{Left: 90}}, got)
}

func TestTwoStructsWithOneNameAndVersionPanic(t *testing.T) {
	type other struct {
		_ struct{} `entity:"name=Fuse,v=2"`
		N int
	}
	both := holding(struct {
		A fuseV2
		B other
	}{})
	kit.Panics(t, func() { _ = snapshot.Save(io.Discard, both) }, "fuseV2", "other", "Fuse")
	second := snapshot.Migrate(func(other) Fuse { return Fuse{} })
	kit.Panics(t, func() { _, _ = reloaded[Fuse](t, Fuse{}, toMillis, second) }, "version 2 of Fuse")
}

func TestAMigrationThatOnlyAVersionCouldChoosePanics(t *testing.T) {
	kit.Panics(t, func() { snapshot.Migrate(func(frames int) float64 { return float64(frames) / 60 }) }, "v=")
	kit.Panics(t, func() { snapshot.Migrate(func(price float64) int64 { return int64(price * 100) }) }, "v=")
}

type Mine struct {
	store.Entity
	Fuse
}

func TestALevelSaysWhichVersionOfAStructItHas(t *testing.T) {
	w := store.NewWorld()
	mines := store.Of[Mine](w)
	load := func(versions, mine string) error {
		fsys := files("mine.json", `{"versions": {"Fuse": 3}, "entities": {"Mine": [{"Fuse": [1, 2]}]}}`,
			"level.json", `{`+versions+` "entities": {"Mine": [`+mine+`]}}`)
		return snapshot.LoadFS(fsys, "level.json", w, toMillis)
	}
	const second = `"versions": {"Fuse": 2},`
	for _, mine := range []string{`{"Fuse": {"Left": 2}}`, `{"Fuse": [2, 0]}`, `{"$like": "mine.json", "Fuse": {"Left": 2, "Total": 0}}`} {
		require.NoError(t, load(second, mine))
		assert.Equal(t, Fuse{Left: 2000}, mines.First().Fuse)
	}
	kit.Fails(t, load("", `{"Fuse": {"Left": 2}}`), `add "versions": {"Fuse": 3}`)
	kit.Fails(t, load(second, `{"Left": 2}`), "version 2", "under the name of its field")
	kit.Fails(t, load(second, `{"$like": "mine.json", "Fuse": {"Left": 2}}`), "just a part of the prefab's")
}

func TestAFormerNameWinsOverTodays(t *testing.T) {
	type renamed struct {
		Speed int `entity:"was=Pace"`
	}
	var skipped []string
	skip := snapshot.SkipUnknown(func(path string) { skipped = append(skipped, path) })
	check := func(got renamed, err error) {
		t.Helper()
		require.NoError(t, err)
		assert.Equal(t, 2, got.Speed)
	}
	check(reloaded[renamed](t, struct{ Speed, Pace int }{1, 2}, skip))
	check(reloaded[renamed](t, struct{ Pace, Speed int }{2, 1}, skip))
	assert.Equal(t, strings.Fields(strings.Repeat("Holder.Value.Speed ", 4)), skipped)
	check(reloaded[renamed](t, struct{ Speed int8 }{2}))
	refused[renamed](t, struct{ Speed, Pace int }{1, 2}, "Speed", "unknown field", "SkipUnknown")
}

func TestAConcreteTypeMayBeMigratedToAnother(t *testing.T) {
	type Roam struct{ Range int }
	type Patrol struct{ Metres int }
	options := []snapshot.Option{snapshot.Types(Patrol{}), snapshot.Migrate(func(r Roam) Patrol { return Patrol{r.Range * 2} })}
	for _, held := range []any{Roam{3}, &Roam{3}, Patrol{6}} {
		got, err := reloaded[anything](t, anything{held}, options...)
		require.NoError(t, err)
		assert.Equal(t, Patrol{6}, got.Held)
	}
}

func TestAnUnknownConcreteTypeIsSkippedAsNil(t *testing.T) {
	type Roam struct{ Range []int }
	var skipped []string
	got, err := reloaded[[]anything](t, []anything{{Roam{[]int{3}}}, {"kept"}}, snapshot.Types(""),
		snapshot.SkipUnknown(func(path string) { skipped = append(skipped, path) }))
	require.NoError(t, err)
	assert.Equal(t, []anything{{}, {"kept"}}, got)
	assert.Equal(t, []string{"Holder.Value.Held.Roam", "Holder.Value.Held.Roam"}, skipped)
	refused[anything](t, anything{Roam{}}, "unknown concrete type Roam", "SkipUnknown")
}

// The files testdata/v3-guild.* and v4-guild.* are this world in those versions. None of it may change.
type (
	Guildhall struct {
		store.Entity `entity:"v=2"`
		Guild        guild[trade]
		Wards        elements
		Fuse         fuseV2
		Tutor        any    `entity:"own"`
		Vault        *[]int `entity:"sidecar"`
		Keeper       Owner
		Password     string `entity:"private"`
	}
	laterGuildhall struct {
		store.Entity `entity:"name=Guildhall,v=2"`
		Guild        guild[widerTrade]
		Wards        elements
		Fuse         Fuse
		Tutor        any    `entity:"own"`
		Vault        *[]int `entity:"sidecar"`
		Keeper       Owner
		Password     string `entity:"private"`
	}
)

func guildWorld() *store.World {
	w := store.NewWorld()
	hall := store.Spawn(w, Guildhall{
		Guild: guildOf[trade](0, 1, 2), Wards: 3, Fuse: fuseV2{Left: 1.5}, Tutor: tutor{Trade: 2}, Vault: new([]int), Password: "owl",
	})
	hall.Get(w).Keeper = Owner(hall.ID())
	return w
}

func guildDiffs(t *testing.T, w *store.World) []byte {
	var recording bytes.Buffer
	first := captured(t, w)
	require.NoError(t, snapshot.Diff(&recording, nil, first, snapshot.Private(true)))
	w.Clone(store.Of[Guildhall](w).First().ID)
	second := captured(t, w)
	require.NoError(t, snapshot.Diff(&recording, first, second, snapshot.Private(true)))
	require.NoError(t, first.Restore(w))
	store.Spawn(w, Guildhall{Wards: 1})
	require.NoError(t, snapshot.Diff(&recording, second, captured(t, w), snapshot.Private(true)))
	return recording.Bytes()
}

func TestFilesOfVersions3And4(t *testing.T) {
	for _, name := range []string{"v3-guild.save", "v3-guild.json", "v4-guild.save", "v4-guild.json"} {
		w := store.NewWorld()
		halls := store.Of[laterGuildhall](w)
		require.NoError(t, snapshot.LoadFile("testdata/"+name, w, toMillis, snapshot.Types(laterTutor{})))
		hall := halls.First()
		assert.Equal(t, &laterGuildhall{
			Entity: hall.Entity, Guild: guildOf[widerTrade](0, 2, 3), Wards: 3, Fuse: Fuse{Left: 1500},
			Tutor: laterTutor{Trade: 1}, Vault: new([]int), Keeper: Owner(hall.ID), Password: "owl",
		}, hall, name)
	}

	for _, name := range []string{"v3-guild.diffs", "v4-guild.diffs"} {
		want := guildWorld()
		guildDiffs(t, want)
		got, recording := store.NewWorld(store.Like(want)), bytes.NewReader(golden(t, name))
		for recording.Len() > 0 {
			require.NoError(t, snapshot.Apply(recording, got, snapshot.Types(tutor{})))
		}
		assert.Empty(t, differences(want, got))
	}
}

func TestVersion4IsWrittenByteForByte(t *testing.T) {
	assert.Equal(t, golden(t, "v4-guild.save"), saved(t, snapshot.Save, guildWorld()))
	assert.Equal(t, string(golden(t, "v4-guild.json")), string(saved(t, snapshot.SaveJSON, guildWorld())))
	assert.Equal(t, golden(t, "v4-guild.diffs"), guildDiffs(t, guildWorld()))
}
