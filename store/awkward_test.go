package store_test

import (
	"maps"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

type (
	// box puts a value of an awkward type in a row, with the base in the middle.
	box[F any] struct {
		Lead byte
		store.Entity
		Value F
	}
	// boxed puts one in a pool.
	boxed[F any] struct {
		store.Entity
		Value *F `entity:"sidecar"`
	}
	padded struct {
		A byte
		B int64
		C uint16
	}
	mixed struct {
		Names [2]string
		Any   any
		N     int16
		List  []int
	}
)

func TestAwkwardTypes(t *testing.T) {
	text := func(i int) string { return strings.Repeat(strconv.Itoa(i), 3) }
	awkward(t, func(int) struct{} { return struct{}{} })
	awkward(t, func(i int) padded { return padded{byte(i), int64(-i), uint16(i)} })
	awkward(t, func(i int) (v [700]int) { v[0], v[699] = i, -i; return v })
	awkward(t, func(i int) [2]float32 { return [2]float32{float32(i), 0.5} })
	awkward(t, func(i int) [3]byte { return [3]byte{byte(i), 1, 2} })
	awkward(t, func(i int) int64 { return int64(i) << 33 })
	awkward(t, text)
	awkward(t, func(i int) map[string]int { return map[string]int{text(i): i} })
	awkward(t, func(i int) struct{ P *int } { return struct{ P *int }{&i} })
	awkward(t, func(i int) mixed { return mixed{[2]string{text(i), "b"}, text(-i), int16(i), []int{i}} })
	awkwardBy(t, func(i int) func() int { return func() int { return i } }, func(f func() int) any { return f() })
}

func awkward[F any](t *testing.T, value func(int) F) { awkwardBy(t, value, func(v F) any { return v }) }

// awkwardBy takes values through growth, holes, flushes and collections, and reads them back in every way.
func awkwardBy[F any](t *testing.T, value func(int) F, comparable func(F) any) {
	t.Run(reflect.TypeFor[F]().String(), func(t *testing.T) {
		kit.Worlds(t, func(t *testing.T, w *store.World) {
			want := map[store.ID]int{}
			for round := range 4 {
				for i := round * 40; i < round*40+40; i++ {
					want[store.Spawn(w, box[F]{Value: value(i)}).ID()] = i
					want[store.Spawn(w, boxed[F]{Value: new(value(i))}).ID()] = i
				}
				maps.DeleteFunc(want, func(id store.ID, i int) bool { return i%4 == round && w.Despawn(id) })
				if round%2 == 0 {
					w.Flush()
				}
				runtime.GC()

				seen := 0
				check := func(id store.ID, v F) {
					seen++
					require.Equal(t, comparable(value(want[id])), comparable(v))
				}
				for id, v := range reflectq.EachWith[store.ID, F](w) {
					check(id, v)
				}
				for p, e := range reflectq.EachWith[*F, *store.Entity](w) {
					check(e.ID, *p)
					check(e.ID, *reflectq.Get[F](w, e.ID))
				}
				for v := range reflectq.EachView[awkwardView[F]](w) {
					check(v.ID, v.Copy)
					check(v.ID, *v.Pointer)
				}
				for b := range store.EachEntity[box[F]](w) {
					check(b.ID, b.Value)
				}
				for id, p := range sidecar.Of[F](w).All() {
					check(id, *p)
				}
				assert.Equal(t, 6*len(want), seen)
			}
		})
	})
}

type awkwardView[F any] struct {
	Copy    F
	ID      store.ID
	Pointer *F
}
