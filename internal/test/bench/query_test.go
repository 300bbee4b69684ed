package bench

import (
	"fmt"
	"slices"
	"testing"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

func BenchmarkQuerySmall(b *testing.B) {
	eachSize(b, query(moveSmall, func(w *store.World) { move(w) }))
}
func BenchmarkQueryLarge(b *testing.B) {
	eachSize(b, query(moveLarge, func(w *store.World) { move(w) }))
}

func BenchmarkAddScaledSmall(b *testing.B) { eachSize(b, query(moveSmall, addScaled)) }
func BenchmarkAddScaledLarge(b *testing.B) { eachSize(b, query(moveLarge, addScaled)) }

func addScaled(w *store.World) { reflectq.AddScaled[Position, Velocity](w, 1) }

func query[T store.AnyEntity](baseline func([]T), library func(*store.World)) func(*testing.B, int) {
	return func(b *testing.B, n int) {
		w, _ := worldOf[T](n)
		rows := sliceOf[T](n)
		kit.Race(b, n, func() { baseline(rows) }, func() { library(w) })
	}
}

// The baseline of the two fragmented queries is the same query in a world of one type.

func BenchmarkFragmentedInner(b *testing.B) {
	eachSize(b, func(b *testing.B, n int) {
		w, types := store.NewWorld(), kit.Movers()
		for i := range n {
			w.SpawnAny(types[i%len(types)])
		}
		againstOneType(b, w, n)
	})
}

func BenchmarkFragmentedOuter(b *testing.B) {
	eachSize(b, func(b *testing.B, n int) {
		w, _ := worldOf[Small](n)
		types := kit.Bystanders()[:256]
		for i := range max(n, len(types)) {
			w.SpawnAny(types[i%len(types)])
		}
		againstOneType(b, w, n)
	})
}

func againstOneType(b *testing.B, w *store.World, n int) {
	w.Shrink()
	w.Flush()
	one, _ := worldOf[Small](n)
	kit.Race(b, n, func() { move(one) }, func() { move(w) })
}

func BenchmarkRandomAccess(b *testing.B) {
	eachSize(b, func(b *testing.B, n int) {
		w, ids := worldOf[Small](n)
		m, handles := new(slotMap[Small]), make([]handle, n)
		for i := range handles {
			handles[i] = m.add(Small{})
		}
		ids, handles = shuffled(ids), shuffled(handles)
		kit.Race(b, n, func() { sink = sumByHandle(m, handles) }, func() { sink = sumByID(store.Of[Small](w), ids) })
	})
}

//go:noinline
func sumByHandle(m *slotMap[Small], handles []handle) (sum float64) {
	for _, h := range handles {
		sum += m.get(h).Position.X
	}
	return sum
}

//go:noinline
func sumByID(s *store.Store[Small], ids []store.ID) (sum float64) {
	for _, id := range ids {
		sum += s.Get(id).Position.X
	}
	return sum
}

// BenchmarkSidecarTerm counts all entities, with the sidecar or without. Its baseline follows a pointer that may be nil.
func BenchmarkSidecarTerm(b *testing.B) {
	for _, percent := range []int{99, 50, 10, 1} {
		b.Run(fmt.Sprint("percent=", percent), func(b *testing.B) {
			w, ids := worldOf[Rider](usual)
			rows, values, order := sliceOf[Rider](usual), sliceOf[Velocity](usual), make([]int, usual)
			for i := range order {
				order[i] = i
			}
			for k, i := range shuffled(order)[:usual*percent/100] {
				rows[i].Velocity = &values[k]
				sidecar.Attach(w, ids[i], Velocity{})
			}
			w.Flush()
			kit.Race(b, usual, func() { moveRiders(rows) }, func() { move(w) })
		})
	}
}

//go:noinline
func moveRiders(rows []Rider) {
	for i := range rows {
		if e := &rows[i]; e.Velocity != nil {
			e.X += e.Velocity.X
			e.Y += e.Velocity.Y
		}
	}
}

type stepper interface{ step() }

func (s *Small) step() { s.Position.X += s.Velocity.X }

func BenchmarkInterfaceTerm(b *testing.B) {
	w, _ := worldOf[Small](usual)
	prebuilt := slices.Collect(reflectq.Each[stepper](w))
	kit.Race(b, usual, func() {
		for _, s := range prebuilt {
			s.step()
		}
	}, func() {
		for s := range reflectq.Each[stepper](w) {
			s.step()
		}
	})
}

func BenchmarkViews(b *testing.B) {
	b.Run("pointers=2", func(b *testing.B) {
		query(moveSmall, func(w *store.World) {
			for v := range reflectq.EachView[struct {
				*Position
				*Velocity
			}](w) {
				v.Position.X += v.Velocity.X
				v.Position.Y += v.Velocity.Y
			}
		})(b, usual)
	})
	b.Run("pointers=6", func(b *testing.B) {
		query(moveSmall, func(w *store.World) {
			for v := range reflectq.EachView[struct {
				A, B, C *Position
				D, E, F *Velocity
			}](w) {
				v.A.X += v.D.X
				v.C.Y += v.F.Y
			}
		})(b, usual)
	})
	b.Run("lent,pointers=6", func(b *testing.B) {
		query(moveSmall, func(w *store.World) {
			for v := range reflectq.EachView[*struct {
				A, B, C *Position
				D, E, F *Velocity
			}](w) {
				v.A.X += v.D.X
				v.C.Y += v.F.Y
			}
		})(b, usual)
	})
	b.Run("lent,copies=2", func(b *testing.B) {
		query(moveSmall, func(w *store.World) {
			for v := range reflectq.EachView[*struct {
				*Position
				A, B Velocity
			}](w) {
				v.X += v.A.X
				v.Y += v.B.Y
			}
		})(b, usual)
	})
	b.Run("copies=1", func(b *testing.B) {
		query(moveSmall, func(w *store.World) {
			for v := range reflectq.EachView[struct {
				*Position
				Velocity
			}](w) {
				v.Position.X += v.Velocity.X
				v.Position.Y += v.Velocity.Y
			}
		})(b, usual)
	})
	b.Run("copies=2", func(b *testing.B) {
		query(moveSmall, func(w *store.World) {
			for v := range reflectq.EachView[struct {
				*Position
				A, B Velocity
			}](w) {
				v.X += v.A.X
				v.Y += v.B.Y
			}
		})(b, usual)
	})
}
