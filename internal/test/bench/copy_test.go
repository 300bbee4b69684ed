package bench

import (
	"fmt"
	"testing"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
)

// A Limb refers to another entity.
type Limb struct {
	store.Entity
	Position Position
	Velocity Velocity
	Body     store.ID
}

func spawnBody(b *testing.B, w *store.World) store.ID {
	body := store.Spawn(w, Small{}).ID()
	for range 9 {
		if err := w.SetParent(store.Spawn(w, Limb{Body: body}).ID(), body); err != nil {
			b.Fatal(err)
		}
	}
	return body
}

func emptied(w *store.World) func() { return func() { w.Reset(); w.Flush() } }

// The baseline is ten calls of Spawn and nine of SetParent. The prefab lies among other entities, which must not matter.
func BenchmarkStamp(b *testing.B) {
	for _, others := range []int{0, 1_000_000} {
		b.Run(fmt.Sprint("others=", others), func(b *testing.B) {
			prefab, w := kit.Mixed(others, kit.Kinds(100, false)), store.NewWorld()
			root := spawnBody(b, prefab)
			hundred := func(stamp func()) kit.Side {
				return kit.Side{Prepare: emptied(w), Run: func() {
					for range 100 {
						stamp()
					}
				}}
			}
			kit.RaceSides(b, 1000, hundred(func() { spawnBody(b, w) }), hundred(func() { store.Copy(w, prefab, root) }))
		})
	}
}

func BenchmarkMerge(b *testing.B) {
	for _, n := range []int{10_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			level, w := store.NewWorld(), store.NewWorld()
			build := func(w *store.World) {
				for range n / 10 {
					spawnBody(b, w)
				}
			}
			build(level)
			kit.RaceSides(b, n, kit.Side{Prepare: emptied(w), Run: func() { build(w) }}, kit.Side{Prepare: emptied(w), Run: func() { store.Merge(w, level) }})
		})
	}
}

// The baseline is a despawn and a spawn.
func BenchmarkBecome(b *testing.B) {
	eachSize(b, func(b *testing.B, n int) {
		replaced, changed := store.NewWorld(), store.NewWorld()
		old, kept := kit.SpawnMany(replaced, n, Small{}), kit.SpawnMany(changed, n, Small{})
		kit.Race(b, n, func() {
			for i, id := range old {
				replaced.Despawn(id)
				old[i] = store.Spawn(replaced, Limb{}).ID()
			}
			replaced.Flush()
		}, func() {
			for _, id := range kept {
				store.Become(changed, id, Limb{})
			}
			changed.Flush()
		})
	})
}
