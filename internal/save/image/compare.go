package image

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/save/codec"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/world"
)

// A Difference is one thing in which two worlds disagree. Its ID is zero if that is not about one entity.
type Difference struct {
	ID         ids.ID
	Path, A, B string
}

// absent stands for what only the other side has.
const absent = "none"

// A comparison goes through two outlines side by side.
type comparison struct {
	a, b   *outline
	report func(Difference)
	found  bool

	id             ids.ID // of the entity being compared
	encoder        [2]codec.Encoder
	bytesA, bytesB []byte
}

// Compare reports each difference between two worlds, of which there is one exactly if their saves differ. It raises a fault if one cannot be saved.
func Compare(a *world.Contents, b *world.World, report func(Difference)) {
	c := &comparison{a: newOutline(a, schema.Save), report: report}
	defer c.a.release()
	c.a.refuseNamesakes()
	c.b = outlineOf(b, schema.Save)
	defer c.b.release()
	hashA, hashB := c.a.digest(new(codec.Encoder)), c.b.digest(new(codec.Encoder))
	if hashA == hashB {
		return
	}
	c.entities()
	c.id = ids.ID{}
	c.order()
	c.tree()
	c.slots()
	if !c.found { // what is left is in how types are declared
		c.differ("hash", fmt.Sprintf("%016x", hashA), fmt.Sprintf("%016x", hashB))
	}
}

// CompareWorlds is Compare for two worlds.
func CompareWorlds(a, b *world.World, report func(Difference)) {
	var view world.Contents
	a.View(&view)
	o := outlineOf(a, schema.Save) // which refuses all that Hash does
	o.release()
	Compare(&view, b, report)
}

func (c *comparison) differ(path, a, b string) {
	c.found = true
	c.report(Difference{c.id, path, a, b})
}

// A position is where an outline has an entity.
type position struct {
	table *outlinedTable
	row   int
}

func (o *outline) places() map[ids.ID]position {
	places := map[ids.ID]position{}
	for i := range o.tables {
		for row, id := range o.tables[i].Owners() {
			places[id] = position{&o.tables[i], row}
		}
	}
	return places
}

func (c *comparison) entities() {
	inA, inB := c.a.places(), c.b.places()
	for i := range c.a.tables {
		a := &c.a.tables[i]
		comparable := c.sameDeclaration(a)
		for row, id := range a.Owners() {
			switch b := inB[id]; {
			case b.table == nil:
				c.id = id
				c.differ(a.Name, "alive", absent)
			case b.table.Name != a.Name:
				c.id = id
				c.differ(a.Name, a.Name, b.table.Name)
			case comparable:
				c.id = id
				for k, f := range a.Fields {
					c.value(func() string { return a.Name + "." + f.Name }, side{f.Type, a.field(row, k)}, side{b.table.Fields[k].Type, b.table.field(b.row, k)})
				}
			}
		}
	}
	for _, b := range c.b.tables {
		for _, c.id = range b.Owners() {
			if inA[c.id].table == nil {
				c.differ(b.Name, absent, "alive")
			}
		}
	}
}

func (o *outline) table(name string) *outlinedTable {
	if i, found := slices.BinarySearchFunc(o.tables, name, func(t outlinedTable, name string) int { return cmp.Compare(t.Name, name) }); found {
		return &o.tables[i]
	}
	return nil
}

// sameDeclaration reports whether the other world saves the type of that name with the same fields.
func (c *comparison) sameDeclaration(a *outlinedTable) bool {
	b := c.b.table(a.Name)
	if b == nil {
		return false
	}
	c.id = ids.ID{}
	if a.Go.Version() != b.Go.Version() {
		c.differ("version of "+a.Name, strconv.Itoa(a.Go.Version()), strconv.Itoa(b.Go.Version()))
	}
	return c.sameSchema("fields of "+a.Name, a.Type, b.Type)
}

func (c *comparison) sameSchema(path string, a, b *schema.Type) bool {
	if a == b || bytes.Equal(codec.AppendSchema(nil, a), codec.AppendSchema(nil, b)) {
		return true
	}
	c.differ(path, declaration(a), declaration(b))
	return false
}

func declaration(t *schema.Type) string {
	var fields []string
	for _, f := range t.Fields {
		fields = append(fields, f.Name+" "+f.Type.Go.Type.String())
	}
	return fmt.Sprintf("%v %q", t.Go.Type, fields)
}

// order compares the order of rows, among the entities that both worlds have there.
func (c *comparison) order() {
	for _, a := range c.a.tables {
		if b := c.b.table(a.Name); b != nil {
			c.sequence("order of "+a.Name, a.Owners(), b.Owners())
		}
	}
	for _, a := range c.a.orders {
		for _, b := range c.b.orders {
			if a.typ == b.typ || a.typ.Type.Name() == b.typ.Type.Name() && a.field == b.field {
				c.sequence("order of the "+cmp.Or(a.typ.Type.Name(), a.field)+" pool", a.owners, b.owners)
			}
		}
	}
}

func (c *comparison) sequence(path string, a, b []ids.ID) {
	common := func(list, other []ids.ID) []ids.ID {
		var positions ids.Positions
		positions.Index(other)
		return slices.DeleteFunc(slices.Clone(list), func(id ids.ID) bool { return positions.Of(id) < 0 })
	}
	c.lists(path, common(a, b), common(b, a))
}

// lists reports two lists that differ, from where they begin to.
func (c *comparison) lists(path string, a, b []ids.ID) {
	if slices.Equal(a, b) {
		return
	}
	from := 0
	for from < min(len(a), len(b)) && a[from] == b[from] {
		from++
	}
	spell := func(list []ids.ID) string {
		const shown = 6
		text := fmt.Sprint(list[from:min(len(list), from+shown)])
		if more := len(list) - from - shown; more > 0 {
			text += fmt.Sprintf(" and %d more", more)
		}
		if from > 0 {
			text = fmt.Sprintf("after %d alike, %s", from, text)
		}
		return text
	}
	c.differ(path, spell(a), spell(b))
}

func (c *comparison) tree() {
	for _, f := range c.a.families {
		c.id = f.parent
		c.lists("children", f.children, c.b.childrenOf(f.parent))
	}
	for _, f := range c.b.families {
		if c.id = f.parent; c.a.childrenOf(f.parent) == nil {
			c.lists("children", nil, f.children)
		}
	}
	c.id = ids.ID{}
}

func (c *comparison) slots() {
	inIssueOrder := func(o *outline) []ids.ID {
		next := slices.Clone(o.free)
		slices.Reverse(next)
		return next
	}
	c.lists("next IDs", inIssueOrder(c.a), inIssueOrder(c.b))
	c.lists("retired slots", c.a.retired, c.b.retired)
	if c.a.compacted != c.b.compacted {
		c.differ("compacted", strconv.FormatBool(c.a.compacted), strconv.FormatBool(c.b.compacted))
	}
}
