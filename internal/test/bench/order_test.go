package bench

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

// BenchmarkReordering times Sort and Group from rows in no order, and Random, at sizes a factor of ten apart.
func BenchmarkReordering(b *testing.B) {
	for _, n := range []int{10_000, 100_000, 1_000_000} {
		w, list := worldOf[Rider](n)
		riders, pool, r := store.Of[Rider](w), sidecar.Of[Velocity](w), rand.New(rand.NewPCG(1, 2))
		perEntity := func(name string, prepare, run func()) {
			b.Run(fmt.Sprintf("%s/n=%d", name, n), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					prepare()
					b.StartTimer()
					run()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/entity")
			})
		}
		perEntity("Sort", func() {
			for rider := range riders.All() {
				rider.X = r.Float64()
			}
		}, func() { riders.Sort(func(a, b *Rider) int { return cmp.Compare(a.X, b.X) }) })
		perEntity("Group", func() {
			pool.Clear()
			r.Shuffle(n, func(i, k int) { list[i], list[k] = list[k], list[i] })
			pool.AttachAll(list[:n/2], Velocity{})
			w.Flush()
		}, pool.Group)
		perEntity("GroupAgain", pool.Group, pool.Group)
		b.Run(fmt.Sprint("Random/n=", n), func(b *testing.B) {
			for b.Loop() {
				riders.Random(r)
			}
		})
	}
}
