package reflectq_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

// BenchmarkOrderBy draws 100,000 sprites in order, against sorting pointers to them by hand.
func BenchmarkOrderBy(b *testing.B) {
	const n = 100_000
	compare := func(a, b *Position) int { return cmp.Compare(a.Y, b.Y) }
	for _, keys := range []int{16, 1000, 1 << 30} {
		w, random := store.NewWorld(), rand.New(rand.NewPCG(1, 2))
		store.Of[Crate](w).SpawnN(n, func(_ int, c *Crate) { c.Y = float64(random.IntN(keys)) })
		w.Flush()
		rows, sorted := slices.Collect(reflectq.Each[Crate](w)), make([]*Crate, n)
		b.Run(fmt.Sprint("keys=", keys), func(b *testing.B) {
			kit.Race(b, n, func() {
				for i := range rows {
					sorted[i] = &rows[i]
				}
				slices.SortFunc(sorted, func(a, b *Crate) int { return cmp.Compare(a.Y, b.Y) })
				for _, c := range sorted {
					c.X++
				}
			}, func() {
				for c := range reflectq.Each[*Crate](w, reflectq.OrderBy(compare)) {
					c.X++
				}
			})
		})
	}
}
