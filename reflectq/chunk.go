package reflectq

import (
	"iter"
	"reflect"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// EachChunk yields the matching entities in chunks. A chunk is a struct V with one slice for each term, and element i
// of every slice belongs to the same entity:
//
//	type movers struct {
//		P   []Position
//		V   []Velocity
//		IDs []store.ID
//	}
//
// The slices of a chunk have the same length and no spare capacity. They hold entities that satisfy the clauses when
// the chunk is yielded. Writing to an element changes the entity, but the IDs are read-only. A field tagged
// `entity:"optional"` is nil if the chunk's entities lack the fragment.
//
// A chunk is as long as the memory layout allows. If a type has every requested fragment as a column, a chunk covers a
// whole run of the type's adjacent rows. Otherwise each chunk holds one entity, which is correct but slow.
// inspect.Explain[V] says which case applies to each type.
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

// nextChunk stores the next chunk in the struct at v, and reports whether there was a chunk. ParseChunk has checked
// that the struct consists of one slice for each term.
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
