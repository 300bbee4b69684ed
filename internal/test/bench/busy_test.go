package bench

import (
	"fmt"
	"testing"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

// BenchmarkBusyBodies times loops whose body detaches and attaches the sidecar of its entity at some turns, which
// drops whatever the loop has looked up ahead. The baseline makes the same changes from a list of IDs.
func BenchmarkBusyBodies(b *testing.B) {
	type view struct {
		ID store.ID
		*Position
		*Velocity
	}
	loops := map[string]func(*store.World, func(store.ID)){
		"table": func(w *store.World, body func(store.ID)) {
			for id := range reflectq.EachWith[store.ID, *Position](w) {
				body(id)
			}
		},
		"pool": func(w *store.World, body func(store.ID)) {
			for id := range reflectq.EachWith[store.ID, *Velocity](w) {
				body(id)
			}
		},
		"view": func(w *store.World, body func(store.ID)) {
			for v := range reflectq.EachView[*view](w) {
				body(v.ID)
			}
		},
	}
	for name, loop := range loops {
		for _, oneIn := range []int{1, 16} {
			b.Run(fmt.Sprintf("%s/oneIn=%d", name, oneIn), func(b *testing.B) {
				w, list := worldOf[Rider](usual)
				pool, turn := sidecar.Of[Velocity](w), 0
				pool.AttachAll(list, Velocity{})
				body := func(id store.ID) {
					if turn++; turn%oneIn == 0 {
						pool.Detach(id)
						pool.Attach(id, Velocity{})
					}
				}
				kit.Race(b, usual, func() {
					for _, id := range list {
						body(id)
					}
					w.Flush()
				}, func() {
					loop(w, body)
					w.Flush()
				})
			})
		}
	}
}
