package reflectq_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

type (
	Position = fragment.Position
	Velocity = fragment.Velocity
	Mount    struct{ Speed int }
	Stunned  struct{}
	Greeter  interface{ Greet() string }

	Player struct {
		store.Actor
		Velocity Velocity
		Mount    *Mount   `entity:"sidecar"`
		Stunned  *Stunned `entity:"sidecar"`
	}
	Boss  struct{ Player }
	Crate struct {
		store.Entity
		Position
	}
	Cart struct {
		store.Entity
		Target store.ID
		Mount  Mount // not a sidecar here
	}
	Beam struct {
		store.Entity
		From, To Position
	}
)

func (p *Player) Greet() string { return "I am " + string(p.Name) }

func named(name fragment.Name) Player { return Player{Actor: store.Actor{Name: name}} }

func idsOf(w *store.World, clauses ...reflectq.Clause) []store.ID {
	return slices.Collect(reflectq.Each[store.ID](w, clauses...))
}

func TestPointerTermsWriteAndValueTermsCopyAtTheEntitysTurn(t *testing.T) {
	w := store.NewWorld()
	kit.SpawnMany(w, 2, Player{Velocity: Velocity{X: 1}})
	last := store.Spawn(w, Player{}).Get(w)
	for pos, vel := range reflectq.EachWith[*Position, Velocity](w) {
		last.Velocity.X += 10
		pos.X += vel.X
	}
	for v := range reflectq.EachView[struct {
		*Position
		Velocity
	}](w) {
		last.Velocity.Y += 10
		v.Position.Y += v.Velocity.Y
	}
	assert.Equal(t, []Position{{X: 1}, {X: 1}, {X: 20, Y: 20}}, slices.Collect(reflectq.Each[Position](w)))
}

func TestPlansPickUpLaterTypes(t *testing.T) {
	w := store.NewWorld()
	index, players := reflectq.Of[Position](w), reflectq.Each[*Player](w)
	assert.Empty(t, slices.Collect(players))
	p, boss := store.Spawn(w, Player{}).Get(w), store.Spawn(w, Boss{}).Get(w)
	got := slices.Collect(players)
	require.Len(t, got, 2)
	assert.Same(t, &boss.Player, got[0])
	assert.Same(t, p, got[1])
	assert.Same(t, &boss.Position, index.Get(boss.ID))
}

func TestIDTermIsAlwaysTheEntitysOwn(t *testing.T) {
	w := store.NewWorld()
	crate := store.Spawn(w, Crate{}).ID()
	cart := store.Spawn(w, Cart{Target: crate}).ID()
	assert.Equal(t, []store.ID{cart, crate}, idsOf(w))
	assert.Equal(t, cart, *reflectq.Get[store.ID](w, cart))
}

func TestInterfaceTerms(t *testing.T) {
	w := store.NewWorld()
	ann, crate := store.Spawn(w, named("ann")), store.Spawn(w, Crate{})
	store.Spawn(w, named("bob"))
	store.Spawn(w, Boss{named("cy")})
	var greetings []string
	for g, id := range reflectq.EachWith[Greeter, store.ID](w) {
		assert.Same(t, w.Lookup(id), g)
		greetings = append(greetings, g.Greet())
	}
	assert.Equal(t, []string{"I am cy", "I am ann", "I am bob"}, greetings)
	assert.Equal(t, []store.ID{crate.ID()}, idsOf(w, reflectq.Without[Greeter]()))
	assert.Len(t, slices.Collect(reflectq.Each[any](w)), 4)

	g, ok := reflectq.As[Greeter](w, ann.ID())
	require.True(t, ok)
	assert.Same(t, ann.Get(w), g)
	_, ok = reflectq.As[Greeter](w, crate.ID())
	assert.False(t, ok)
}

func TestViewsWithOptionalTerms(t *testing.T) {
	type view struct {
		*store.Entity
		Greeter  Greeter   `entity:"optional"`
		velocity *Velocity `entity:"optional"`
	}
	w := store.NewWorld()
	kit.SpawnMany(w, 3, Crate{})
	kit.SpawnMany(w, 3, Cart{Mount: Mount{1}})
	kit.SpawnMany(w, 3, Player{Mount: &Mount{2}})
	kit.SpawnMany(w, 3, Player{})
	seen := 0
	for v := range reflectq.EachView[view](w) {
		g, _ := reflectq.As[Greeter](w, v.ID)
		assert.True(t, g == v.Greeter)
		assert.Same(t, reflectq.Get[Velocity](w, v.ID), v.velocity)
		seen++
	}
	for v := range reflectq.EachView[struct {
		A, B, C, D, E, F, G, H, I *store.Entity
		Mount                     *Mount `entity:"optional"`
	}](w) {
		assert.Same(t, v.A, v.I)
		assert.Same(t, reflectq.Get[Mount](w, v.A.ID), v.Mount)
		seen++
	}
	assert.Equal(t, 24, seen)
	assert.Len(t, slices.Collect(reflectq.EachView[struct{}](w)), 12)
}

func TestSidecarQueriesAgreeAtEveryOccupancy(t *testing.T) {
	for _, every := range []int{1, 2, 7, 50} {
		w := store.NewWorld()
		all := slices.Concat(kit.SpawnMany(w, 300, Player{}), kit.SpawnMany(w, 100, Boss{}))
		var mounted, free []store.ID
		for i, id := range slices.Backward(all) {
			if i%3 == 0 {
				sidecar.Attach(w, id, Stunned{})
			}
			if i%every == 0 {
				sidecar.Attach(w, id, Mount{i})
				if mounted = append(mounted, id); i%3 != 0 {
					free = append(free, id)
				}
			}
		}
		for range 2 { // with overflow, and packed
			for id, mount := range reflectq.EachWith[store.ID, Mount](w) {
				assert.Equal(t, all[mount.Speed], id)
			}
			assert.ElementsMatch(t, mounted, idsOf(w, reflectq.With[*Mount]()))
			assert.ElementsMatch(t, free, idsOf(w, reflectq.With[Mount](), reflectq.Without[Stunned]()))
			assert.Len(t, idsOf(w, reflectq.Without[Mount]()), len(all)-len(mounted))
			assert.Empty(t, idsOf(w, reflectq.With[Mount](), reflectq.Without[Mount]()))
			w.Flush()
		}
		cart := store.Spawn(w, Cart{}).ID()
		assert.ElementsMatch(t, append(mounted, cart), idsOf(w, reflectq.With[Mount]()))
	}
}

func TestRareSidecarIsFoundThroughItsPool(t *testing.T) {
	w := store.NewWorld()
	all := kit.SpawnMany(w, 100, Player{})
	sidecar.Attach(w, all[90], Mount{})
	sidecar.Attach(w, all[10], Mount{})
	assert.Equal(t, []store.ID{all[90], all[10]}, idsOf(w, reflectq.With[Mount]()), "the pool's order, not the type's")
}

func TestFlagClauses(t *testing.T) {
	w := store.NewWorld()
	store.Of[Crate](w).SpawnN(8, func(i int, c *Crate) { c.Flags = store.Flags(i) })
	flags := func(clauses ...reflectq.Clause) []store.Flags {
		got := slices.Collect(reflectq.Each[store.Flags](w, clauses...))
		assert.Len(t, got, reflectq.Count(w, clauses...))
		return got
	}
	assert.Equal(t, []store.Flags{3, 7}, flags(reflectq.HasFlags(1), reflectq.HasFlags(2)))
	assert.Equal(t, []store.Flags{0, 4}, flags(reflectq.NoFlags(3), reflectq.Clause{}))
	assert.Equal(t, []store.Flags{1, 5}, flags(reflectq.HasFlags(1), reflectq.NoFlags(2)))
	assert.Empty(t, flags(reflectq.HasFlags(1), reflectq.NoFlags(1)))
}

func TestExclusive(t *testing.T) {
	w := store.NewWorld()
	crate, player := store.Spawn(w, Crate{}).ID(), store.Spawn(w, Player{}).ID()
	rider := store.Spawn(w, Boss{Player{Mount: &Mount{}}}).ID()
	only, position, velocity := reflectq.Exclusive(), reflectq.With[Position](), reflectq.With[*Velocity]()
	assert.Equal(t, []store.ID{crate}, idsOf(w, only, position))
	store.Spawn(w, Cart{})
	assert.Empty(t, idsOf(w, only, reflectq.With[Mount]()), "yielding the ID does not name a field of that type")
	assert.Empty(t, idsOf(w, only, position, velocity), "a base's other fields count")
	assert.Equal(t, []store.ID{player}, idsOf(w, position, velocity, reflectq.With[fragment.Name](), only))
	assert.Equal(t, []store.ID{player}, idsOf(w, only, velocity, reflectq.With[store.Actor]()))
	assert.Equal(t, []store.ID{rider}, idsOf(w, only, velocity, reflectq.With[store.Actor](), reflectq.With[Mount]()))
	assert.Equal(t, []store.ID{rider, player}, idsOf(w, only, reflectq.With[Player]()))
}

func TestAmbiguousFragmentPanicsOnlyWhenYielded(t *testing.T) {
	w := store.NewWorld()
	crate, beam := store.Spawn(w, Crate{}).ID(), store.Spawn(w, Beam{}).ID()
	kit.Panics(t, func() {
		for range reflectq.Each[*Position](w) {
			t.Error("visited an entity")
		}
	}, "reflectq.Each[*fragment.Position]", "Beam", "From and To", "noquery")
	kit.Panics(t, func() { reflectq.Get[Position](w, beam) }, "From and To")
	assert.NotNil(t, reflectq.Get[Position](w, crate))
	assert.Equal(t, 2, reflectq.Count(w, reflectq.With[Position]()))
	assert.Zero(t, reflectq.Count(w, reflectq.Without[Position]()))
	assert.Len(t, slices.Collect(reflectq.Each[*Position](w, reflectq.Without[Beam]())), 1)
}

func TestMisusedQueries(t *testing.T) {
	type optionalCopy struct {
		Mount Mount `entity:"optional"`
	}
	w := store.NewWorld()
	for message, bug := range map[string]func(){
		"a pointer is not a fragment":           func() { _ = slices.Collect(reflectq.Each[**Mount](w)) },
		"a view is a struct":                    func() { _ = slices.Collect(reflectq.EachView[*Mount](w)) },
		"declare it as *reflectq_test.Mount":    func() { _ = slices.Collect(reflectq.EachView[optionalCopy](w)) },
		`the field Mount has the tag "sidecar"`: func() { _ = slices.Collect(reflectq.EachView[Player](w)) },
		"reflectq.Get[*reflectq_test.Mount]":    func() { reflectq.Get[*Mount](w, store.ID{}) },
		"reflectq.Of[reflectq_test.Greeter]":    func() { reflectq.Of[Greeter](w) },
		"reflectq.As[reflectq_test.Mount]":      func() { reflectq.As[Mount](w, store.ID{}) },
	} {
		kit.Panics(t, bug, message)
		kit.Panics(t, bug, message) // nothing half-made was cached
	}
	assert.Zero(t, reflectq.Count(w))
}

func TestWarmQueriesDoNotAllocate(t *testing.T) {
	w := store.NewWorld()
	id := kit.SpawnMany(w, 50, Player{Mount: &Mount{1}})[0]
	store.Spawn(w, Player{Stunned: &Stunned{}})
	sum := 0
	kit.NoAllocs(t, func() {
		for pos, mount := range reflectq.EachWith[*Position, Mount](w, reflectq.Without[Stunned](), reflectq.NoFlags(1)) {
			pos.X += float64(mount.Speed)
		}
		for range reflectq.Each[Greeter](w, reflectq.With[Stunned]()) {
			sum++
		}
		for v := range reflectq.EachView[struct {
			Name fragment.Name
			*Position
		}](w) {
			sum += len(v.Name)
		}
		reflectq.AddScaled[Position, Velocity](w, 1, reflectq.NoFlags(1))
		sum += reflectq.Count(w, reflectq.Exclusive()) + reflectq.Get[Mount](w, id).Speed
		reflectq.As[Greeter](w, id)
	})
	assert.Positive(t, sum)
}
