package bench

import (
	"testing"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

type (
	point2 struct{ X, Y float32 }
	speed2 point2
	flat   struct {
		store.Entity
		point2
		speed2
	}

	point3  struct{ X, Y, Z float32 }
	speed3  point3
	spatial struct {
		store.Entity
		point3
		speed3
		Rest [160]byte // makes it 200 bytes
	}
)

// BenchmarkShapes has other fragments and sizes than those that the loops were tuned on.
func BenchmarkShapes(b *testing.B) {
	moveFlat := func(rows []flat) {
		for i := range rows {
			e := &rows[i]
			e.point2.X += e.speed2.X
			e.point2.Y += e.speed2.Y
		}
	}
	moveSpatial := func(rows []spatial) {
		for i := range rows {
			e := &rows[i]
			e.point3.X += e.speed3.X
			e.point3.Y += e.speed3.Y
			e.point3.Z += e.speed3.Z
		}
	}
	run := func(name string, bench func(*testing.B, int)) { b.Run(name, func(b *testing.B) { bench(b, usual) }) }
	run("2xfloat32/EachWith", query(moveFlat, func(w *store.World) {
		for p, v := range reflectq.EachWith[*point2, speed2](w) {
			p.X += v.X
			p.Y += v.Y
		}
	}))
	run("2xfloat32/AddScaled", query(moveFlat, func(w *store.World) { reflectq.AddScaled[point2, speed2](w, 1) }))
	run("3xfloat32,200B/EachWith", query(moveSpatial, func(w *store.World) {
		for p, v := range reflectq.EachWith[*point3, speed3](w) {
			p.X += v.X
			p.Y += v.Y
			p.Z += v.Z
		}
	}))
	run("3xfloat32,200B/AddScaled", query(moveSpatial, func(w *store.World) { reflectq.AddScaled[point3, speed3](w, 1) }))
}

// BenchmarkPastTheCache tries each remedy on a million large entities, against the plain loop over them.
func BenchmarkPastTheCache(b *testing.B) {
	const n = 1 << 20
	type (
		body struct {
			Position
			Velocity
		}
		giant struct {
			store.Entity
			Body *body `entity:"sidecar"`
			Rest [29]float64
		}
	)
	b.Run("Parallel", func(b *testing.B) {
		query(moveLarge, func(w *store.World) {
			reflectq.Parallel(w, 8, func(part *reflectq.Part) { move(w, reflectq.In(part)) })
		})(b, n)
	})
	b.Run("sidecar", func(b *testing.B) {
		w, rows := store.NewWorld(), sliceOf[Large](n)
		store.Of[giant](w).SpawnN(n, func(_ int, g *giant) { sidecar.Attach(w, g.ID, body{}) })
		w.Flush()
		kit.Race(b, n, func() { moveLarge(rows) }, func() {
			for _, hot := range sidecar.Of[body](w).All() {
				hot.Position.X += hot.Velocity.X
				hot.Position.Y += hot.Velocity.Y
			}
		})
	})
}
