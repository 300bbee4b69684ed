package schema

import (
	"slices"
	"strings"

	"github.com/entities/entities/internal/mem"
)

// The keys of an entity in a level that are not fields.
const (
	LikeKey     = "$like"
	ChildrenKey = "$children"
	SchemaKey   = "$schema" // for editors, and ignored
)

// A Spawner is told what JSON says of an entity besides its fields.
type Spawner interface {
	// Own is given the entity's own ID or label.
	Own(v Value)
	// Directive reads the value of a key and reports true, if that is LikeKey or ChildrenKey.
	Directive(key string) bool
}

// A record reads the members of an object into a struct.
type record struct {
	*Binder
	t       *Type
	p       mem.Addr
	depth   int
	ownID   *Field  // if the struct is an entity
	spawner Spawner // and is in JSON

	seen     []string        // by field: the key that it was given under
	embedded map[int]*record // those whose fields were given as the struct's own
	within   bool            // a flattened struct is being read
}

func (b *Binder) newRecord(t *Type, p mem.Addr, depth int) *record {
	return &record{Binder: b, t: t, p: p, depth: depth, seen: make([]string, len(t.Fields)+len(t.Omitted))}
}

func (r *record) member(name string) {
	r.Enter(name)
	r.read(name)
	r.Leave()
}

// read tries the ways to take a key. Those of levels come last, so they change nothing in a file that loads without them.
// An embedded struct's fields are taken in either way that Go does: under the struct's name, or as the outer one's own.
func (r *record) read(name string) {
	if found := r.t.Find(name); found != nil {
		r.field(name, r.besideOwnID(name, found))
	} else if !r.within && slices.ContainsFunc(r.t.Go.Flattened, func(s string) bool { return strings.EqualFold(s, name) }) {
		r.within = true
		r.Source.Read().Want(ObjectForm).Members(r.member)
		r.within = false
	} else if i := r.t.promoter(name, (*Type).Find); i >= 0 {
		r.promoted(name, i)
	} else if !r.readLevelKey(name) {
		r.Unknown(r.Path(), r.unknownField)
		Skip(r.Source)
	}
}

func (r *record) readLevelKey(name string) bool {
	if r.Label == nil {
		return false
	}
	if r.spawner != nil && !r.within && r.spawner.Directive(name) {
		return true
	}
	switch found, i := r.t.FindLoosely(name), r.t.promoter(name, (*Type).FindLoosely); {
	case found != nil && r.LooseKeys:
		r.field(name, found)
	case i >= 0 && r.LooseKeys:
		r.promoted(name, i)
	case strings.EqualFold(name, SchemaKey):
		Skip(r.Source)
	case strings.HasPrefix(name, "$"):
		r.unknownDirective(name)
	default:
		return false
	}
	return true
}

// unknownDirective lets SkipUnknown pass over a key such as $comment, but not over what looks like a slip.
func (r *record) unknownDirective(name string) {
	const reason = "unknown key; those that begin with $ are " + SchemaKey + " and, in an entity, " + LikeKey + " and " + ChildrenKey
	if _, distance := Nearest(name, slices.Values([]string{LikeKey, ChildrenKey})); distance <= 2 {
		Raise(reason)
	}
	r.Unknown(r.Path(), func() string { return reason + "; remove it" })
	Skip(r.Source)
}

// besideOwnID gives the key "id" to a field with that json tag, unless its value is an ID.
func (r *record) besideOwnID(name string, found []int) []int {
	if r.spawner == nil || !r.t.Field(found[0]).OwnID || name == r.ownID.Name || r.t.jsonNames.Find(name) == nil {
		return found
	}
	src := r.Source.(JSONSource)
	defer src.Seek(src.Offset())
	if v := src.Read(); v.Form == StringForm && v.Text != "" && !v.IsLabel() {
		return found
	}
	return r.t.jsonNames.Find(name)
}

func (r *record) field(name string, found []int) {
	i, f := found[0], r.t.Field(found[0])
	switch earlier := r.seen[i]; {
	case len(found) > 1:
		Raise("the key could mean %s or %s; spell it in the field's own letter case", f.Name, r.t.Field(found[1]).Name)
	case earlier == f.Name && name != f.Name: // such as a field "id" that the type no longer has
		r.Unknown(r.Path(), func() string {
			return "duplicate key, or an unknown field: " + f.Name + " is given already; remove one"
		})
		Skip(r.Source)
		return
	case earlier != "":
		Raise("duplicate key: %s is given twice; keep one of the two", f.Name)
	}
	r.seen[i] = name
	if f.Type == nil {
		Skip(r.Source)
		return
	}
	if text, isJSON := r.Source.(JSONSource); isJSON && text.ReadPlain(f.Type, f.At(r.p)) {
		return
	}
	switch v := r.Source.Read(); {
	case r.ownID != nil && v.Form == NullForm: // any field of an entity may have been a sidecar, and absent
		r.null(f.Type, f.At(r.p))
	case r.ownID != nil && f.OwnID:
		r.spawner.Own(v)
	default:
		r.value(v, f.Type, f.At(r.p), r.depth)
	}
}

func (r *record) promoted(name string, i int) {
	if r.embedded[i] == nil {
		if r.seen[i] != "" {
			Raise("duplicate key: it is part of %s, which is given already; keep one of the two", r.t.Fields[i].Name)
		}
		if r.embedded == nil {
			r.embedded = map[int]*record{}
		}
		r.seen[i], r.embedded[i] = name, r.newRecord(r.t.Fields[i].Type, r.t.Fields[i].At(r.p), r.depth)
	}
	r.embedded[i].read(name)
}

func (r *record) unknownField() string {
	return "unknown field; use one of " + Choices(namesOf(r.t.Fields)) + ", tag a renamed one `entity:\"was=…\"`"
}

func namesOf(fields []Field) (names []string) {
	for _, f := range fields {
		names = append(names, f.Name)
	}
	return names
}
