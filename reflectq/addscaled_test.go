package reflectq_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

func TestAddScaledRoundsTheProductFirst(t *testing.T) {
	type (
		Point struct{ X, Y, Z float32 }
		Drift [3]float32
		Mote  struct {
			store.Entity
			Point Point
			Drift Drift
		}
		Leaf struct {
			store.Entity
			Point Point
			Drift *Drift `entity:"sidecar"`
		}
	)
	const k = 1.0 / 3
	w := store.NewWorld()
	for i := range 100 {
		base, drift := store.Entity{Flags: store.Flags(i % 5 / 4)}, Drift{0.1, 3, float32(i)}
		store.Spawn(w, Mote{base, Point{1, -1, 7}, drift})
		w.Despawn(store.Spawn(w, Mote{}).ID())
		store.Spawn(w, Leaf{base, Point{1, -1, 7}, &drift})
	}
	reflectq.AddScaled[Point, Drift](w, k, reflectq.NoFlags(1))
	for v := range reflectq.EachView[struct {
		store.Flags
		Point
		Drift
	}](w) {
		want := Point{1, -1, 7}
		if v.Flags == 0 {
			want = Point{1 + float32(v.Drift[0]*k), -1 + float32(v.Drift[1]*k), 7 + float32(v.Drift[2]*k)}
		}
		assert.Equal(t, want, v.Point)
	}
}

func TestAddScaledGivesTheSameBitsOverAListAsOverAdjacentRows(t *testing.T) {
	type (
		Point [3]float64
		Drift [3]float64
		Mote  struct {
			store.Entity
			Point Point
			Drift Drift
		}
	)
	otherNaN := math.Float64frombits(0x7ff0000000000abc)
	float := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{math.NaN(), otherNaN, math.Inf(1), math.Inf(-1), 0}))
	rapid.Check(t, func(t *rapid.T) {
		adjacent, listed := store.NewWorld(), store.NewWorld()
		var all []store.ID
		for range rapid.IntRange(2, 40).Draw(t, "entities") {
			floats := rapid.SliceOfN(float, 6, 6).Draw(t, "floats")
			mote := Mote{Point: Point(floats[:3]), Drift: Drift(floats[3:])}
			store.Spawn(adjacent, mote)
			all = append(all, store.Spawn(listed, mote).ID())
		}
		listed.Flush()
		k := float.Draw(t, "k")
		reflectq.AddScaled[Point, Drift](adjacent, k)
		reflectq.AddScaled[Point, Drift](listed, k, reflectq.Among(rapid.Permutation(all).Draw(t, "order")))
		for _, id := range all {
			for lane, want := range reflectq.Get[Point](adjacent, id) {
				assert.Equal(t, math.Float64bits(want), math.Float64bits(reflectq.Get[Point](listed, id)[lane]))
			}
		}
	})
}

func TestAddScaledRefusesOtherFragments(t *testing.T) {
	type mixed struct {
		X float64
		Y float32
	}
	w := store.NewWorld()
	kit.Panics(t, func() { reflectq.AddScaled[Position, Mount](w, 1) }, "Mount is not made of only float32s")
	kit.Panics(t, func() { reflectq.AddScaled[mixed, Velocity](w, 1) }, "mixed is not made of")
	kit.Panics(t, func() { reflectq.AddScaled[*Position, Velocity](w, 1) }, "by value")
	kit.Panics(t, func() { reflectq.AddScaled[Stunned, Stunned](w, 1) }, "Stunned is not made of")
	kit.Panics(t, func() { reflectq.AddScaled[Position, [2]float32](w, 1) }, "2 of float64", "2 of float32")
	kit.Panics(t, func() { reflectq.AddScaled[Position, [3]float64](w, 1) }, "3 of float64")
}
