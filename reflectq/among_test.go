package reflectq_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

func lives(w *store.World, clauses ...reflectq.Clause) []Life {
	return slices.Collect(reflectq.Each[Life](w, clauses...))
}

func TestAmongVisitsTheLivingOnceInItsOrder(t *testing.T) {
	w := store.NewWorld()
	all := spawnLives(w, 5)
	w.Despawn(all[2])
	list := []store.ID{all[3], {}, all[2], w.SpawnAny(Crate{}), all[0], all[3], all[4]}
	assert.Equal(t, []Life{3, 0, 4}, lives(w, reflectq.Among(list)))
	assert.Equal(t, []Life{3, 4}, lives(w, reflectq.Among(list), reflectq.Among(all[1:])))
	assert.Equal(t, []Life{0, 3, 4}, lives(w, reflectq.Among(list), reflectq.OrderBy(func(a, b *Life) int { return cmp.Compare(*a, *b) })))
	assert.Equal(t, 4, reflectq.Count(w, reflectq.Among(list)))
	assert.Empty(t, lives(w, reflectq.Among(nil)))
	kit.NoAllocs(t, func() { reflectq.Count(w, reflectq.Among(list)) })

	var got []Life
	for l := range reflectq.Each[Life](w, reflectq.Among(list)) {
		clear(list)
		got = append(got, l)
	}
	assert.Equal(t, []Life{3, 0, 4}, got, "the list is read when the loop begins")
}

func TestWithInAPartVisitsTheListedThatAreItsOwn(t *testing.T) {
	w := store.NewWorld()
	list := spawnLives(w, 5000)
	slices.Reverse(list)
	var got []store.ID
	reflectq.Parallel(w, 4, func(part *reflectq.Part) {
		listed, own := idsOf(w, reflectq.Among(list), reflectq.In(part)), idsOf(w, reflectq.In(part))
		slices.Reverse(listed)
		assert.Equal(t, own, listed)
		assert.NotEmpty(t, own)
		part.Defer(func() { got = append(got, listed...) })
	})
	assert.Equal(t, idsOf(w), got)
}

func TestParentsFirstMovesOnlyAncestorsUp(t *testing.T) {
	w := store.NewWorld()
	all, between := spawnLives(w, 5), w.SpawnAny(Crate{})
	for _, link := range [][2]store.ID{{all[1], between}, {between, all[4]}, {all[4], all[3]}} {
		require.NoError(t, w.SetParent(link[0], link[1]))
	}
	assert.Equal(t, []Life{0, 3, 4, 1, 2}, lives(w, reflectq.ParentsFirst()))
	assert.Equal(t, []Life{3, 4, 2, 1, 0}, lives(w, reflectq.ParentsFirst(), reflectq.OrderBy(func(a, b *Life) int { return cmp.Compare(*b, *a) })))
	assert.Equal(t, []Life{3, 1}, lives(w, reflectq.ParentsFirst(), reflectq.Among([]store.ID{all[1], all[3]})))
	kit.NoAllocs(t, func() {
		for range reflectq.Each[*Life](w, reflectq.ParentsFirst()) {
			continue
		}
	})
	reflectq.Parallel(w, 1, func(part *reflectq.Part) {
		lives(w, reflectq.In(part))
		kit.Panics(t, func() { lives(w, reflectq.ParentsFirst(), reflectq.In(part)) }, "ParentsFirst")
	})
}
