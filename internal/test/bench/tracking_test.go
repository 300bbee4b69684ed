package bench

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

// eachChange runs a benchmark in which a step changes none, one in a hundred, or all of the entities, in a world and in a slice.
func eachChange(b *testing.B, run func(b *testing.B, w *store.World, plain []Small, step func())) {
	for _, n := range []int{16384, 1 << 20} {
		for _, percent := range []int{0, 1, 100} {
			b.Run(fmt.Sprintf("n=%d/percent=%d", n, percent), func(b *testing.B) {
				w, plain, random := store.NewWorld(), make([]Small, n), rand.New(rand.NewPCG(1, 2))
				store.Of[Small](w).SpawnN(n, func(i int, e *Small) {
					e.Position.X = float64(random.IntN(n / 8))
					plain[i] = *e
				})
				run(b, w, plain, func() {
					for stored := range store.Of[Small](w).Chunks() {
						for i := 0; percent > 0 && i < n; i += 100 / percent {
							plain[i].Position.X = float64(random.IntN(n / 8))
							stored[i].Position = plain[i].Position
						}
					}
				})
			})
		}
	}
}

// The baseline compares with a bare copy, and knows nothing of entities that come, go or move.
func BenchmarkWatch(b *testing.B) {
	eachChange(b, func(b *testing.B, w *store.World, plain []Small, step func()) {
		watcher, shadow, sum := reflectq.Watch[Position](w), make([]Position, len(plain)), 0.0
		byHand := func() {
			for i := range plain {
				if p := &plain[i].Position; *p != shadow[i] {
					sum, shadow[i] = sum+p.X, *p
				}
			}
		}
		kit.RaceSides(b, len(plain), kit.Side{Prepare: func() { byHand(); step() }, Run: byHand}, kit.Side{Prepare: func() { drain(watcher); step() }, Run: func() { sum += drain(watcher) }})
	})
}

func drain(watcher *reflectq.Watcher[Position]) (sum float64) {
	for c := range watcher.Changes() {
		sum += c.New.X
	}
	return sum
}

// The baseline refills a map of lists, of eight entities each on average.
func BenchmarkGroupBy(b *testing.B) {
	eachChange(b, func(b *testing.B, w *store.World, plain []Small, step func()) {
		groups, cells := reflectq.GroupBy(w, func(p *Position) int { return int(p.X) }), map[int][]store.ID{}
		refill := func() {
			for cell, list := range cells {
				cells[cell] = list[:0]
			}
			for i := range plain {
				cell := int(plain[i].Position.X)
				cells[cell] = append(cells[cell], plain[i].ID)
			}
		}
		kit.RaceSides(b, len(plain), kit.Side{Prepare: step, Run: refill}, kit.Side{Prepare: func() { groups.Update(); step() }, Run: groups.Update})
	})
}

// A chain is the worst tree, and children come before their parents in the slice. The baseline is the loop without the clause.
func BenchmarkListClauses(b *testing.B) {
	for _, n := range []int{16384, 1 << 20} {
		w := store.NewWorld()
		all := kit.SpawnMany(w, n, Small{})
		for i := 1; i < n; i++ {
			if err := w.SetParent(all[i-1], all[i]); err != nil {
				b.Fatal(err)
			}
		}
		w.Flush()
		for name, clause := range map[string]reflectq.Clause{"Among": reflectq.Among(all), "ParentsFirst": reflectq.ParentsFirst()} {
			b.Run(fmt.Sprintf("%s/n=%d", name, n), func(b *testing.B) { kit.Race(b, n, func() { move(w) }, func() { move(w, clause) }) })
		}
	}
}
