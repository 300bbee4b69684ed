package live

import (
	"fmt"
	"slices"
	"strings"

	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
)

// A catalog is what the page has worked out about the world's types, so that no Poll does it for all of them.
type catalog struct {
	byTable map[*world.Table]*entityType
	byName  map[string]*entityType
	list    []*entityType  // in the order of Stats
	known   []*world.Table // what list is, or is being, made from
}

type entityType struct {
	*world.Table
	name      string             // differs from all others, even where Go's does not
	color     int                // stays the same for as long as the game runs
	position  *position          // nil if it has none
	names     *describe.Reader   // likewise
	referring []*describe.Reader // nil until it is asked for
}

// types returns the world's types, or false if the deadline came first. The next call then goes on.
func (in *Inspector) types(deadline *budget) ([]*entityType, bool) {
	c := &in.catalog
	if known := in.inside().Known(); !slices.Equal(known, c.known) {
		c.known, c.list = known, nil
	}
	for added := false; len(c.list) < len(c.known); added = true {
		t := c.known[len(c.list)]
		if added && c.byTable[t] == nil && deadline.isSpent() {
			return nil, false
		}
		c.list = append(c.list, c.of(t))
	}
	return c.list, true
}

// of returns the entry of a table, which it makes if need be.
func (c *catalog) of(t *world.Table) *entityType {
	if known := c.byTable[t]; known != nil {
		return known
	}
	if c.byTable == nil {
		c.byTable, c.byName = map[*world.Table]*entityType{}, map[string]*entityType{}
	}
	e := &entityType{Table: t, name: t.Type().String(), color: len(c.byTable), position: findPosition(t.Plan())}
	if f := describe.NameField(t.Plan()); f != nil {
		e.names = describe.PathTo(f).In(t)
	}
	for n := 2; c.byName[e.name] != nil; n++ {
		e.name = fmt.Sprintf("%v #%d", t.Type(), n)
	}
	c.byTable[t], c.byName[e.name] = e, e
	return e
}

// references returns the readers of all that can hold an ID.
func (t *entityType) references() []*describe.Reader {
	if t.referring == nil {
		t.referring = []*describe.Reader{}
		for _, p := range describe.References(t.Plan()) {
			t.referring = append(t.referring, p.In(t.Table))
		}
	}
	return t.referring
}

// referringFields returns the names of the fields of a row that hold an ID, or "".
func (t *entityType) referringFields(row int, target ids.ID) string {
	var fields []string
	for _, r := range t.references() {
		if r.Holds(row, target) {
			fields = append(fields, r.Field())
		}
	}
	return strings.Join(slices.Compact(fields), ", ")
}
