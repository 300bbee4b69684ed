package fragment_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
)

type (
	Position = fragment.Position
	Mount    struct{ Speed int }
	Frozen   struct{}
	Enemy    struct {
		store.Actor `entity:"cap=64,name=Foe,was=Monster,was=Mob,nosync"`
		Target      Position
		health      fragment.Gauge[int]
		Mount       *Mount `entity:"sidecar"`
		Image       *[4]byte
		_           Frozen
		_           [3]uint16
	}
	Boss struct{ Enemy }
)

func find[T, F any](t *testing.T) (path string, found bool, err error) {
	layout, layoutErr := fragment.Of[T]()
	require.NoError(t, layoutErr)
	f, found, err := layout.Find(reflect.TypeFor[F]())
	return f.Path, found, err
}

func pathOf[T, F any](t *testing.T) string {
	path, found, err := find[T, F](t)
	require.NoError(t, err)
	if !found {
		return "absent"
	}
	return path
}

func TestFragmentsAreFieldsKnownByType(t *testing.T) {
	assert.Empty(t, pathOf[Boss, Boss](t))
	assert.Equal(t, "Enemy", pathOf[Boss, Enemy](t))
	assert.Equal(t, "Enemy.Actor.Position", pathOf[Boss, Position](t), "the field named after the type wins")
	assert.Equal(t, "Enemy.health", pathOf[Boss, fragment.Gauge[int]](t))
	assert.Equal(t, "Enemy.Mount", pathOf[Boss, Mount](t))
	assert.Equal(t, "Enemy._", pathOf[Boss, Frozen](t))
	assert.Equal(t, "Enemy.Actor.Entity.Flags", pathOf[Boss, store.Flags](t))
	assert.Equal(t, "absent", pathOf[Boss, [4]byte](t), "other pointers are not fragments")
	assert.Equal(t, "absent", pathOf[Boss, *[4]byte](t))
	assert.Equal(t, "absent", pathOf[Boss, [3]uint16](t), "nor is padding")
	assert.Equal(t, "absent", pathOf[Boss, float64](t), "named structs are not looked into")
	assert.Equal(t, "absent", pathOf[Boss, bool](t), "nor is the mark of Entity")
}

func TestTwoFieldsOfOneType(t *testing.T) {
	type anyCase struct{ From, position Position }
	assert.Equal(t, "position", pathOf[anyCase, Position](t))

	type generic struct{ Mana, Gauge fragment.Gauge[int] }
	assert.Equal(t, "Gauge", pathOf[generic, fragment.Gauge[int]](t))

	type line struct{ From, To Position }
	_, found, err := find[line, Position](t)
	assert.True(t, found)
	kit.Fails(t, err, "From and To", "noquery")

	type hidden struct {
		store.Actor `entity:"noquery"`
		To          Position
	}
	assert.Equal(t, "To", pathOf[hidden, Position](t))
	assert.Equal(t, "absent", pathOf[hidden, fragment.Name](t))
}

func TestTypeTagsAreNotInherited(t *testing.T) {
	enemy, _ := fragment.Of[Enemy]()
	boss, _ := fragment.Of[Boss]()
	want := fragment.Tags{Cap: 64, Name: "Foe", Was: []string{"Monster", "Mob"}, NoSync: true}
	assert.Equal(t, want, enemy.Tags())
	assert.Zero(t, boss.Tags())

	enemy.Tags().Was[0] = "changed"
	again, _ := fragment.OfType(reflect.TypeFor[Enemy]())
	assert.Same(t, enemy, again)
	assert.Equal(t, want, again.Tags())
}

type (
	holdsEnemy   struct{ Target *Enemy }
	holdsSidecar struct {
		Mount *Mount `entity:"sidecar"`
	}
	nested []nested
)

func TestRefusedTypes(t *testing.T) {
	type E = store.Entity
	for _, c := range []struct {
		value any
		want  string
	}{
		{nil, "nil"},
		{7, "not a struct"},
		{&Enemy{}, "is a pointer"},
		{struct{ *store.Entity }{}, "embed it by value"},
		{struct{ *Enemy }{}, "embed it by value"},
		{struct {
			E
			store.ID
		}{}, "give the field a name"},
		{struct {
			E
			store.Ref[Enemy]
		}{}, "give the field a name"},
		{struct {
			E
			store.Actor
		}{}, "one base"},
		{struct {
			E
			A, B *Mount `entity:"sidecar"`
		}{}, ".B: A is already a sidecar"},
		{struct {
			E
			M Mount `entity:"sidecar"`
		}{}, "must be a pointer"},
		{struct {
			E
			M **Mount `entity:"sidecar"`
		}{}, "wrap it in a struct"},
		{struct {
			E
			_ *Mount `entity:"sidecar"`
		}{}, "give it a name"},
		{struct {
			E
			Gear holdsSidecar
		}{}, ".Gear.Mount: the sidecar tag"},
		{struct {
			E
			Gear []holdsSidecar
		}{}, ".Gear.Mount: the sidecar tag"},
		{struct {
			E
			Gear *holdsSidecar `entity:"sidecar"`
		}{}, ".Gear.Mount: the sidecar tag"},
		{struct {
			E
			holdsSidecar `entity:"noquery"`
		}{}, ".holdsSidecar.Mount: the sidecar tag"},
		{struct {
			E
			Target *Enemy
		}{}, "store.Ref[fragment_test.Enemy]"},
		{struct {
			E
			Targets []*Enemy
		}{}, ".Targets:"},
		{struct {
			E
			Targets [2]*Boss
		}{}, "would dangle"},
		{struct {
			E
			Threat map[*Enemy]int
		}{}, "would dangle"},
		{struct {
			E
			Brain holdsEnemy
		}{}, ".Brain.Target:"},
		{struct {
			E
			Brain *holdsEnemy `entity:"sidecar"`
		}{}, ".Brain.Target:"},
		{struct {
			E
			Squad *[]*Enemy `entity:"sidecar"`
		}{}, "would dangle"},
		{struct {
			E
			Rider *Boss `entity:"sidecar,extern"`
		}{}, "Rider"},
		{struct {
			E
			N int `entity:"nosaev"`
		}{}, `unknown tag word "nosaev"`},
		{struct {
			E
			N []struct {
				M int `entity:"optional"`
			}
		}{}, ".N.M: unknown tag word"},
		{struct {
			E
			N int `entity:"cap=4"`
		}{}, "describe a whole type"},
		{struct {
			E `entity:"cap=-1"`
		}{}, "needs a number"},
		{reflect.Zero(reflect.StructOf([]reflect.StructField{{Name: "N", Type: reflect.TypeFor[int](), Tag: "entity:nosave"}})).Interface(), "malformed"},
	} {
		_, err := fragment.OfType(reflect.TypeOf(c.value))
		assert.ErrorContains(t, err, c.want, "%T", c.value)
	}
}

func TestAcceptedTypes(t *testing.T) {
	_, err := fragment.Of[struct {
		store.Entity
		Prefab *Enemy      `entity:"extern"`
		Brain  *holdsEnemy `entity:"sidecar, extern"`
		Shared *holdsEnemy
		Friend store.Ref[Enemy]
		Tree   nested
	}]()
	assert.NoError(t, err)
}
