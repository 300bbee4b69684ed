package model

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

// reorder sorts the units or groups a pool. Either must give what a stable sort of the flushed rows does.
func (g *game) reorder() {
	if g.depth > 0 {
		return
	}
	g.flush()
	want := kit.Keys(g.w.All())
	var rank func(record) int
	if g.choose(2) == 0 {
		rank = func(r record) int { return oneIf(r.kind == unit) * int(r.value%5) }
		g.family.sortUnits(g.w, func(u fields) int { return int(u.value % 5) })
	} else {
		rank = func(r record) int { return oneIf(r.gear == "") }
		sidecar.Of[Gear](g.w).Group()
		geared := slices.DeleteFunc(kit.Keys(g.w.All()), func(id store.ID) bool { return g.live[id].gear == "" || g.isOff(id) })
		require.True(g.t, slices.Equal(geared, kit.Keys(sidecar.Of[Gear](g.w).All())), "the pool is not in its owners' order")
	}
	slices.SortStableFunc(want, func(a, b store.ID) int {
		x, y := g.live[a], g.live[b]
		return cmp.Or(cmp.Compare(x.kind, y.kind), oneIf(g.isOff(a))-oneIf(g.isOff(b)), rank(x)-rank(y))
	})
	require.Equal(g.t, want, kit.Keys(g.w.All()))
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// sample picks some units at random, and notes in the trace all else that follows from where rows and slots are.
func (g *game) sample() {
	r := rand.New(rand.NewPCG(uint64(g.choose(256)), 0))
	anyUnit := slices.ContainsFunc(slices.Collect(maps.Keys(g.live)), func(id store.ID) bool {
		return g.live[id].kind == unit && g.isOn(id)
	})
	for range 3 {
		id := g.family.randomUnit(g.w, r)
		g.must(id.IsZero() != anyUnit && (id.IsZero() || g.isOn(id) && g.live[id].kind == unit), "result of Random", id)
		g.trace = append(g.trace, id)
	}

	parts := make([][]store.ID, 3)
	clause := []reflectq.Clause{{}, reflectq.With[Gear](), reflectq.IncludeDisabled()}[g.choose(3)]
	reflectq.Parallel(g.w, len(parts), func(part *reflectq.Part) {
		parts[part.Index()] = slices.Collect(reflectq.Each[store.ID](g.w, clause, reflectq.In(part)))
	})
	for _, part := range parts {
		g.trace = append(append(g.trace, part...), store.ID{})
	}
}
