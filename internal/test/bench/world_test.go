package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

type (
	Position = fragment.Position
	Velocity = fragment.Velocity

	// Small is 48 bytes, and Large 256.
	Small struct {
		store.Entity
		Position
		Velocity
	}
	Large struct {
		Small
		Rest [26]float64
	}

	// A Rider's velocity is a sidecar.
	Rider struct {
		store.Entity
		Position
		Velocity *Velocity `entity:"sidecar"`
	}
)

const usual = 1 << 14

var sink float64

func eachSize(b *testing.B, run func(b *testing.B, n int)) {
	for _, n := range []int{16, 1 << 10, usual, 1 << 20} {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) { run(b, n) })
	}
}

func worldOf[T store.AnyEntity](n int) (*store.World, []store.ID) {
	w := store.NewWorld()
	store.Of[T](w).SpawnN(n, nil)
	w.Flush()
	return w, slices.Collect(reflectq.Each[store.ID](w))
}

// sliceOf writes to its slice, or all its pages would be the same page of zeros.
func sliceOf[T any](n int) []T {
	rows := make([]T, n)
	clear(rows)
	return rows
}

func shuffled[T any](list []T) []T {
	list = slices.Clone(list)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

//go:noinline
func move(w *store.World, clauses ...reflectq.Clause) {
	for pos, vel := range reflectq.EachWith[*Position, Velocity](w, clauses...) {
		pos.X += vel.X
		pos.Y += vel.Y
	}
}

//go:noinline
func moveSmall(rows []Small) {
	for i := range rows {
		e := &rows[i]
		e.Position.X += e.Velocity.X
		e.Position.Y += e.Velocity.Y
	}
}

//go:noinline
func moveLarge(rows []Large) {
	for i := range rows {
		e := &rows[i]
		e.Position.X += e.Velocity.X
		e.Position.Y += e.Velocity.Y
	}
}

// A slotMap is what a game would write without a library: a slice, and handles that outlive a swap.
type slotMap[T any] struct {
	rows   []T
	owners []uint32
	slots  []struct{ generation, row uint32 }
	free   []uint32
}

type handle struct{ slot, generation uint32 }

func (m *slotMap[T]) add(v T) handle {
	slot := uint32(len(m.slots))
	if last := len(m.free) - 1; last >= 0 {
		slot, m.free = m.free[last], m.free[:last]
	} else {
		m.slots = append(m.slots, struct{ generation, row uint32 }{})
	}
	m.slots[slot].row = uint32(len(m.rows))
	m.rows, m.owners = append(m.rows, v), append(m.owners, slot)
	return handle{slot, m.slots[slot].generation}
}

func (m *slotMap[T]) get(h handle) *T {
	if s := m.slots[h.slot]; s.generation == h.generation {
		return &m.rows[s.row]
	}
	return nil
}

func (m *slotMap[T]) remove(h handle) {
	if s, last := &m.slots[h.slot], len(m.rows)-1; s.generation == h.generation {
		m.rows[s.row], m.owners[s.row] = m.rows[last], m.owners[last]
		m.slots[m.owners[last]].row = s.row
		m.rows, m.owners, m.free = m.rows[:last], m.owners[:last], append(m.free, h.slot)
		s.generation++
	}
}
