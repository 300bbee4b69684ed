package bench

import (
	"fmt"
	"testing"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

type (
	link    struct{}
	chained struct {
		store.Entity
		Link *link `entity:"sidecar"`
	}
)

// BenchmarkGrowth has work that could easily be quadratic. The time per entity should be alike at both sizes.
func BenchmarkGrowth(b *testing.B) {
	for name, work := range map[string]func(w *store.World, all []store.ID){
		"despawn the first": func(w *store.World, all []store.ID) {
			for range all {
				reflectq.Each[store.ID](w)(func(id store.ID) bool { return !w.Despawn(id) })
			}
		},
		"despawn the second": func(w *store.World, all []store.ID) {
			for range all {
				store.EachEntity[chained](w)(func(c *chained) bool { return c.ID == all[0] || !w.Despawn(c.ID) })
			}
		},
		"detach the first": func(w *store.World, all []store.ID) {
			links := sidecar.Of[link](w)
			for _, id := range all {
				links.Attach(id, link{})
			}
			for range all {
				links.All()(func(id store.ID, _ *link) bool { return !links.Detach(id) })
			}
		},
		"attach in a chain of hooks": func(w *store.World, all []store.ID) {
			next := func() {
				if len(all) > 0 {
					id := all[0]
					all = all[1:]
					sidecar.Attach(w, id, link{})
				}
			}
			reflectq.OnAdd(w, func(store.ID, *link) { next() })
			reflectq.OnAdd(w, func(store.ID, *link) {})
			next()
		},
		"add and remove hooks": func(w *store.World, all []store.ID) {
			var removers []func()
			for range all {
				removers = append(removers, reflectq.OnAdd(w, func(store.ID, *link) {}))
			}
			for _, remove := range removers {
				remove()
			}
		},
	} {
		for _, n := range []int{50_000, 500_000} {
			b.Run(fmt.Sprint(name, "/n=", n), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					w, all := worldOf[chained](n)
					b.StartTimer()
					work(w, all)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/entity")
			})
		}
	}
}
