package snapshot_test

import (
	"bytes"
	"io"
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// migrated saves an entity in each format, loads it as another type, and returns the results.
func migrated[To, From store.AnyEntity](t *testing.T, v From, options ...snapshot.Option) (all []To, err error) {
	old := store.NewWorld()
	old.Despawn(store.Spawn(old, v).ID())
	id := store.Spawn(old, v).ID()
	for _, save := range formats {
		w := store.NewWorld()
		store.Of[To](w)
		if err = snapshot.Load(bytes.NewReader(saved(t, save, old)), w, options...); err == nil {
			all = append(all, *store.Get[To](w, id))
		}
	}
	return all, err
}

func TestAddedFieldNeverTakesOverAShadowedOnesData(t *testing.T) {
	type (
		Base struct {
			store.Actor
			Speed int
		}
		old struct {
			Base `entity:"name=E"`
		}
		shadowsStock struct {
			Base     `entity:"name=E"`
			Name, ID string
		}
		shadowsOwn struct {
			Base  `entity:"name=E"`
			Speed int
		}
	)
	v := old{Base{store.Actor{Name: "bob"}, 3}}
	all, _ := migrated[shadowsStock](t, v)
	require.Len(t, all, 2)
	for _, got := range all {
		assert.Equal(t, []string{"bob", "", ""}, []string{string(got.Actor.Name), got.Name, got.ID})
	}
	_, err := migrated[shadowsOwn](t, v)
	kit.Fails(t, err, "unknown field", "Base.Speed, .Speed")

	both, _ := migrated[shadowsOwn](t, shadowsOwn{v.Base, 4})
	require.Len(t, both, 2)
	assert.Equal(t, []int{3, 4}, []int{both[1].Base.Speed, both[1].Speed})
}

func TestEmbeddedStructMayGainOrLoseASidecar(t *testing.T) {
	type (
		Gear struct{ Weight int }
		old  struct {
			store.Entity `entity:"name=E"`
			Gear
		}
		Kit struct {
			Weight int
			Mount  *Mount `entity:"sidecar"`
		}
		current struct {
			store.Entity `entity:"name=E"`
			Kit          `entity:"was=Gear"`
		}
	)
	gained, _ := migrated[current](t, old{Gear: Gear{5}})
	lost, _ := migrated[old](t, current{Kit: Kit{Weight: 5}}, snapshot.SkipUnknown(nil))
	require.Len(t, gained, 2)
	require.Len(t, lost, 2)
	assert.Equal(t, []int{5, 5, 5, 5}, []int{gained[0].Weight, gained[1].Weight, lost[0].Weight, lost[1].Weight})
}

func TestRemovedFieldIsNotTakenForOneInAnotherLetterCase(t *testing.T) {
	type old struct {
		store.Entity `entity:"name=Holder"`
		id, flags    int
	}
	var skipped []string
	all, _ := migrated[holder[int]](t, old{id: 1, flags: 2}, snapshot.SkipUnknown(func(path string) { skipped = append(skipped, path) }))
	assert.Len(t, all, 2)
	assert.Equal(t, []string{"Holder.id", "Holder.flags", "Holder.id", "Holder.flags"}, skipped)
}

type bagged[V any] struct {
	store.Entity
	Bag *V `entity:"sidecar"`
}

func TestAttachedSidecarMayBeANilSlice(t *testing.T) {
	all, _ := migrated[bagged[[]Position]](t, bagged[[]Position]{Bag: new([]Position)})
	require.Len(t, all, 2)
	assert.Equal(t, []*[]Position{new([]Position), new([]Position)}, []*[]Position{all[0].Bag, all[1].Bag})

	w := store.NewWorld()
	store.Spawn(w, bagged[map[string][]Position]{})
	assert.Contains(t, string(saved(t, snapshot.SaveJSON, w)), `"bagged[map[string][]Position]"`, "no package is named")
}

func TestMapWhoseKeysWouldCollideIsNotSaved(t *testing.T) {
	noon := time.Unix(5, 0)
	kit.Fails(t, snapshot.Save(io.Discard, holding(map[time.Time]int{noon.In(time.FixedZone("A", 0)): 1, noon.UTC(): 2})), "two keys")
	got, err := reloaded[[][2]string](t, map[float32]float32{float32(math.NaN()): float32(math.NaN()), -float32(math.NaN()): float32(math.NaN())})
	require.NoError(t, err)
	assert.Len(t, got, 2)
}

// A boxedText keeps its state behind a pointer.
type boxedText struct {
	text   *string
	Secret string  `entity:"nosync"`
	Image  *string `entity:"nosave"`
}

func (b boxedText) MarshalText() ([]byte, error) { return []byte(*b.text), nil }

func (b *boxedText) UnmarshalText(text []byte) error {
	b.text = new(string(text))
	return nil
}

func TestTypesThatMarshalThemselvesInStatesAndDiffs(t *testing.T) {
	type value struct {
		Box   boxedText
		Float big.Float
	}
	v := value{boxedText{text: new("old"), Image: new("image")}, *big.NewFloat(0.1)}
	w := holding(v)
	state := captured(t, w)
	*v.Box.text = "changed"
	require.NoError(t, state.Restore(w))
	got := store.Of[holder[value]](w).First().Value
	assert.Equal(t, "old", *got.Box.text)
	assert.Same(t, v.Box.Image, got.Box.Image)
	assert.Equal(t, v.Float, got.Float)
	kit.Fails(t, snapshot.Diff(io.Discard, nil, state), "Box.Secret is tagged nosync")
}

func TestADefaultReachesWhatIsNotSavedInsideAnArray(t *testing.T) {
	type slot struct {
		Count int
		Cache int `entity:"nosave"`
	}
	got, err := reloaded[[1]slot](t, [1]slot{{Count: 2}}, snapshot.Default(holder[[1]slot]{Value: [1]slot{{Cache: 7}}}))
	require.NoError(t, err)
	assert.Equal(t, [1]slot{{Count: 2, Cache: 7}}, got)
}

func TestAFieldOfAnotherFormIsRefusedWithTheRemedy(t *testing.T) {
	refused[Position](t, 3, "Holder.Value", "found a number", "pass a snapshot.Migrate")
}
