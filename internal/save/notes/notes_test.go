package notes_test

import (
	"cmp"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/migrate"
	"github.com/entities/entities/internal/save/notes"
	"github.com/entities/entities/store"
)

func TestANameIsAnIdentifierOrHasNoDigit(t *testing.T) {
	for text, want := range map[string]bool{
		"Mage": true, "Tier2": true, "épée_2": true, "Gold key": true, "Fire|Ice": true,
		"": false, "2nd": false, "Tier 2": false, "Key(0007)": false, "٣ coins": false,
	} {
		assert.Equal(t, want, notes.IsName(text), text)
	}
}

type (
	flags int8
	hero  struct {
		store.Entity
		Woes  []flags
		Score flags `entity:"bynumber"`
		Naps  map[string]time.Duration
		Name  string
	}
)

func (f flags) String() string {
	return cmp.Or(map[flags]string{1: "Wet", 2: "Cold", 4: "Lost"}[f], fmt.Sprintf("flags(%d)", f))
}

func collect(h hero) []notes.Written {
	encoder := codec.Encoder{Scope: plan.Saved, Enums: codec.Enums{}}
	encoder.Value(nil, plan.ValueOf(reflect.ValueOf(&h).Elem()))
	return notes.Collect([]*plan.Type{plan.For[hero]()}, encoder.Enums)
}

func TestTheNotesHaveEachValueTheBitsOfThoseWithoutANameAndTheWayToThem(t *testing.T) {
	got := fmt.Sprint(collect(hero{Woes: []flags{3, -128}, Score: 4}))
	assert.Equal(t, "[{$entities [{hero hero}]} {flags [{-128 flags(-128)} {1 Wet} {2 Cold} {3 flags(3)}]} "+
		"{hero [{Naps map[string]Duration} {Woes flags}]} {map[string]Duration [{$value $duration}]}]", got)
}

func TestAChangeIsFoundOnlyWhereANumberMeansSomethingElse(t *testing.T) {
	list := collect(hero{Woes: []flags{1}})
	change := func(t *plan.Type) error {
		file := notes.Open(list, save.Version, new(migrate.Values))
		return file.Change(t, file.Entities.Part("hero"), plan.Saved)
	}
	assert.NoError(t, change(plan.For[hero]()))
	assert.NoError(t, change(plan.For[struct{ Woes [1]int }]()))
	assert.ErrorContains(t, change(plan.For[struct{ Woes []time.Month }]()), `1 was "Wet", and is "January" today`)
	assert.ErrorContains(t, change(plan.For[struct{ Naps map[string]int64 }]()), "time.Duration")
}
