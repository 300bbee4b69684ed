package bench

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
)

func BenchmarkIdleFlush(b *testing.B) {
	for _, n := range []int{1000, 1_000_000} {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			w, _ := worldOf[Small](n)
			for b.Loop() {
				w.Flush()
			}
		})
	}
}

// BenchmarkScale shows growth. Churn replaces a thousand entities, picked at random, and flushes.
func BenchmarkScale(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000, 10_000_000} {
		b.Run(fmt.Sprint("query/n=", n), func(b *testing.B) { query(moveSmall, func(w *store.World) { move(w) })(b, n) })
		b.Run(fmt.Sprint("churn/n=", n), func(b *testing.B) {
			w, ids := worldOf[Small](n)
			m, handles, random := new(slotMap[Small]), make([]handle, n), rand.New(rand.NewPCG(1, 2))
			for i := range handles {
				handles[i] = m.add(Small{})
			}
			kit.Race(b, 1000, func() {
				for range 1000 {
					i := random.IntN(n)
					m.remove(handles[i])
					handles[i] = m.add(Small{})
				}
			}, func() {
				for range 1000 {
					i := random.IntN(n)
					w.Despawn(ids[i])
					ids[i] = store.Spawn(w, Small{}).ID()
				}
				w.Flush()
			})
		})
	}
}

// BenchmarkCollection times a whole garbage collection while a million entities are alive.
func BenchmarkCollection(b *testing.B) {
	const n = 1_000_000
	collect := func(b *testing.B, alive any) {
		for b.Loop() {
			runtime.GC()
		}
		runtime.KeepAlive(alive)
	}
	b.Run("world", func(b *testing.B) {
		w, _ := worldOf[Small](n)
		collect(b, w)
	})
	b.Run("objects", func(b *testing.B) {
		objects := make([]*Small, n)
		for i := range objects {
			objects[i] = new(Small)
		}
		collect(b, objects)
	})
}

// BenchmarkLongestFlush grows a world to a million entities, a thousand a frame.
func BenchmarkLongestFlush(b *testing.B) {
	for name, reserved := range map[string]int{"growing": 0, "reserved": 1_000_000} {
		b.Run(name, func(b *testing.B) {
			var longest []float64
			for b.Loop() {
				w, most := store.NewWorld(), time.Duration(0)
				store.Of[Small](w).Grow(reserved)
				for range 1000 {
					store.Of[Small](w).SpawnN(1000, nil)
					start := time.Now()
					w.Flush()
					most = max(most, time.Since(start))
				}
				longest = append(longest, most.Seconds()*1000)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(kit.Median(longest), "ms-longest")
		})
	}
}
