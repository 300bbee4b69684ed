package save

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// A Difference is one thing in which two worlds disagree. Its ID is zero if that is not about one entity.
type Difference struct {
	ID         ids.ID
	Path, A, B string
}

// absent stands for what only the other side has.
const absent = "none"

// Compare returns the differences between two worlds, of which there is one exactly if their hashes differ.
// It raises a fault if either cannot be hashed.
func Compare(a, b *world.World) []Difference {
	o := outlineWorld(a)
	defer o.release()
	return compare(o, b)
}

// CompareContents is Compare for the contents of a world, and a world.
func CompareContents(a *world.Contents, b *world.World) []Difference {
	o := outlineContents(a, plan.Saved)
	defer o.release()
	return compare(o, b)
}

// A comparison goes through two outlines side by side.
type comparison struct {
	a, b  side
	id    ids.ID // of the entity being compared
	found []Difference
}

type side struct {
	*outline
	values *codec.Encoder
	spare  []byte
}

func compare(a *outline, other *world.World) []Difference {
	b := outlineWorld(other)
	defer b.release()
	hashA, hashB := a.hash(), b.hash()
	if hashA == hashB {
		return nil
	}
	c := comparison{
		a: side{outline: a, values: a.hashEncoder()},
		b: side{outline: b, values: b.hashEncoder()},
	}
	c.unsavedTypes()
	c.entities()
	c.disabled()
	c.order()
	c.tree()
	c.slots()
	if c.found == nil { // what is left is in how types are declared
		c.differ("hash", fmt.Sprintf("%016x", hashA), fmt.Sprintf("%016x", hashB))
	}
	return c.found
}

func (c *comparison) differ(path, a, b string) {
	c.found = append(c.found, Difference{c.id, path, a, b})
}

// unsavedTypes names those, if they are the likely cause of what else differs: both worlds have as many entities of
// each saved type, but have issued different IDs.
func (c *comparison) unsavedTypes() {
	a, b := c.a.outline, c.b.outline
	sameCount := func(a, b table) bool { return a.name == b.name && a.Len() == b.Len() }
	if len(a.unsaved)+len(b.unsaved) == 0 || !slices.EqualFunc(a.tables, b.tables, sameCount) {
		return
	}
	sameIDs := a.slots == b.slots && slices.Equal(a.free, b.free)
	for _, t := range a.tables {
		sameIDs = sameIDs && !slices.ContainsFunc(t.Owners(), func(id ids.ID) bool { return !b.has(id) })
	}
	if !sameIDs {
		c.differ("nosave types that use up IDs", a.spellUnsaved(), b.spellUnsaved())
	}
}

func (o *outline) spellUnsaved() string {
	return cmp.Or(strings.Join(slices.Compact(slices.Sorted(slices.Values(o.unsaved))), ", "), absent)
}

// A position is where an outline has an entity.
type position struct {
	table *table
	row   int
}

func (o *outline) positionsByID() map[ids.ID]position {
	positions := map[ids.ID]position{}
	for i := range o.tables {
		for row, id := range o.tables[i].Owners() {
			positions[id] = position{&o.tables[i], row}
		}
	}
	return positions
}

func (c *comparison) entities() {
	inA, inB := c.a.positionsByID(), c.b.positionsByID()
	for i := range c.a.tables {
		a := &c.a.tables[i]
		c.id = ids.ID{}
		sameFields := c.declarations(a)
		for _, c.id = range a.Owners() {
			switch b := inB[c.id]; {
			case b.table == nil:
				c.differ(a.name, "alive", absent)
			case b.table.name != a.name:
				c.differ(a.name, a.name, b.table.name)
			case sameFields:
				c.entity(inA[c.id], b)
			}
		}
	}
	for _, b := range c.b.tables {
		for _, c.id = range b.Owners() {
			if inA[c.id].table == nil {
				c.differ(b.name, absent, "alive")
			}
		}
	}
	c.id = ids.ID{}
}

// declarations reports whether the other world saves the type of that name with the same fields.
func (c *comparison) declarations(a *table) (sameFields bool) {
	b := c.b.table(a.name)
	if b == nil {
		return false
	}
	typeA, typeB := a.Plan(), b.Plan()
	if typeA.Version() != typeB.Version() {
		c.differ("version of "+a.name, strconv.Itoa(typeA.Version()), strconv.Itoa(typeB.Version()))
	}
	return c.sameSchema("fields of "+a.name, typeA, typeB)
}

func (c *comparison) sameSchema(path string, a, b *plan.Type) bool {
	if a == b || bytes.Equal(c.a.describe(a), c.b.describe(b)) {
		return true
	}
	c.differ(path, declaration(a), declaration(b))
	return false
}

func (s *side) describe(t *plan.Type) []byte {
	if t.Bases > 0 {
		return s.values.EntitySchema(t).Append(nil)
	}
	return s.values.Schema(t).Append(nil)
}

func declaration(t *plan.Type) string {
	var fields []string
	for _, f := range t.EntityFields(plan.Saved) {
		fields = append(fields, f.Name+" "+f.Declared.Go.String())
	}
	return fmt.Sprintf("%v %q", t.Go, fields)
}

// disabled compares that among the entities that both worlds have.
func (c *comparison) disabled() {
	for _, c.id = range slices.Concat(c.a.disabled, c.b.disabled) {
		_, inA := slices.BinarySearchFunc(c.a.disabled, c.id, ids.ID.Compare)
		_, inB := slices.BinarySearchFunc(c.b.disabled, c.id, ids.ID.Compare)
		if inA != inB && c.a.has(c.id) && c.b.has(c.id) {
			c.differ("disabled", strconv.FormatBool(inA), strconv.FormatBool(inB))
		}
	}
	c.id = ids.ID{}
}

// order compares the order of rows, among the entities that both worlds have there.
func (c *comparison) order() {
	for _, a := range c.a.tables {
		if b := c.b.table(a.name); b != nil {
			c.sequence("order of "+a.name, a.Owners(), b.Owners())
		}
	}
	for _, a := range c.a.orders {
		name := a.typ.Go.Name()
		for _, b := range c.b.orders {
			if a.typ == b.typ || name == b.typ.Go.Name() && a.field == b.field {
				c.sequence("order of the "+cmp.Or(name, a.field)+" pool", a.owners, b.owners)
			}
		}
	}
}

func (c *comparison) sequence(path string, a, b []ids.ID) { c.lists(path, alsoIn(a, b), alsoIn(b, a)) }

// alsoIn returns those IDs of a list that another has too.
func alsoIn(list, other []ids.ID) []ids.ID {
	var positions ids.Positions
	positions.Index(other)
	return slices.DeleteFunc(slices.Clone(list), func(id ids.ID) bool { return positions.Of(id) < 0 })
}

// lists reports two lists that differ, from where they begin to.
func (c *comparison) lists(path string, a, b []ids.ID) {
	if slices.Equal(a, b) {
		return
	}
	alike := 0
	for alike < min(len(a), len(b)) && a[alike] == b[alike] {
		alike++
	}
	c.differ(path, spellFrom(a, alike), spellFrom(b, alike))
}

func spellFrom(list []ids.ID, alike int) string {
	const shown = 6
	text := fmt.Sprint(list[alike:min(len(list), alike+shown)])
	if more := len(list) - alike - shown; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	if alike > 0 {
		text = fmt.Sprintf("after %d alike, %s", alike, text)
	}
	return text
}

func (c *comparison) tree() {
	for _, f := range c.a.families {
		c.id = f.parent
		c.lists("children", f.children, c.b.childrenOf(f.parent))
	}
	for _, f := range c.b.families {
		c.id = f.parent
		if c.a.childrenOf(f.parent) == nil {
			c.lists("children", nil, f.children)
		}
	}
	c.id = ids.ID{}
}

func (c *comparison) slots() {
	c.lists("next IDs", c.a.nextIDs(), c.b.nextIDs())
	c.lists("retired slots", c.a.retired, c.b.retired)
	if c.a.compacted != c.b.compacted {
		c.differ("compacted", strconv.FormatBool(c.a.compacted), strconv.FormatBool(c.b.compacted))
	}
}

// nextIDs returns the next IDs of the free slots, in the order in which they will be issued.
func (o *outline) nextIDs() []ids.ID {
	next := slices.Clone(o.free)
	slices.Reverse(next)
	return next
}
