package live

import (
	"fmt"
	"slices"
	"strings"

	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
)

// A catalog caches what the inspector has worked out about the world's entity types, so that no single Poll has to do
// that work for all the types.
type catalog struct {
	byTable map[*world.Table]*entityType
	byName  map[string]*entityType
	list    []*entityType  // in the order of Stats
	known   []*world.Table // the tables that list describes; list may still be incomplete
}

// An entityType is the catalog's entry for one table.
type entityType struct {
	*world.Table
	name      string             // unique, even if two types have the same Go name
	color     int                // stays the same for as long as the game runs
	position  *position          // nil if the type has no position
	names     *describe.Reader   // reads an entity's name; nil if the type has no name field
	referring []*describe.Reader // the result of references; nil until its first call
}

// types returns the world's entity types. It returns false if the budget ran out first, and the next call then
// continues the work.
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

// of returns the entry for a table, and creates the entry if there is none.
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

// references returns a reader for each part of the type that can hold an ID.
func (t *entityType) references() []*describe.Reader {
	if t.referring == nil {
		t.referring = []*describe.Reader{}
		for _, p := range describe.References(t.Plan()) {
			t.referring = append(t.referring, p.In(t.Table))
		}
	}
	return t.referring
}

// referringFields returns the names of the fields in a row that refer to target, or "" if there are none.
func (t *entityType) referringFields(row int, target ids.ID) string {
	var fields []string
	for _, r := range t.references() {
		if r.Holds(row, target) {
			fields = append(fields, r.Field())
		}
	}
	return strings.Join(slices.Compact(fields), ", ")
}
