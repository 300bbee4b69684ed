package bench

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

// BenchmarkScattered times the loops whose matches are not adjacent: a tenth of the entities, in random order, which have
// the sidecar and are the children of one. The baseline looks up each ID of a list that the game keeps.
func BenchmarkScattered(b *testing.B) {
	type Horse struct {
		Rider
		Name string
	}
	for _, n := range []int{usual, 1 << 20} {
		for _, types := range []int{1, 2} {
			w, _ := worldOf[Rider](n / types)
			store.Of[Horse](w).SpawnN(n-n/types, nil)
			var all []store.ID
			for id := range reflectq.Each[store.ID](w) {
				all = append(all, id)
			}
			root, chosen := all[0], shuffled(all[1:])[:n/10]
			for _, id := range chosen {
				sidecar.Attach(w, id, Velocity{})
				require.NoError(b, w.SetParent(id, root))
			}
			w.Flush()
			for _, loop := range scatteredLoops(w, root, chosen) {
				b.Run(fmt.Sprintf("%s/types=%d/n=%d", loop.name, types, n), func(b *testing.B) {
					kit.Race(b, len(chosen), func() { nudgeEach(reflectq.Of[Position](w), chosen) }, loop.run)
				})
			}
		}
	}
}

type namedLoop struct {
	name string
	run  func()
}

func scatteredLoops(w *store.World, root store.ID, chosen []store.ID) []namedLoop {
	return []namedLoop{
		{"EachWith", func() { move(w) }},
		{"AddScaled", func() { reflectq.AddScaled[Position, Velocity](w, 1) }},
		{"EachView", func() { moveViews(w) }},
		{"Among", func() { nudge(w, reflectq.Among(chosen)) }},
		{"ChildOf", func() { nudge(w, reflectq.ChildOf(root)) }},
		{"DescendantOf", func() { nudge(w, reflectq.DescendantOf(root)) }},
		{"ChildOfWithSidecar", func() { move(w, reflectq.ChildOf(root)) }},
	}
}

//go:noinline
func nudgeEach(positions *reflectq.Index[Position], list []store.ID) {
	for _, id := range list {
		positions.Get(id).X++
	}
}

//go:noinline
func nudge(w *store.World, clause reflectq.Clause) {
	for pos := range reflectq.Each[*Position](w, clause) {
		pos.X++
	}
}

//go:noinline
func moveViews(w *store.World) {
	for v := range reflectq.EachView[struct {
		*Position
		*Velocity
	}](w) {
		v.Position.X += v.Velocity.X
		v.Position.Y += v.Velocity.Y
	}
}
