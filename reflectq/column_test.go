package reflectq_test

import (
	"cmp"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

type (
	Hull struct {
		Armour Armour
		Cargo  []int
	}
	Armour int16
	Engine struct {
		Velocity *Velocity `entity:"column"`
	}
	// A Ship has each kind of column, and a Raft is the same without the tags.
	Ship struct {
		store.Entity
		Position *Position `entity:"column"`
		*Hull    `entity:"column"`
		Engine
		Stunned *Stunned `entity:"column"`
		Mount   *Mount   `entity:"sidecar"`
	}
	Raft struct {
		store.Entity
		Position Position
		Hull
		Velocity Velocity
		Stunned  Stunned
		Mount    *Mount `entity:"sidecar"`
	}
	Buoy struct {
		store.Entity
		Position *Position `entity:"sidecar"`
		Velocity Velocity
	}
)

func (s *Ship) Greet() string { return "ahoy" }

// fleet has all three ways to hold a Position, with holes and overflow. Each entity's numbers are its own.
func fleet(w *store.World) (all []store.ID) {
	for i := range 120 {
		pos, vel, hull := Position{X: float64(i)}, Velocity{Y: float64(i)}, Hull{Armour(i), []int{i}}
		var mount *Mount
		if i%4 == 0 {
			mount = &Mount{i}
		}
		all = append(all, w.SpawnAny([]any{
			Ship{Entity: store.Entity{Flags: store.Flags(i % 2)}, Position: &pos, Hull: &hull, Engine: Engine{&vel}, Mount: mount},
			Raft{Position: pos, Hull: hull, Velocity: vel, Mount: mount}, Buoy{Position: &pos, Velocity: vel},
		}[i%3]))
		if i == 70 {
			w.Flush()
		}
	}
	for _, i := range []int{0, 9, 10, 11, 99} {
		w.Despawn(all[i])
	}
	return all
}

func TestColumnsMixWithInlineFieldsAndSidecars(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		all := fleet(w)
		for range 2 {
			for pos, vel := range reflectq.EachWith[*Position, Velocity](w) {
				pos.Y += vel.Y
			}
			reflectq.AddScaled[Position, Velocity](w, 1)
			reflectq.Parallel(w, 3, func(part *reflectq.Part) { reflectq.AddScaled[Position, Velocity](w, 1, reflectq.In(part)) })
			w.Shrink()
			w.Flush()
		}
		for i, id := range all {
			if w.Alive(id) {
				assert.Equal(t, Position{X: float64(i), Y: float64(6 * i)}, *reflectq.Get[Position](w, id))
			}
		}
		for armour, ship := range reflectq.EachWith[*Armour, *Ship](w, reflectq.With[Stunned]()) {
			assert.Same(t, &ship.Armour, armour, "an embedded column is looked into")
		}
		descending := slices.Collect(reflectq.Each[Armour](w, reflectq.OrderBy(func(a, b *Armour) int { return int(*b - *a) })))
		assert.Equal(t, []Armour{118, 117, 115}, descending[:3])
	})
}

// agrees requires each field of each view to be what a lookup gives, by value and by pointer, whatever the clauses.
func agrees[V any](t *testing.T, w *store.World) {
	t.Helper()
	byPosition := reflectq.OrderBy(func(a, b *Position) int { return cmp.Compare(b.X, a.X) })
	var needs []reflectq.Clause
	for f := range reflect.TypeFor[V]().Fields() {
		if f.Tag == "" {
			needs = append(needs, viewTerms[f.Type].with)
		}
	}
	for _, clause := range []reflectq.Clause{{}, reflectq.NoFlags(1), reflectq.Without[Mount](), byPosition} {
		owners := slices.Collect(reflectq.Each[store.ID](w, append(needs, clause)...))
		turn := 0
		check := func(v V) {
			for f, value := range reflect.ValueOf(v).Fields() {
				want := viewTerms[f.Type].get(w, owners[turn%len(owners)])
				if f.Type.Kind() == reflect.Pointer && value.Interface() != want || !reflect.DeepEqual(value.Interface(), want) {
					t.Fatalf("%T.%s of %v is %v, not %v", v, f.Name, owners[turn%len(owners)], value, want)
				}
			}
			turn++
		}
		for v := range reflectq.EachView[V](w, clause) {
			check(v)
		}
		for v := range reflectq.EachView[*V](w, clause) {
			check(*v)
			*v = *new(V) // which the next turn must not see
		}
		require.Equal(t, 2*len(owners), turn, "%T", *new(V))
	}
}

type viewTerm struct {
	with reflectq.Clause
	get  func(*store.World, store.ID) any
}

var viewTerms = map[reflect.Type]viewTerm{
	reflect.TypeFor[store.ID](): {get: func(_ *store.World, id store.ID) any { return id }},
	reflect.TypeFor[Greeter](): {reflectq.With[Greeter](), func(w *store.World, id store.ID) any {
		greeter, _ := reflectq.As[Greeter](w, id)
		return greeter
	}},
}

func addViewTerms[F any]() {
	viewTerms[reflect.TypeFor[*F]()] = viewTerm{reflectq.With[F](), func(w *store.World, id store.ID) any { return reflectq.Get[F](w, id) }}
	viewTerms[reflect.TypeFor[F]()] = viewTerm{reflectq.With[F](), func(w *store.World, id store.ID) any { return *reflectq.Get[F](w, id) }}
}

func TestEveryWayToFillAView(t *testing.T) {
	for _, add := range []func(){addViewTerms[Position], addViewTerms[Velocity], addViewTerms[Armour], addViewTerms[Hull], addViewTerms[Mount], addViewTerms[store.Flags]} {
		add()
	}
	w := store.NewWorld()
	fleet(w)
	for range 2 {
		agrees[struct{ P *Position }](t, w)
		agrees[struct{ A, B, C, D, E *Velocity }](t, w)
		agrees[struct{ A, B, C, D, E, F, G *Position }](t, w)
		agrees[struct{ A, B, C, D, E, F, G, H, I, J *Armour }](t, w)
		agrees[struct {
			M *Mount `entity:"optional"`
			V *Velocity
		}](t, w)
		agrees[struct {
			P *Position
			V *Velocity
			M *Mount `entity:"optional"`
		}](t, w)
		agrees[struct {
			V Velocity
			A *Armour
		}](t, w)
		agrees[struct {
			A *Armour
			P Position
			V Velocity
		}](t, w)
		agrees[struct {
			G          Greeter `entity:"optional"`
			H, I, J, K Hull
			ID         store.ID
			F          store.Flags
			A          Armour
			P, Q, R    Position
		}](t, w)
		agrees[struct {
			M Mount
			N *Mount
		}](t, w)
		w.Flush()
	}
}

func TestLentViewsNestAndAreFreshAtEachTurn(t *testing.T) {
	type view struct {
		P *Position
		V Velocity
	}
	w := store.NewWorld()
	ships := kit.SpawnMany(w, 5, Ship{})
	var seen []float64
	for outer := range reflectq.EachView[*view](w) {
		mine := outer.P
		for inner := range reflectq.EachView[*view](w) {
			inner.P.X++
		}
		assert.Same(t, mine, outer.P)
		seen = append(seen, outer.V.X)
		reflectq.Get[Velocity](w, ships[4]).X++
		w.Despawn(ships[2])
	}
	assert.Equal(t, []float64{0, 0, 0, 3}, seen)
}

type hulls struct {
	IDs []store.ID
	P   []Position
	V   []Velocity
	S   []Stunned `entity:"optional"`
}

func TestChunksAreAsLongAsTheLayoutAllows(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		fleet(w)
		lengths := func(clauses ...reflectq.Clause) (lengths []int) {
			var visited []store.ID
			for c := range reflectq.EachChunk[hulls](w, clauses...) {
				n := len(c.IDs)
				require.Equal(t, []int{n, n, n, n, n}, []int{cap(c.IDs), len(c.P), cap(c.P), len(c.V), cap(c.V)})
				for i, id := range c.IDs {
					require.True(t, &c.P[i] == reflectq.Get[Position](w, id) && &c.V[i] == reflectq.Get[Velocity](w, id))
					require.Equal(t, reflectq.Get[Stunned](w, id) != nil, c.S != nil)
				}
				lengths, visited = append(lengths, n), append(visited, c.IDs...)
			}
			require.Equal(t, slices.Collect(reflectq.Each[store.ID](w, append(clauses, reflectq.With[Position]())...)), visited)
			return lengths
		}
		lengths(reflectq.NoFlags(1))
		lengths(reflectq.With[Mount]())
		lengths()
		w.Flush()
		assert.Equal(t, []int{37}, lengths(reflectq.With[Ship]()))
		assert.Equal(t, slices.Repeat([]int{1}, 39), lengths(reflectq.With[Raft]()))

		w.Reset()
		w.Flush()
		many := kit.SpawnMany(w, 3000, Ship{})
		w.Flush()
		w.Despawn(many[2000])
		assert.Equal(t, []int{2000, 999}, lengths())
	})
}

func TestMisusedColumnsAndChunks(t *testing.T) {
	w := store.NewWorld()
	ship := store.Spawn(w, Ship{}).ID()
	for message, bug := range map[string]func(){
		"would share its column Position with the entity; ask for *reflectq_test.Ship": func() { _ = slices.Collect(reflectq.Each[Ship](w)) },
		"would share its column Velocity":                                              func() { _ = slices.Collect(reflectq.EachView[*struct{ Engine }](w)) },
		"a chunk is a struct":                                                          func() { _ = slices.Collect(reflectq.EachChunk[[]Position](w)) },
		"the field P is no slice":                                                      func() { _ = slices.Collect(reflectq.EachChunk[struct{ P *Position }](w)) },
		"holds the values themselves":                                                  func() { _ = slices.Collect(reflectq.EachChunk[struct{ P []*Position }](w)) },
		"in its column Position, which is always":                                      func() { sidecar.Attach(w, ship, Position{}) },
	} {
		kit.Panics(t, bug, message)
	}
	assert.Equal(t, 1, reflectq.Count(w, reflectq.With[Ship](), reflectq.With[Engine]()), "a clause makes no copy")
}

func TestWarmColumnsDoNotAllocate(t *testing.T) {
	w, template := store.NewWorld(), Ship{Position: &Position{X: 1}}
	fleet(w)
	kit.NoAllocs(t, func() {
		w.Despawn(store.Spawn(w, template).ID())
		for c := range reflectq.EachChunk[hulls](w) {
			c.P[0].X++
		}
		for v := range reflectq.EachView[*struct {
			*Position
			Velocity
		}](w) {
			v.Position.X += v.Velocity.X
		}
		reflectq.AddScaled[Position, Velocity](w, 1)
		w.Flush()
	})
}
