package image

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/save/codec"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/world"
)

// spareSlots is how far past the length of its file a slot may be, for IDs typed by hand.
const spareSlots = 1 << 17

type jsonReader struct {
	*Loader
	*codec.JSONReader
	binder   *schema.Binder
	maxSlots int
	// referred has the highest generation of each slot that a field refers to.
	referred map[uint32]uint32
}

// ReadJSON reads a JSON save or a level.
func (l *Loader) ReadJSON(data []byte) (img *world.Contents) {
	r := jsonReader{Loader: l, JSONReader: codec.NewJSONReader(data), maxSlots: len(data) + spareSlots, referred: map[uint32]uint32{}}
	r.builder, r.binder = newBuilder(r.maxSlots), l.newBinder(r.JSONReader)
	r.MustBeObject()
	schema.Within(func() string { return strings.TrimSuffix(r.Where()+": "+r.binder.Path(), ": ") }, func() { img = r.document() })
	return img
}

func (r *jsonReader) document() *world.Contents {
	top := r.sections()
	r.End()
	top.read("version", func() {
		if version := r.count(); version < 1 || version > codec.Version {
			schema.Check(codec.RefuseVersion(uint64(version), codec.Version))
		}
	})
	if !top.has("entities") {
		r.Mark = 0
		schema.Raise(`this is not a save or a level: it has no key "entities"`)
	}
	top.allow("version", "entities", "children", "pools", "slots")

	top.read("slots", r.slots)
	top.read("entities", func() { r.Read().Want(schema.ObjectForm).Members(r.table) })
	if !r.binder.Counted { // then a reference to an entity that is not in the file must not come to life later
		for slot := range r.referred {
			r.builder.Reach(int64(slot) + 1)
		}
	}
	r.builder.FillGaps(func(slot uint32) uint32 { return r.referred[slot] })
	top.read("children", r.children)
	top.read("pools", func() {
		r.Read().Want(schema.ListForm).Members(func(string) {
			r.Read().Want(schema.ObjectForm).Members(func(field string) {
				var owners []ids.ID
				listed := map[ids.ID]bool{}
				r.eachID(func(id ids.ID) {
					if listed[id] {
						schema.Raise("duplicate ID: %v is listed twice in this pool; keep one of the two", id)
					}
					owners, listed[id] = append(owners, id), true
				})
				r.builder.Order(field, owners)
			})
		})
	})
	return r.builder.Finish()
}

// sections is an object whose members can be read in any order. Its keys are in lower case.
type sections struct {
	r       *codec.JSONReader
	members map[string]struct{ key, value int } // offsets
}

// sections reads an object, and checks its syntax.
func (r *jsonReader) sections() sections {
	s := sections{r.JSONReader, map[string]struct{ key, value int }{}}
	r.Read().Want(schema.ObjectForm).Members(func(name string) {
		if name = strings.ToLower(name); s.has(name) {
			schema.Raise("duplicate key %.40q; keep one of the two", name)
		}
		s.members[name] = struct{ key, value int }{r.Mark, r.Offset()}
		schema.Skip(r.JSONReader)
	})
	return s
}

func (s sections) has(name string) bool {
	_, ok := s.members[name]
	return ok
}

func (s sections) read(name string, read func()) {
	if s.has(name) {
		s.r.Seek(s.members[name].value)
		read()
	}
}

func (s sections) allow(names ...string) {
	for _, name := range slices.Sorted(maps.Keys(s.members)) {
		if !slices.Contains(names, name) {
			s.r.Mark = s.members[name].key
			schema.Raise("unknown key %.40q; the keys here are %s", name, strings.Join(names, ", "))
		}
	}
}

func (r *jsonReader) count() int64 {
	text := r.Read().Want(schema.NumberForm).Text
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || n < 0 || n > math.MaxUint32 || n != math.Trunc(n) {
		schema.Raise("%.40s is not a count", text)
	}
	return int64(n)
}

func (r *jsonReader) eachID(f func(ids.ID)) {
	r.Read().Want(schema.ListForm).Members(func(string) { f(r.Read().ID()) })
}

func (r *jsonReader) slots() {
	s := r.sections()
	s.allow("count", "free", "retired")
	r.binder.Counted = s.has("count")
	s.read("count", func() { r.builder.Reach(r.count()) })
	s.read("free", func() { r.eachID(r.builder.Free) })
	s.read("retired", func() { r.eachID(r.builder.Retire) })
}

func (r *jsonReader) table(name string) {
	e := r.entity(name, schema.Readable)
	if e == nil {
		r.skipTable()
		return
	}
	rows := r.builder.Table(e)
	r.binder.SawID = func(id ids.ID, own bool) {
		switch {
		case id == ids.ID{}:
		case own:
			r.builder.Own(id)
			rows.SetOwner(rows.Len()-1, id)
		case int64(id.Index()) < int64(r.maxSlots):
			r.referred[id.Index()] = max(r.referred[id.Index()], id.Generation())
		}
	}
	r.Read().Want(schema.ListForm).Members(func(string) {
		rows.Grow(1)
		r.binder.Entity(e, rows.Push(ids.ID{}))
	})
}

// skipTable keeps of each entity only that its ID is dead.
func (r *jsonReader) skipTable() {
	r.Read().Want(schema.ListForm).Members(func(string) {
		found := false
		r.Read().Want(schema.ObjectForm).Members(func(name string) {
			if found || !strings.EqualFold(name, "ID") || r.Peek() != '"' {
				schema.Skip(r.JSONReader)
			} else if id, err := ids.Parse(r.Read().Text); err == nil && id != (ids.ID{}) {
				r.builder.Skip(id)
				found = true
			}
		})
	})
}

func (r *jsonReader) children() {
	seen := map[ids.ID]bool{}
	r.Read().Want(schema.ObjectForm).Members(func(name string) {
		parent := schema.Value{Form: schema.KeyForm, Text: name}.ID()
		if seen[parent] {
			schema.Raise("duplicate key: the children of %v are listed twice; merge the two lists", parent)
		}
		seen[parent] = true
		r.eachID(func(child ids.ID) { r.builder.Link(parent, child) })
	})
}
