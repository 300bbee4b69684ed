package store_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

type (
	Spot  struct{ X, Y int }
	Notes []string
	Dart  struct {
		store.Entity
		At    *Spot  `entity:"column"`
		Aim   *Spot  `entity:"column,noquery"`
		Notes *Notes `entity:"column"`
	}
)

func TestSpawnCopiesWhatIsBehindAColumn(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		template := Dart{At: &Spot{1, 2}, Notes: &Notes{"a"}}
		first := store.Spawn(w, template).Get(w)
		second, clone := store.Spawn(w, *first), w.Clone(first.ID)
		first.At.X, (*first.Notes)[0] = 9, "b"
		store.Of[Dart](w).SpawnN(40, func(i int, d *Dart) {
			d.At.X, d.Aim.X = i, -i
			d.At, d.Aim = d.Aim, d.At
		})
		w.Despawn(first.ID)
		assert.Equal(t, Spot{9, 2}, *first.At, "readable until the Flush")
		w.Flush()
		assert.Equal(t, Spot{1, 2}, *template.At)
		assert.Equal(t, []any{Spot{1, 2}, Spot{}}, []any{*second.Get(w).At, *second.Get(w).Aim})
		assert.Equal(t, Notes{"a"}, *store.Get[Dart](w, clone).Notes)
		swapped := store.Of[Dart](w).First()
		assert.Equal(t, []int{-39, 39}, []int{swapped.At.X, swapped.Aim.X})
		stats := w.Stats().Types[0]
		assert.GreaterOrEqual(t, stats.Bytes, stats.Cap*int(reflect.TypeFor[Dart]().Size()+2*reflect.TypeFor[Spot]().Size()+reflect.TypeFor[Notes]().Size()))
	})
}

func TestColumnSetByHandHarmsNothingAndIsNamed(t *testing.T) {
	w := store.NewWorld()
	a, b := store.Spawn(w, Dart{At: &Spot{X: 1}}).Get(w), store.Spawn(w, Dart{At: &Spot{X: 2}}).Get(w)
	before, err := snapshot.Hash(w)
	require.NoError(t, err)
	a.At, b.Notes = b.At, nil
	kit.Fails(t, w.Check(), "Dart 0v1: the column field At was set by hand", "Dart 1v1: the column field Notes")
	assert.Equal(t, []Spot{{X: 1}, {X: 2}}, slices.Collect(reflectq.Each[Spot](w)))
	after, err := snapshot.Hash(w)
	require.NoError(t, err)
	assert.Equal(t, before, after)
	assert.Equal(t, Spot{X: 1}, *store.Get[Dart](w, w.Clone(a.ID)).At)
}

func TestStrictWatchesColumns(t *testing.T) {
	w := store.NewWorld(store.Strict())
	kept := *store.Spawn(w, Dart{At: &Spot{X: 1}}).Get(w)
	w.Flush()
	assert.Zero(t, *kept.At)
	kit.Panics(t, func() { store.Spawn(w, kept) }, "the field At points into the store", "Clone")
	kept.At.X = 5
	kit.Panics(t, w.Flush, "Dart of 0v1 was written through a pointer from before the last Flush")
}

func TestMisplacedColumnTagIsRefusedWithTheLineToWrite(t *testing.T) {
	type (
		Inner struct {
			At *Spot `entity:"column"`
		}
		onValue struct {
			store.Entity
			At Spot `entity:"column"`
		}
		both struct {
			store.Entity
			At *Spot `entity:"column,sidecar"`
		}
		named struct {
			store.Entity
			Body Inner
		}
		nested struct {
			store.Entity
			*Inner `entity:"column"`
		}
		ofEntity struct {
			store.Entity
			Actor *store.Actor `entity:"column"`
		}
	)
	const line = "At *Spot `entity:\"column\"`"
	for v, why := range map[any]string{onValue{}: "must be a pointer", both{}: "not both", named{}: "not inside a named field", nested{}: "another column"} {
		kit.Panics(t, func() { store.NewWorld().SpawnAny(v) }, why, line)
	}
	kit.Panics(t, func() { store.NewWorld().SpawnAny(ofEntity{}) }, "store.Ref")
}
