package snapshot_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	format "github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// Each function returns the same world, and a change to it: one with column tags, and one without.
// The types are declared inside them, so that they can have the same names.

func withoutColumns() (*store.World, func()) {
	type (
		Body struct{ Level Level }
		Tank struct {
			store.Entity
			Item
			Body
			Where  Position
			Name   fragment.Name
			Random rand.PCG
			Empty  Cursed
			Secret int `entity:"nosync"`
			Cache  int `entity:"nosave"`
		}
	)
	w := store.NewWorld()
	tank := store.Spawn(w, Tank{Item: Item{"gun", []Item{{}}}, Body: Body{3}, Where: Position{X: 1}, Name: "t", Secret: 4})
	store.Spawn(w, Tank{})
	return w, func() { tank.Get(w).Parts[0].Label, tank.Get(w).Where.Y = "shell", 2 }
}

func withColumns() (*store.World, func()) {
	type (
		Body struct {
			Level *Level `entity:"column"`
		}
		Tank struct {
			store.Entity
			*Item `entity:"column"`
			Body
			Where  *Position      `entity:"column"`
			Name   *fragment.Name `entity:"column"`
			Random *rand.PCG      `entity:"column"`
			Empty  *Cursed        `entity:"column"`
			Secret *int           `entity:"column,nosync"`
			Cache  *int           `entity:"column,nosave"`
		}
	)
	w := store.NewWorld()
	tank := store.Spawn(w, Tank{Item: &Item{"gun", []Item{{}}}, Body: Body{new(Level(3))}, Where: &Position{X: 1}, Name: new(fragment.Name("t")), Secret: new(4)})
	store.Spawn(w, Tank{})
	return w, func() { tank.Get(w).Parts[0].Label, tank.Get(w).Where.Y = "shell", 2 }
}

func TestColumnTagChangesNoFileHashOrDump(t *testing.T) {
	results := func(build func() (*store.World, func())) (all []any) {
		w, change := build()
		replica, _ := build()
		before := captured(t, w)
		change()
		full, changed := diff(t, nil, before), diff(t, before, captured(t, w))
		for _, frame := range [][]byte{full, changed} {
			require.NoError(t, snapshot.Apply(bytes.NewReader(frame), replica))
			all = append(all, frame, dump(t, replica))
		}
		for _, save := range []func(io.Writer, *store.World) error{snapshot.Save, snapshot.SaveJSON} {
			file := saved(t, save, w)
			require.NoError(t, snapshot.Load(bytes.NewReader(file), replica))
			all = append(all, file, dump(t, replica), hash(t, w))
		}
		require.NoError(t, errors.Join(before.Restore(w), loadText(replica, `{"entities": {"Tank": [{"Label": "a", "Level": "level 2", "Where": null}]}}`)))
		require.NoError(t, errors.Join(w.Check(), replica.Check()))
		return append(all, dump(t, w), dump(t, replica))
	}
	assert.Equal(t, results(withoutColumns), results(withColumns))
}

func TestRefusedDiffLeavesColumnsAsTheyWere(t *testing.T) {
	w, change := withColumns()
	replica, _ := withColumns()
	before, unchanged := captured(t, w), dump(t, replica)
	change()
	damaged := sealed(format.DiffContent, append(bodyOf(diff(t, before, captured(t, w))), 0))
	kit.Fails(t, snapshot.Apply(bytes.NewReader(damaged), replica), "more follows")
	assert.Equal(t, unchanged, dump(t, replica))
}

// A Dial marshals itself, and holds a column.
type Dial struct {
	Turns *byte `entity:"column"`
	Owner *byte
}

func (d Dial) MarshalBinary() ([]byte, error) { return []byte{*d.Turns}, nil }
func (d *Dial) UnmarshalBinary(data []byte) error {
	*d.Turns = 1
	d.Turns = &data[0]
	return nil
}

func TestStructThatMarshalsItselfKeepsItsColumn(t *testing.T) {
	type Safe struct {
		store.Entity
		Dial
	}
	w := store.NewWorld()
	safe := store.Spawn(w, Safe{Dial: Dial{Turns: new(byte(7))}})
	require.NoError(t, errors.Join(snapshot.Load(bytes.NewReader(saved(t, snapshot.Save, w)), w), captured(t, w).Restore(w), w.Check()))
	assert.EqualValues(t, 7, *safe.Get(w).Turns)
}
