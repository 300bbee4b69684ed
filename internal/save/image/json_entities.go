package image

import (
	"strings"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/save/schema"
)

// A place is an entity that is being read, and may have no ID yet. The zero place is none.
type place struct {
	rows *rows.List
	row  int
}

func (p place) id() ids.ID {
	if p.rows == nil {
		return ids.ID{}
	}
	return p.rows.Owners()[p.row]
}

func (p place) at() mem.Addr { return p.rows.At(p.row) }

// tables reads an object from the names of types to their entities, which become children of parent.
func (r *jsonReader) tables(parent place) {
	listed := map[*schema.Entity]bool{}
	r.Read().Want(schema.ObjectForm).Members(func(name string) {
		e := r.entity(name, r.versionOf(name), schema.Readable)
		if e == nil {
			r.Read().Want(schema.ListForm).Members(func(string) { r.skipEntity() })
			return
		}
		if listed[e] {
			refuseListedTwice(e)
		}
		listed[e] = true
		r.builder.EnsureTable(e)
		r.Read().Want(schema.ListForm).Members(func(string) { r.readEntity(e, parent) })
	})
}

// add adds a zero entity without an ID.
func (r *jsonReader) add(e *schema.Entity, parent place) place {
	_, list := r.builder.EnsureTable(e)
	list.Grow(1)
	list.Push(ids.ID{})
	p := place{list, list.Len() - 1}
	r.adopt(parent, p)
	return p
}

func (r *jsonReader) adopt(parent, child place) {
	if parent.rows != nil {
		r.links = append(r.links, struct{ parent, child place }{parent, child})
	}
}

func (r *jsonReader) readEntity(e *schema.Entity, parent place) {
	p := r.add(e, parent)
	like, isLike := r.likes[r.Offset()]
	var members []place
	if isLike {
		members = r.stamp(like, e, p)
	} else {
		r.Defaults.Start(e.Go, p.at())
	}
	if id, isPlain := r.ReadPlainEntity(e, p.at()); isPlain {
		r.binder.Enter(e.Name)
		r.binder.Enter(e.OwnID.Name)
		r.own(e, p, id)
		r.binder.Leave()
		r.binder.Leave()
		return
	}
	s := &spawner{jsonReader: r, entity: e, place: p}
	r.binder.Entity(e, s.at(), s)
	if isLike && s.label != "" {
		r.Mark = like.offset
		for _, inner := range like.labels {
			r.defineInside(s.label+"/"+inner.name, members, inner.member)
		}
	}
}

// A spawner is one entity being read.
type spawner struct {
	*jsonReader
	place
	entity      *schema.Entity
	label       string
	hasChildren bool
}

// Own implements schema.Spawner.
func (s *spawner) Own(v schema.Value) {
	if v.Form == schema.NumberForm {
		schema.Raise("ID is the entity's own, and cannot be the number %.20s; write a label in quotes, or leave it out. "+
			"To keep a map editor's number, give the type a field such as EditorID int `json:\"id\"`", v.Text)
	}
	if v.IsLabel() {
		s.label = v.Text
		s.define(v.Text, s.place)
	} else if id := v.ID(); !id.IsZero() {
		s.own(s.entity, s.place, id)
	}
}

func (r *jsonReader) own(e *schema.Entity, p place, id ids.ID) {
	number, _ := r.builder.EnsureTable(e)
	r.builder.Own(number, id)
	p.rows.SetOwner(p.row, id)
}

// Directive implements schema.Spawner.
func (s *spawner) Directive(key string) bool {
	switch {
	case strings.EqualFold(key, schema.LikeKey): // findPrefabs has read it
		schema.Skip(s.JSONReader)
	case !strings.EqualFold(key, schema.ChildrenKey):
		return false
	case s.hasChildren:
		schema.Raise("duplicate key: %s is given twice; merge the two", schema.ChildrenKey)
	default:
		s.hasChildren = true
		s.tables(s.place)
	}
	return true
}

// skipEntity keeps of an entity only that its ID is dead, and its children, which have no parent.
func (r *jsonReader) skipEntity() {
	found := false
	r.Read().Want(schema.ObjectForm).Members(func(name string) {
		if strings.EqualFold(name, schema.ChildrenKey) && r.Peek() == '{' {
			r.tables(place{})
		} else if found || !strings.EqualFold(name, "ID") || r.Peek() != '"' {
			schema.Skip(r.JSONReader)
		} else if v := r.Read(); v.IsLabel() {
			r.skipLabel(v.Text)
		} else if id, err := ids.Parse(v.Text); err == nil && !id.IsZero() {
			r.builder.Skip(id)
			found = true
		}
	})
}
