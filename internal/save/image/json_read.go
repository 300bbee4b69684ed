package image

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/save/codec"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/world"
)

// spareSlots is how far past the length of its file a slot may be, for IDs typed by hand.
const spareSlots = 1 << 17

// A jsonReader reads one file, in two steps: open, and then build.
type jsonReader struct {
	*Loader
	*codec.JSONReader
	builder  *builder
	binder   *schema.Binder
	top      sections
	versions versions
	maxSlots int
	// referred has the highest generation of each slot that a field refers to.
	referred map[uint32]uint32

	weight int64        // its length, and that of a prefab for each use
	likes  map[int]like // by the offset of the entity
	labels
	links  []struct{ parent, child place }
	blamed string // the path for a fault that is found after its field was read
}

// ReadJSON reads a JSON save or a level.
func (l *Loader) ReadJSON(data []byte) *world.Contents {
	r := l.open(data)
	r.builder = l.newBuilder(r.maxSlots)
	l.builder = r.builder
	r.build()
	l.Labels = r.named()
	return r.builder.Finish()
}

// open checks the syntax and the version, and finds the prefabs.
func (l *Loader) open(data []byte) *jsonReader {
	r := &jsonReader{Loader: l, JSONReader: codec.NewJSONReader(data), maxSlots: len(data) + spareSlots, weight: int64(len(data))}
	r.referred, r.binder = map[uint32]uint32{}, l.newBinder(r.JSONReader)
	r.binder.SawID, r.binder.Label = r.sawID, r.use
	if !r.BeginsWithComment() { // else it is worth saying where
		r.MustBeObject()
	}
	schema.Within(r.where, func() {
		r.MustBeObject()
		r.top = readSections(r.JSONReader)
		r.End()
		r.top.read("version", func() {
			if version := r.count(); version < 1 || version > codec.Version {
				schema.Check(codec.RefuseVersion(uint64(version), codec.Version))
			}
		})
		if !r.top.has("entities") {
			r.Mark = 0
			schema.Raise(`this is not a save or a level: it has no key "entities"`)
		}
		r.top.allow("version", "versions", "entities", "children", "pools", "slots")
		r.top.read("versions", r.readVersions)
		if bytes.Contains(data, []byte("$")) || bytes.Contains(data, []byte(`\`)) { // which spares most saves a pass
			r.top.read("entities", r.findPrefabs)
		}
	})
	return r
}

func (r *jsonReader) where() string {
	return strings.TrimSuffix(r.Where()+": "+cmp.Or(r.blamed, r.binder.Path()), ": ")
}

// build gives the builder all that the file has.
func (r *jsonReader) build() {
	schema.Within(r.where, func() {
		r.top.read("slots", r.slots)
		// In a save, a key that is no field's name is a field that is gone, and must not land in another.
		r.binder.LooseKeys = !r.binder.Counted || !r.SkipUnknown
		r.top.read("entities", func() { r.tables(place{}) })
		if !r.binder.Counted { // then a reference to an entity that is not in the file must not come to life later
			for slot := range r.referred {
				r.builder.Reach(int64(slot) + 1)
			}
		}
		r.builder.FillGaps(func(slot uint32) uint32 { return r.referred[slot] })
		r.resolve()
		for _, link := range r.links {
			r.builder.Link(link.parent.id(), link.child.id())
		}
		r.top.read("children", r.children)
		r.top.read("pools", r.pools)
	})
}

func (r *jsonReader) sawID(id ids.ID) {
	r.sawStandIn = r.sawStandIn || isStandIn(id)
	if !id.IsZero() && int64(id.Index()) < int64(r.maxSlots) {
		r.referred[id.Index()] = max(r.referred[id.Index()], id.Generation())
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

func (r *jsonReader) each(f func(schema.Value)) {
	r.Read().Want(schema.ListForm).Members(func(string) { f(r.Read()) })
}

func (r *jsonReader) slots() {
	s := readSections(r.JSONReader)
	s.allow("count", "compacted", "free", "retired")
	s.read("compacted", func() {
		if r.Read().Want(schema.BoolForm).Text == "true" {
			r.builder.AllowRanges(r.MaxBytes)
		}
	})
	r.binder.Counted = s.has("count")
	s.read("count", func() { r.builder.Reach(r.count()) })
	s.read("free", func() { r.each(r.free) })
	s.read("retired", func() { r.each(func(v schema.Value) { r.builder.Retire(v.ID()) }) })
}

// free reads a free slot, or a range such as "9v2..4v2".
func (r *jsonReader) free(v schema.Value) {
	from, to, isRange := strings.Cut(v.Text, "..")
	if !isRange {
		r.builder.Free(v.ID())
		return
	}
	first, last := schema.Value{Form: v.Form, Text: from}.ID(), schema.Value{Form: v.Form, Text: to}.ID()
	if first.Generation() != last.Generation() {
		schema.Raise("a range of free slots must be at one generation")
	}
	r.builder.FreeRange(first, int64(first.Index())-int64(last.Index())+1)
}

func (r *jsonReader) children() {
	seen := map[ids.ID]bool{}
	r.Read().Want(schema.ObjectForm).Members(func(name string) {
		parent, hasParent := r.entityOf(schema.Value{Form: schema.KeyForm, Text: name})
		if hasParent && seen[parent] {
			schema.Raise("duplicate key: the children of %v are listed twice; merge the two lists", schema.Quote(name))
		}
		seen[parent] = true
		r.each(func(v schema.Value) {
			if child, hasChild := r.entityOf(v); hasParent && hasChild {
				r.link(parent, child)
			}
		})
	})
}

func (r *jsonReader) pools() {
	r.Read().Want(schema.ListForm).Members(func(string) {
		r.Read().Want(schema.ObjectForm).Members(func(field string) {
			var owners []ids.ID
			listed := map[ids.ID]bool{}
			r.each(func(v schema.Value) {
				id, loaded := r.entityOf(v)
				if listed[id] {
					schema.Raise("duplicate ID: %v is listed twice in this pool; keep one of the two", schema.Quote(v.Text))
				}
				if loaded {
					owners, listed[id] = append(owners, id), true
				}
			})
			r.builder.Order(field, owners)
		})
	})
}
