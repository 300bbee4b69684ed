package live

import (
	"fmt"
	"slices"
	"time"

	"github.com/entities/entities/internal/world"
)

// A catalog is what the page has worked out about the world's types, so that no Poll does it for all of them.
type catalog struct {
	byTable map[*world.Table]*entityType
	byName  map[string]*entityType
	list    []*entityType  // in the order of Stats
	of      []*world.Table // what list is, or is being, made from
}

type entityType struct {
	*world.Table
	name     string    // differs from all others, even where Go's does not
	position *position // nil if it has none
}

// types returns the world's types, or false if the deadline came first. The next call then goes on.
func (in *Inspector) types(deadline time.Time) ([]*entityType, bool) {
	c := &in.catalog
	if c.byTable == nil {
		c.byTable, c.byName = map[*world.Table]*entityType{}, map[string]*entityType{}
	}
	if known := (*world.World)(in.world).Known(); !slices.Equal(known, c.of) {
		c.of, c.list = known, nil
	}
	for _, t := range c.of[len(c.list):] {
		if c.byTable[t] == nil {
			if time.Now().After(deadline) {
				return nil, false
			}
			c.add(t)
		}
		c.list = append(c.list, c.byTable[t])
	}
	return c.list, true
}

func (c *catalog) add(t *world.Table) {
	e := &entityType{Table: t, name: t.Type().String(), position: findPosition(t.Shape())}
	for n := 2; c.byName[e.name] != nil; n++ {
		e.name = fmt.Sprintf("%v #%d", t.Type(), n)
	}

	c.byTable[t], c.byName[e.name] = e, e
}
