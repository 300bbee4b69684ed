package bench

import (
	"testing"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

// A change is a way to fill and to empty one world, or one slotMap, of n entities.
type change struct{ fill, empty func() }

func byHand[T any](n int) change {
	m, handles := new(slotMap[T]), make([]handle, n)
	return change{func() {
		for i := range handles {
			handles[i] = m.add(*new(T))
		}
	}, func() {
		for _, h := range handles {
			m.remove(h)
		}
	}}
}

func oneByOne[T store.AnyEntity](n int) change {
	w, ids := store.NewWorld(), make([]store.ID, n)
	return change{func() {
		for i := range ids {
			ids[i] = store.Spawn(w, *new(T)).ID()
		}
		w.Flush()
	}, func() {
		for _, id := range ids {
			w.Despawn(id)
		}
		w.Flush()
	}}
}

func inBulk[T store.AnyEntity](n int) change {
	w := store.NewWorld()
	s := store.Of[T](w)
	return change{func() { s.SpawnN(n, func(int, *T) {}); w.Flush() }, func() { s.Clear(); w.Flush() }}
}

func attaching(n int) change {
	w, ids := worldOf[Rider](n)
	pool := sidecar.Of[Velocity](w)
	return change{func() {
		for _, id := range ids {
			pool.Attach(id, Velocity{})
		}
		w.Flush()
	}, func() {
		for _, id := range ids {
			pool.Detach(id)
		}
		w.Flush()
	}}
}

// raceChanges times what pick makes of each kind of change. A small one is made many times over, or the clock would cost more.
func raceChanges(b *testing.B, pick func(change) kit.Side, baseline, library func(int) change) {
	eachSize(b, func(b *testing.B, n int) {
		copies := max(1, 1024/n)
		side := func(build func(int) change) kit.Side {
			changes := make([]change, copies)
			for i := range changes {
				changes[i] = build(n)
			}
			all := func(part func(change) func()) func() {
				return func() {
					for _, c := range changes {
						part(c)()
					}
				}
			}
			s := pick(change{all(func(c change) func() { return c.fill }), all(func(c change) func() { return c.empty })})
			s.Prepare() // so that the memory is there
			s.Run()
			return s
		}
		kit.RaceSides(b, copies*n, side(baseline), side(library))
	})
}

func creating(c change) kit.Side {
	c.fill()
	return kit.Side{Prepare: c.empty, Run: c.fill}
}

func deleting(c change) kit.Side { return kit.Side{Prepare: c.fill, Run: c.empty} }

func both(c change) kit.Side {
	return kit.Side{Prepare: func() {}, Run: func() { c.fill(); c.empty() }}
}

func BenchmarkCreateSmall(b *testing.B)     { raceChanges(b, creating, byHand[Small], oneByOne[Small]) }
func BenchmarkCreateLarge(b *testing.B)     { raceChanges(b, creating, byHand[Large], oneByOne[Large]) }
func BenchmarkCreateSmallBulk(b *testing.B) { raceChanges(b, creating, byHand[Small], inBulk[Small]) }
func BenchmarkDeleteSmall(b *testing.B)     { raceChanges(b, deleting, byHand[Small], oneByOne[Small]) }
func BenchmarkDeleteLarge(b *testing.B)     { raceChanges(b, deleting, byHand[Large], oneByOne[Large]) }
func BenchmarkDeleteSmallBulk(b *testing.B) { raceChanges(b, deleting, byHand[Small], inBulk[Small]) }

// BenchmarkAddRemove has creating and deleting by hand as its baseline.
func BenchmarkAddRemove(b *testing.B) { raceChanges(b, both, byHand[Small], attaching) }

var worldSink *store.World

func BenchmarkNewWorld(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		worldSink = store.NewWorld()
	}
}
