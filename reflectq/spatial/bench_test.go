package spatial_test

import (
	"fmt"
	"testing"

	"github.com/entities/entities/reflectq/spatial"
)

func scenes(n int) map[string][]spatial.Box {
	oneSpot, halfHuge := make([]spatial.Box, n), scatter(n, 3)
	for i := 0; i < n; i += 2 {
		halfHuge[i].MaxX += 200
		halfHuge[i].MaxY += 200
	}
	return map[string][]spatial.Box{"even": scatter(n, 3), "one spot": oneSpot, "half huge": halfHuge}
}

// BenchmarkScenes times an Update, and single searches at places spread over an even scene. Those also report what they find.
func BenchmarkScenes(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		for name, boxes := range scenes(n) {
			_, index := populate(boxes)
			places := scatter(n, 0)
			search := func(op string, find func(x, y float64) int) {
				b.Run(fmt.Sprint(n, "/", name, "/", op), func(b *testing.B) {
					found := 0
					for i := 0; b.Loop(); i++ {
						found += find(places[i%n].MinX, places[i%n].MinY)
					}
					b.ReportMetric(float64(found)/float64(b.N), "found/op")
				})
			}
			search("Update", func(_, _ float64) int { index.Update(); return 0 })
			search("Nearest", func(x, y float64) int { index.Nearest(x, y, inf, nil); return 1 })
			search("Within", func(x, y float64) (found int) {
				for range index.Within(x, y, 6) {
					found++
				}
				return found
			})
			search("Along", func(x, y float64) (found int) {
				for range index.Along(x, y, x+100, y+70) {
					found++
				}
				return found
			})
		}
	}
}
