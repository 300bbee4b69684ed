package bench

import (
	"runtime"
	"testing"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

// InColumns has the fields of a Large, two of them in columns.
type InColumns struct {
	store.Entity
	Position *Position `entity:"column"`
	Velocity *Velocity `entity:"column"`
	Rest     [26]float64
}

//go:noinline
func moveColumns(positions []Position, velocities []Velocity) {
	for i := range positions {
		positions[i].X += velocities[i].X
		positions[i].Y += velocities[i].Y
	}
}

// The baseline of these is two bare slices.
func inColumns(library func(*store.World)) func(*testing.B, int) {
	return func(b *testing.B, n int) {
		w, _ := worldOf[InColumns](n)
		positions, velocities := sliceOf[Position](n), sliceOf[Velocity](n)
		kit.Race(b, n, func() { moveColumns(positions, velocities) }, func() { library(w) })
	}
}

func BenchmarkQueryColumns(b *testing.B)     { eachSize(b, inColumns(func(w *store.World) { move(w) })) }
func BenchmarkAddScaledColumns(b *testing.B) { eachSize(b, inColumns(addScaled)) }

func BenchmarkChunkColumns(b *testing.B) {
	eachSize(b, inColumns(func(w *store.World) {
		for c := range reflectq.EachChunk[struct {
			P []Position
			V []Velocity
		}](w) {
			moveColumns(c.P, c.V)
		}
	}))
}

// The baseline of the rest is the library itself with a Large, so they show what the tags cost.

func BenchmarkCreateColumns(b *testing.B) {
	eachSize(b, func(b *testing.B, n int) {
		inline, columns := oneByOne[Large](n), oneByOne[InColumns](n)
		kit.Race(b, n, func() { inline.fill(); inline.empty() }, func() { columns.fill(); columns.empty() })
	})
}

func BenchmarkWholeEntityColumns(b *testing.B) {
	eachSize(b, func(b *testing.B, n int) {
		inline, _ := worldOf[Large](n)
		columns, _ := worldOf[InColumns](n)
		kit.Race(b, n, func() {
			for e := range store.EachEntity[Large](inline) {
				e.Position.X += e.Velocity.X
			}
		}, func() {
			for e := range store.EachEntity[InColumns](columns) {
				e.Position.X += e.Velocity.X
			}
		})
	})
}

// BenchmarkCollectionColumns times a whole garbage collection with a million entities, whose rows hold pointers only if they have columns.
func BenchmarkCollectionColumns(b *testing.B) {
	for name, build := range map[string]func(int) (*store.World, []store.ID){"inline": worldOf[Large], "columns": worldOf[InColumns]} {
		b.Run(name, func(b *testing.B) {
			w, _ := build(1_000_000)
			for b.Loop() {
				runtime.GC()
			}
			runtime.KeepAlive(w)
		})
	}
}
