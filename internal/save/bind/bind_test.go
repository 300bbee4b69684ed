package bind_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/bind"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/save/notes"
	"github.com/entities/entities/internal/save/option"
)

func read[V any](text string, dialect bind.Dialect, v *V) error {
	options := option.Gather[option.Option]("test", nil)
	source := &bind.Source{
		Scope:      plan.Saved,
		Versions:   bind.NewVersions(options, new(names.World)),
		Notes:      notes.Open(nil, save.Version, &options.ValueMigrations),
		ShortLists: bind.RefuseShort,
	}
	b := bind.New(source, option.NewReading(options), dialect)
	b.Reset(text)
	return fault.Catch(func() { fault.Within(b.Path, func() { b.Value(b.Next(), plan.ValueOf(reflect.ValueOf(v).Elem())) }) })
}

type (
	point struct{ X, Y int8 }
	route struct {
		Start point
		Stops []point
	}
)

func TestAStructIsReadOverAndAListReplaced(t *testing.T) {
	v := route{Start: point{1, 2}, Stops: []point{{3, 4}}}
	require.NoError(t, read(`{"start": {"Y": 2e1}, "Stops": [{"X": 5.0}]}`, bind.Saved{}, &v))
	assert.Equal(t, route{Start: point{1, 20}, Stops: []point{{5, 0}}}, v)
}

func TestAFaultHasThePathToItsValue(t *testing.T) {
	for text, want := range map[string]string{
		`{"Stops": [{"X": 128}]}`:     "Stops.X: the number 128 does not fit",
		`{"Start": {"X": 1, "x": 2}}`: "Start.x: duplicate key",
		`{"Start": "here"}`:           "Start: expected an object",
		`{"End": {}}`:                 "End: unknown field",
	} {
		assert.ErrorContains(t, read(text, bind.Saved{}, new(route)), want)
	}
}

// homely reads "home" as a point, and lists the values that it is given.
type homely struct {
	bind.Saved
	given *[]string
}

func (homely) Shorthand(token jsonc.Token, _ *plan.Type) bind.Shorthand {
	if token.Text != "home" {
		return nil
	}
	return func(_ jsonc.Token, v plan.Value) { v.Reflect().Set(reflect.ValueOf(point{7, 7})) }
}

func (h homely) Given(v plan.Value, _ int) { *h.given = append(*h.given, fmt.Sprint(v.Reflect())) }

func TestADialectAddsFormsAtAnyDepthAndIsToldOfEachWholeValue(t *testing.T) {
	var given []string
	require.NoError(t, read(`{"Stops": ["home", {"X": 1}]}`, homely{given: &given}, new(route)))
	assert.Equal(t, []string{"{7 7}", "{1 0}", "[{7 7} {1 0}]", "{{0 0} [{7 7} {1 0}]}"}, given)
}
