package bench

import (
	"fmt"
	"testing"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

// BenchmarkHoles times loops in the middle of a frame, when despawns have left holes that the next Flush will close.
// The baseline is the plain loop over a slice of the survivors.
func BenchmarkHoles(b *testing.B) {
	for _, percent := range []int{0, 1, 10, 30} {
		w, all := worldOf[Small](usual)
		for _, id := range shuffled(all)[:usual*percent/100] {
			w.Despawn(id)
		}
		survivors := sliceOf[Small](w.Len())
		for _, loop := range []namedLoop{
			{"EachEntity", func() { moveWhole(w) }},
			{"EachWith", func() { move(w) }},
			{"EachView", func() { moveViews(w) }},
			{"EachViewWithID", func() { moveViewsWithID(w) }},
		} {
			b.Run(fmt.Sprintf("%s/dead=%d%%", loop.name, percent), func(b *testing.B) {
				kit.Race(b, len(survivors), func() { moveSmall(survivors) }, loop.run)
			})
		}
	}
}

//go:noinline
func moveWhole(w *store.World) {
	for e := range store.EachEntity[Small](w) {
		e.Position.X += e.Velocity.X
		e.Position.Y += e.Velocity.Y
	}
}

//go:noinline
func moveViewsWithID(w *store.World) {
	for v := range reflectq.EachView[struct {
		store.ID
		*Position
		*Velocity
	}](w) {
		if v.IsZero() {
			return
		}
		v.Position.X += v.Velocity.X
		v.Position.Y += v.Velocity.Y
	}
}
