package reflectq

import (
	"reflect"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/store"
)

// Count returns the number of entities that satisfy the clauses. It looks at single
// entities only where flags, sidecars or the tree must be tested.
func Count(w *store.World, clauses ...Clause) (n int) {
	var c cursor
	c.open(w, mem.KeyOf[counting](), countQuery, clauses)
	for c.next() {
		c.used = c.matching()
		n += c.used
		if c.goScattered() {
			f := c.findAfter(c.row)
			for ; f.aim != nil; f = c.findAfter(f.position) {
				n++
			}
			c.used = f.position - c.row
		}
	}
	return n
}

type counting struct{}

func countQuery(reflect.Type) query { return query{name: "reflectq.Count"} }
