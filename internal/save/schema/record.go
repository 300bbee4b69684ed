package schema

import (
	"slices"
	"strings"

	"github.com/entities/entities/internal/mem"
)

// A record reads the members of an object into a struct.
type record struct {
	*Binder
	t     *Type
	p     mem.Addr
	depth int
	ownID *Field // if the struct is an entity

	seen     []string        // by field: the key that it was given under
	embedded map[int]*record // those whose fields were given as the struct's own
	within   bool            // a flattened struct is being read
}

func (b *Binder) newRecord(t *Type, p mem.Addr, depth int, ownID *Field) *record {
	r := &record{Binder: b, t: t, p: p, depth: depth, ownID: ownID, seen: make([]string, len(t.Fields)+len(t.Omitted))}
	if ownID != nil && b.WithoutOwnID {
		r.seen[len(r.seen)-1] = ownID.Name // the last of the omitted
	}
	return r
}

func (r *record) member(name string) {
	r.path = append(r.path, name)
	r.read(name)
	r.path = r.path[:len(r.path)-1]
}

func (r *record) read(name string) {
	found := r.t.Find(name)
	if len(found) == 0 {
		r.readIndirect(name)
		return
	}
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
	switch v := r.Source.Read(); {
	case r.ownID != nil && v.Form == NullForm: // any field of an entity may have been a sidecar, and absent
	case r.ownID != nil && f.Name == r.ownID.Name:
		r.SawID(v.ID(), true)
	default:
		r.value(v, f.Type, f.At(r.p), r.depth)
	}
}

// readIndirect takes the fields of an embedded struct in either way that Go does:
// under the struct's name, or as the outer one's own.
func (r *record) readIndirect(name string) {
	i := r.t.Promoter(name)
	switch {
	case !r.within && slices.ContainsFunc(r.t.Go.Flattened, func(s string) bool { return strings.EqualFold(s, name) }):
		r.within = true
		r.Source.Read().Want(ObjectForm).Members(r.member)
		r.within = false
	case i < 0:
		r.Unknown(r.Path(), r.unknownField)
		Skip(r.Source)
	case r.embedded[i] != nil:
		r.embedded[i].read(name)
	case r.seen[i] != "":
		Raise("duplicate key: it is part of %s, which is given already; keep one of the two", r.t.Fields[i].Name)
	default:
		if r.embedded == nil {
			r.embedded = map[int]*record{}
		}
		r.seen[i], r.embedded[i] = name, r.newRecord(r.t.Fields[i].Type, r.t.Fields[i].At(r.p), r.depth, nil)
		r.embedded[i].read(name)
	}
}

func (r *record) unknownField() string {
	names := make([]string, len(r.t.Fields))
	for i, f := range r.t.Fields {
		names[i] = f.Name
	}
	return "unknown field; use one of " + Choices(names) + ", tag a renamed one `entity:\"was=…\"`"
}

// Choices lists names for a message.
func Choices(names []string) string {
	if len(names) > 20 {
		names = append(names[:20:20], "…")
	}
	return "(" + strings.Join(names, ", ") + ")"
}
