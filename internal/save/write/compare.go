package write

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
	"github.com/entities/entities/internal/save/outline"
	"github.com/entities/entities/internal/world"
)

// A Difference is one way in which two worlds disagree. ID is zero if the difference is not about a single entity.
type Difference struct {
	ID         ids.ID
	Path, A, B string
}

// absent is shown for the side that lacks something that the other side has.
const absent = "none"

// Compare returns the differences between two worlds. The result is empty exactly if their hashes are equal. Compare
// raises a fault if either world cannot be hashed.
func Compare(a, b *world.World) []Difference {
	o := outlineWorld(a)
	defer o.Release()
	return compare(o, b)
}

// CompareContents is like Compare, but its first argument is the contents of a world.
func CompareContents(a *world.Contents, b *world.World) []Difference {
	o := outline.OfContents(a, plan.Saved)
	defer o.Release()
	return compare(o, b)
}

// A comparison goes through two outlines side by side.
type comparison struct {
	a, b  side
	id    ids.ID // of the entity being compared
	found []Difference
}

type side struct {
	*outline.Outline
	values *codec.Encoder
	spare  []byte
}

func compare(a *outline.Outline, other *world.World) []Difference {
	b := outlineWorld(other)
	defer b.Release()
	hashA, hashB := HashOf(a), HashOf(b)
	if hashA == hashB {
		return nil
	}
	c := comparison{
		a: side{Outline: a, values: hashEncoder(a)},
		b: side{Outline: b, values: hashEncoder(b)},
	}
	c.unsavedTypes()
	c.entities()
	c.disabled()
	c.order()
	c.tree()
	c.slots()
	if c.found == nil { // the only remaining cause is how the types are declared
		c.differ("hash", fmt.Sprintf("%016x", hashA), fmt.Sprintf("%016x", hashB))
	}
	return c.found
}

func (c *comparison) differ(path, a, b string) {
	c.found = append(c.found, Difference{c.id, path, a, b})
}

// unsavedTypes reports the nosave types if they are the likely cause of the other differences. That is so if both
// worlds have the same number of entities of each saved type, but have issued different IDs.
func (c *comparison) unsavedTypes() {
	a, b := c.a.Outline, c.b.Outline
	sameCount := func(a, b outline.Table) bool { return a.Name == b.Name && a.Len() == b.Len() }
	if len(a.Unsaved)+len(b.Unsaved) == 0 || !slices.EqualFunc(a.Tables, b.Tables, sameCount) {
		return
	}
	sameIDs := a.Slots == b.Slots && slices.Equal(a.Free, b.Free)
	for _, t := range a.Tables {
		sameIDs = sameIDs && !slices.ContainsFunc(t.Owners(), func(id ids.ID) bool { return !b.Has(id) })
	}
	if !sameIDs {
		c.differ("nosave types that use up IDs", spellUnsaved(a), spellUnsaved(b))
	}
}

func spellUnsaved(o *outline.Outline) string {
	return cmp.Or(strings.Join(slices.Compact(slices.Sorted(slices.Values(o.Unsaved))), ", "), absent)
}

func (c *comparison) entities() {
	for i := range c.a.Tables {
		a := &c.a.Tables[i]
		c.id = ids.ID{}
		sameFields := c.declarations(a)
		for _, c.id = range a.Owners() {
			switch b := c.b.Find(c.id); {
			case b.Table == nil:
				c.differ(a.Name, "alive", absent)
			case b.Table.Name != a.Name:
				c.differ(a.Name, a.Name, b.Table.Name)
			case sameFields:
				c.entity(c.a.Find(c.id), b)
			}
		}
	}
	for _, b := range c.b.Tables {
		for _, c.id = range b.Owners() {
			if !c.a.Has(c.id) {
				c.differ(b.Name, absent, "alive")
			}
		}
	}
	c.id = ids.ID{}
}

// declarations reports whether world b saves the type of table a with the same fields. If both worlds have the table,
// it records any difference in the type's version or fields.
func (c *comparison) declarations(a *outline.Table) (sameFields bool) {
	b := c.b.Table(a.Name)
	if b == nil {
		return false
	}
	typeA, typeB := a.Plan(), b.Plan()
	if typeA.Version() != typeB.Version() {
		c.differ("version of "+a.Name, strconv.Itoa(typeA.Version()), strconv.Itoa(typeB.Version()))
	}
	return c.sameSchema("fields of "+a.Name, typeA, typeB)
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

// disabled compares which entities are disabled, among the entities that both worlds have.
func (c *comparison) disabled() {
	for _, c.id = range slices.Concat(c.a.Disabled, c.b.Disabled) {
		_, inA := slices.BinarySearchFunc(c.a.Disabled, c.id, ids.ID.Compare)
		_, inB := slices.BinarySearchFunc(c.b.Disabled, c.id, ids.ID.Compare)
		if inA != inB && c.a.Has(c.id) && c.b.Has(c.id) {
			c.differ("disabled", strconv.FormatBool(inA), strconv.FormatBool(inB))
		}
	}
	c.id = ids.ID{}
}

// order compares the order of each table and each pool, among the entities that are in it in both worlds.
func (c *comparison) order() {
	for _, a := range c.a.Tables {
		if b := c.b.Table(a.Name); b != nil {
			c.sequence("order of "+a.Name, a.Owners(), b.Owners())
		}
	}
	for _, a := range c.a.Orders {
		name := a.Type.Go.Name()
		for _, b := range c.b.Orders {
			if a.Type == b.Type || name == b.Type.Go.Name() && a.Field == b.Field {
				c.sequence("order of the "+cmp.Or(name, a.Field)+" pool", a.Owners, b.Owners)
			}
		}
	}
}

func (c *comparison) sequence(path string, a, b []ids.ID) { c.lists(path, alsoIn(a, b), alsoIn(b, a)) }

// alsoIn returns the IDs of list that other also has, in the order of list.
func alsoIn(list, other []ids.ID) []ids.ID {
	var positions ids.Positions
	positions.Index(other)
	return slices.DeleteFunc(slices.Clone(list), func(id ids.ID) bool { return positions.Of(id) < 0 })
}

// lists records a difference if two lists differ, and shows each from the first position at which they differ.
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
	for _, f := range c.a.Families {
		c.id = f.Parent
		c.lists("children", f.Children, c.b.ChildrenOf(f.Parent))
	}
	for _, f := range c.b.Families {
		c.id = f.Parent
		if c.a.ChildrenOf(f.Parent) == nil {
			c.lists("children", nil, f.Children)
		}
	}
	c.id = ids.ID{}
}

func (c *comparison) slots() {
	c.lists("next IDs", nextIDs(c.a.Outline), nextIDs(c.b.Outline))
	c.lists("retired slots", c.a.Retired, c.b.Retired)
	if c.a.Compacted != c.b.Compacted {
		c.differ("compacted", strconv.FormatBool(c.a.Compacted), strconv.FormatBool(c.b.Compacted))
	}
}

// nextIDs returns the next IDs of the free slots, in the order in which they will be issued.
func nextIDs(o *outline.Outline) []ids.ID {
	next := slices.Clone(o.Free)
	slices.Reverse(next)
	return next
}
