package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/save/notes"
)

// A key caches what one JSON key means in the objects of one struct type.
type key struct {
	name     string
	meant    string // the field's current or former name that the key matches
	route    names.Route
	isPlain  bool // see Dialect.Route
	isFormer bool // the key is a former name, from a was= tag
	// flattened is set if the key is the name of an embedded struct whose fields are saved as the outer one's own.
	flattened bool
	// defersToFormerName is set if the key is the current name of a field that also has a former name. If the object
	// has both keys, the key with the former name is the field that was renamed. So this key counts only if the object
	// has no key with the former name.
	defersToFormerName bool

	// Objects of one type nearly always have the same keys in the same order. These fields remember the previous
	// object, which avoids lookups.
	next               *key   // the key that followed
	spelling           string // see jsonc.Reader.KeyIs
	outerNote, ownNote *notes.Note
}

// note returns the note of the key's value, given that of its object. The key may differ in letter case from the name
// in the notes.
func (k *key) note(outer *notes.Note) *notes.Note {
	if outer != k.outerNote {
		k.outerNote, k.ownNote = outer, cmp.Or(outer.Part(k.name), outer.Part(k.meant))
	}
	return k.ownNote
}

// A keyCache asks the dialect about each key of each type only once.
type keyCache struct {
	source  *Source
	dialect Dialect
	tables  map[*plan.Type]*keyTable
}

type keyTable struct {
	byName map[string]*key
	start  key // a sentinel, whose next is the first key of an object
}

func (c *keyCache) of(t *plan.Type) *keyTable {
	table := c.tables[t]
	if table == nil {
		table = &keyTable{byName: map[string]*key{}}
		c.tables[t] = table
	}
	return table
}

// next reads the key that follows another in an object of type t.
func (c *keyCache) next(t *plan.Type, previous *key) *key {
	if previous.next != nil && c.source.KeyIs(previous.next.spelling) {
		return previous.next
	}
	token := c.source.Key()
	k := c.lookUp(t, token.Text)
	if k.spelling == "" {
		k.spelling = c.source.Spelling(token)
	}
	previous.next = k
	return k
}

func (c *keyCache) lookUp(t *plan.Type, name string) *key {
	table := c.of(t)
	if k := table.byName[name]; k != nil {
		return k
	}
	k := &key{name: strings.Clone(name)}
	c.source.Enter(k.name)
	k.route, k.isPlain = c.dialect.Route(t, k.name)
	c.source.Leave()
	if k.route != nil {
		f := k.route.Field(t)
		k.meant = names.Meant(k.name, f.Name, f.Tags.Was)
		k.isFormer = slices.Contains(f.Tags.Was, k.meant)
		k.defersToFormerName = len(f.Tags.Was) > 0 && !k.isFormer
	}
	k.flattened = k.route == nil && names.ContainsFolded(t.Flattened, k.name)
	table.byName[k.name] = k
	return k
}
