package snapshot_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// overridden loads a value from a prefab, and then another over it.
func overridden[V any](prefab, override string, options ...snapshot.Option) (V, error) {
	w := holding(*new(V))
	err := snapshot.LoadFS(files(
		"prefab", `{"entities": {"Holder": [{"Value": `+prefab+`}]}}`,
		"level", `{"entities": {"Holder": [{"$like": "prefab", "Value": `+override+`}]}}`,
	), "level", w, options...)
	return store.Of[holder[V]](w).First().Value, err
}

type (
	percent int
	Odds    struct {
		Chance percent
		Tries  int
	}
	Gamble struct {
		Plain   Odds
		Wrapped struct{ Odds }
		Pointer *Odds `entity:"own"`
		Held    any   `entity:"own"`
	}
)

func (p percent) Validate() error {
	if p > 100 {
		return errors.New("it is over 100")
	}
	return nil
}

func TestAnInvalidPartOfAPrefabMustBeOverriddenItself(t *testing.T) {
	types := snapshot.Types(Odds{}, Position{})
	for _, place := range [][2]string{{`{"Plain": `, `}`}, {`{"Wrapped": `, `}`}, {`{"Pointer": `, `}`}, {`{"Held": {"Odds": `, `}}`}} {
		at := func(value string) string { return place[0] + value + place[1] }
		for _, invalid := range []string{`{"Chance": 500}`, `[500, 1]`} {
			_, err := overridden[Gamble](at(invalid), at(`{"Tries": 2}`), types)
			kit.Fails(t, err, "prefab: line 1", "Chance", "over 100")
			for _, mended := range []string{`{"Chance": 50}`, `[50, 2]`} {
				_, err = overridden[Gamble](at(invalid), at(mended), types)
				assert.NoError(t, err, "%s over %s", at(mended), at(invalid))
			}
		}
	}
	_, err := overridden[Gamble](`{"Held": {"Odds": [500, 1]}}`, `{"Held": {"Position": {"X": 1}}}`, types)
	assert.NoError(t, err)
}

func TestAnOverrideThatIsMigratedMustBeWhole(t *testing.T) {
	type (
		Corner struct{ X, Y int }
		oldBox struct {
			Corner
			Z int
		}
		box struct{ W, H, D int }
	)
	migration := snapshot.Migrate(func(old oldBox) box { return box{old.X, old.Y, old.Z} })
	const prefab = `{"W": 1, "H": 2, "D": 3}`
	for _, partial := range []string{`{"X": 7}`, `{"X": 7, "Y": 8}`, `{"Corner": {"X": 7}, "Z": 9}`} {
		_, err := overridden[box](prefab, partial, migration)
		kit.Fails(t, err, "cannot change just a part")
	}
	for _, whole := range []string{`{"X": 7, "Y": 8, "Z": 9}`, `{"Corner": [7, 8], "Z": 9}`} {
		got, err := overridden[box](prefab, whole, migration)
		require.NoError(t, err)
		assert.Equal(t, box{7, 8, 9}, got)
	}
}

func TestAnOverrideIsWholeByTheVersionThatItsFileHas(t *testing.T) {
	type (
		first struct {
			_             struct{} `entity:"name=Wick"`
			Frames, Bonus int
		}
		second struct {
			_       struct{} `entity:"name=Wick,v=2"`
			Seconds int
		}
		third struct {
			_      struct{} `entity:"name=Wick,v=3"`
			Millis int
		}
	)
	load := func(override string) (int, error) {
		const head = `{"versions": {"Wick": 1}, "entities": {"Holder": [{`
		w := holding(third{})
		err := snapshot.LoadFS(files(
			"prefab", head+`"Value": {"Frames": 60, "Bonus": 1}}]}}`,
			"level", head+`"$like": "prefab", "Value": `+override+`}]}}`,
		), "level", w,
			snapshot.Migrate(func(old first) second { return second{Seconds: old.Frames/60 + old.Bonus} }),
			snapshot.Migrate(func(old second) third { return third{Millis: 1000 * old.Seconds} }))
		return store.Of[holder[third]](w).First().Value.Millis, err
	}
	millis, err := load(`{"Frames": 120, "Bonus": 3}`)
	require.NoError(t, err)
	assert.Equal(t, 5000, millis)
	_, err = load(`{"Frames": 120}`)
	kit.Fails(t, err, "cannot change just a part")
}
