package reflectq

import (
	"reflect"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/store"
)

// Count returns the number of entities that satisfy the clauses. It counts whole runs of rows at once, and examines
// individual entities only where flags, sidecars or the tree must be tested.
func Count(w *store.World, clauses ...Clause) (n int) {
	var c cursor
	c.open(w, mem.KeyOf[counted](), countQuery, clauses)
	for c.next() {
		c.used = c.len
		n += c.len
		for i := 1; c.flags.isSet && i < c.len; i++ {
			if !c.hasFlags(i) {
				n--
			}
		}
	}
	return n
}

type counted struct{}

func countQuery(reflect.Type) query { return query{name: "reflectq.Count"} }
