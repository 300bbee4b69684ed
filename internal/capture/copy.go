package capture

import (
	"slices"

	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
)

// A shallowCopy is a world.Contents that has its own rows. The rows are copied by assignment, so they share their
// slices and maps with the originals. The zero shallowCopy is empty.
type shallowCopy struct {
	world.Contents
	// tables and pools keep the rows of each type, so that the next copy can reuse their memory.
	tables map[*plan.Type]*rows.List
	pools  map[*plan.Type]*rows.Set
}

// copyFrom makes c a copy of src by assignment, without holes.
func (c *shallowCopy) copyFrom(src *world.Contents) {
	c.Slots = src.Slots
	c.CopyFrom(&src.Unused)
	c.Lineage.CopyFrom(&src.Lineage)
	c.Families = append(c.Families[:0], src.Families...)
	c.Children = append(c.Children[:0], src.Children...)
	c.Disabled = append(c.Disabled[:0], src.Disabled...)
	c.Tables = copyAll(c.Tables, src.Tables, c.copyTable)
	c.Pools = copyAll(c.Pools, src.Pools, c.copyPool)
}

// copyTable returns the copy of a table of type t.
func (c *shallowCopy) copyTable(t *plan.Type, from *rows.View) *rows.View {
	table := ensure(&c.tables, t, (*rows.List).Init)
	table.CopyFrom(from)
	return &table.View
}

// copyPool returns the copy of a pool of type t.
func (c *shallowCopy) copyPool(t *plan.Type, from *rows.View) *rows.View {
	pool := ensure(&c.pools, t, (*rows.Set).Init)
	pool.CopyFrom(from)
	return &pool.View
}

func ensure[R any](byType *map[*plan.Type]*R, t *plan.Type, init func(*R, *plan.Type)) *R {
	if found := (*byType)[t]; found != nil {
		return found
	}
	if *byType == nil {
		*byType = map[*plan.Type]*R{}
	}
	made := new(R)
	init(made, t)
	(*byType)[t] = made
	return made
}

// copyAll copies each view in src with copyOne, and returns the copies in the memory of old, the previous result. If
// the types have changed, it first empties the old copies, so that a type which src lacks keeps no garbage alive.
func copyAll(old, src []*rows.View, copyOne func(*plan.Type, *rows.View) *rows.View) []*rows.View {
	if !slices.EqualFunc(old, src, func(a, b *rows.View) bool { return a.Plan() == b.Plan() }) {
		for _, v := range old {
			copyOne(v.Plan(), rows.Empty)
		}
	}
	copies := old[:0]
	for _, v := range src {
		copies = append(copies, copyOne(v.Plan(), v))
	}
	return copies
}
