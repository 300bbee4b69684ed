package world_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

type (
	Gear struct{ Worth int }
	Unit struct {
		store.Entity
		Gear *Gear `entity:"sidecar"`
	}
)

// A scene is a world in which every change has something to do.
type scene struct {
	*world.World
	units          *world.Table
	gear           *world.Pool
	equipped, bare ids.ID
	unhook         func()
}

func newScene() scene {
	w := new(world.World)
	s := scene{World: w, units: w.Table("test", reflect.TypeFor[Unit]()), gear: w.Pool(reflect.TypeFor[Gear]())}
	s.equipped, s.bare = w.SpawnAny(Unit{Gear: &Gear{1}}), w.SpawnAny(Unit{})
	s.unhook = w.AddHook("test", world.Added, reflect.TypeFor[int](), func(ids.ID, mem.Addr) {})
	return s
}

// changes has every mutator, and whether it must move the epoch.
var changes = map[string]struct {
	make       func(scene)
	movesEpoch bool
}{
	"NewRow":   {func(s scene) { id, row := s.NewRow(s.units); s.Finish(s.units, id, row) }, false},
	"SpawnAny": {func(s scene) { s.SpawnAny(Unit{Gear: &Gear{}}) }, false},
	"SpawnN":   {func(s scene) { s.SpawnN(s.units, 1, nil) }, false},
	"Sort": {func(s scene) {
		s.Sort(s.units, func(a, b mem.Addr) int { return mem.As[Unit](b).ID.Compare(mem.As[Unit](a).ID) })
	}, true},
	"Group":         {func(s scene) { s.Group(s.gear) }, true},
	"Reserve":       {func(s scene) { s.Reserve("test", s.units, 99) }, false},
	"Clone":         {func(s scene) { s.Clone(s.equipped) }, false},
	"Attach":        {func(s scene) { s.Attach(s.gear, s.bare) }, false},
	"GrowPool":      {func(s scene) { s.GrowPool(s.gear, 99) }, false},
	"SetParent":     {func(s scene) { _ = s.SetParent(s.bare, s.equipped) }, false},
	"AddHook":       {func(s scene) { s.AddHook("test", world.Removed, reflect.TypeFor[Gear](), func(ids.ID, mem.Addr) {}) }, false},
	"unhook":        {func(s scene) { s.unhook() }, false},
	"Shrink":        {func(s scene) { s.Shrink() }, false},
	"ReadyToAttach": {func(s scene) { s.ReadyToAttach(s.gear, []ids.ID{s.bare}) }, false},
	"DetachAll":     {func(s scene) { s.DetachAll(s.gear) }, true},
	"Detach":        {func(s scene) { s.Detach(s.gear, s.equipped) }, true},
	"Despawn":       {func(s scene) { s.Despawn(s.equipped) }, true},
	"Clear":         {func(s scene) { s.Clear(s.units) }, true},
	"Reset":         {func(s scene) { s.Reset() }, true},
	"Flush":         {func(s scene) { s.Flush() }, true},
	"Replace": {func(s scene) {
		var other world.Contents
		newScene().View(&other)
		s.Replace("test", &other)
	}, true},
}

func TestNothingChangesWhileFrozen(t *testing.T) {
	for name, change := range changes {
		s := newScene()
		before, epoch := (*store.World)(s.World).Stats(), s.Epoch()
		s.Freeze()
		kit.Panics(t, func() { change.make(s) }, "reflectq.Parallel")
		assert.Equal(t, before, (*store.World)(s.World).Stats(), name)
		assert.Equal(t, epoch, s.Epoch(), name)
		s.Thaw()
		assert.NotPanics(t, func() { change.make(s) }, name)
	}
}

func TestOnlyDeathsAndMovesMoveTheEpoch(t *testing.T) {
	for name, change := range changes {
		s := newScene()
		epoch := s.Epoch()
		change.make(s)
		assert.Equal(t, change.movesEpoch, s.Epoch() != epoch, name)
	}
}

func TestSlotsRowsAndPoolsAgreeAfterAnyTwoChanges(t *testing.T) {
	for firstName, first := range changes {
		for secondName, second := range changes {
			s := newScene()
			for _, change := range []func(scene){first.make, second.make, changes["Flush"].make} {
				change(s)
				require.NoError(t, s.Check(), "%s, then %s", firstName, secondName)
			}
		}
	}
}

func TestFieldsArePrivate(t *testing.T) {
	for _, typ := range []reflect.Type{reflect.TypeFor[world.World](), reflect.TypeFor[world.Table](), reflect.TypeFor[world.Pool]()} {
		for f := range typ.Fields() {
			assert.False(t, f.IsExported() || f.Anonymous, "%v.%s", typ, f.Name)
		}
	}
}
