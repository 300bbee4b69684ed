package reflectq_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

func TestOrderOfClausesAllocatesNoMorePlans(t *testing.T) {
	w, random := kit.Mixed(20, kit.Movers()), rand.New(rand.NewPCG(1, 2))
	clauses := []reflectq.Clause{
		reflectq.With[Position](), reflectq.With[Velocity](), reflectq.With[Position](), reflectq.Without[int](), reflectq.Without[bool](),
		reflectq.Without[string](), reflectq.Without[Mount](), reflectq.Without[Stunned](), reflectq.Exclusive(), reflectq.NoFlags(1),
	}
	kit.NoAllocs(t, func() {
		random.Shuffle(len(clauses), func(i, j int) { clauses[i], clauses[j] = clauses[j], clauses[i] })
		if reflectq.Count(w, clauses...) != 20 {
			t.Error("the count is wrong")
		}
	})
}

func TestHooksComeAndGoWithLittleAllocation(t *testing.T) {
	const n = 10_000
	w, calls := store.NewWorld(), 0
	store.Spawn(w, Crate{})
	assert.Less(t, kit.Allocated(func() {
		var removers []func()
		for range n {
			removers = append(removers, reflectq.OnAdd(w, func(store.ID, *Position) { calls++ }))
		}
		for _, remove := range removers[1:] {
			remove()
			remove()
		}
	}), 2000*n)
	store.Spawn(w, Crate{})
	assert.Equal(t, 1, calls)
}

func TestViewWithAnOptionalFieldIsNoTerm(t *testing.T) {
	type rider struct {
		*Position
		Mount *Mount `entity:"optional"`
	}
	w := store.NewWorld()
	for _, misuse := range []func(){
		func() { _ = slices.Collect(reflectq.Each[rider](w)) }, func() { kit.Keys(reflectq.EachWith[store.ID, *rider](w)) },
		func() { reflectq.Count(w, reflectq.With[rider]()) }, func() { reflectq.Of[rider](w) },
	} {
		kit.Panics(t, misuse, "rider is a view", "EachView")
	}
}
