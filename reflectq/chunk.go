package reflectq

import (
	"iter"
	"reflect"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// EachChunk yields the entities that satisfy the clauses as slices, which are the fields of the struct V:
//
//	type movers struct {
//		P   []Position
//		V   []Velocity
//		IDs []store.ID
//	}
//
// The slices of a chunk have one length, no spare capacity, and hold entities that match when it is yielded.
// Writes through them reach the entities, but the IDs are read-only. A field tagged optional is nil where the
// entities lack the fragment.
//
// A chunk is as long as the layout allows: a whole run of a type's rows where every fragment is a
// column, and otherwise one entity, which is right but slow. inspect.Explain[V] says which it is for each type.
func EachChunk[V any](w *store.World, clauses ...Clause) iter.Seq[V] {
	return func(yield func(V) bool) {
		var c cursor
		var chunk V
		c.open(w, mem.KeyOf[chunkOf[V]](), chunkQuery, clauses)
		c.wholeRuns = true
		for c.nextChunk(mem.Of(&chunk)) {
			if !yield(chunk) {
				c.close()
				return
			}
		}
	}
}

type chunkOf[V any] struct{ _ V }

func chunkQuery(key reflect.Type) query {
	v := key.Field(0).Type
	q := query{name: "reflectq.EachChunk[" + v.String() + "]"}
	var err error
	if q.terms, err = world.ParseChunk(v); err != nil {
		world.Panicf("%s: %w", q.name, err)
	}
	return q
}

// nextChunk fills the struct at v, which ParseChunk has found to be one slice for each term.
func (c *cursor) nextChunk(v mem.Addr) bool {
	if !c.next() {
		return false
	}
	m, row := c.matchAt(0), c.row(0)
	c.used = 1
	if m.inSlices {
		c.used = c.leadingAdjacent()
	}
	slices := mem.Slice[mem.Header](v, len(m.places))
	for i := range slices {
		slices[i] = mem.Header{}
		if at := m.table.At(&m.places[i], row); at != nil {
			slices[i] = mem.Header{Addr: at, Len: c.used, Cap: c.used}
		}
	}
	return true
}
