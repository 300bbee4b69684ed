package image

import (
	"maps"
	"slices"
	"strings"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/save/codec"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/shape"
)

// labels has what a file calls its entities. A label may be used before it is given, and IDs are
// issued last. So a field at first holds a stand-in, an ID that no entity can have, which resolve replaces.
type labels struct {
	given   map[string]place
	skipped map[string]bool // those of entities that are left out, which need not be unique

	standIns   []standIn
	standInFor map[string]ids.ID
	uses       []use // the first of each label in each type of field
	used       map[use]bool
	sawStandIn bool // the file itself has an ID of that form
}

// A standIn is for a label, or else for a place.
type standIn struct {
	label string
	place place
}

type use struct {
	label  string
	in     *shape.Shape
	offset int
	path   string
}

func isStandIn(id ids.ID) bool { return id.Generation() == 0 && id.Index() > ids.MaxSlots }

func (l *labels) standIn(s standIn) ids.ID {
	l.standIns = append(l.standIns, s)
	return ids.New(ids.MaxSlots+uint32(len(l.standIns)), 0)
}

func (l *labels) define(label string, p place) {
	if _, taken := l.given[label]; taken {
		schema.Raise("the label %.60q is given twice; rename one of the two", label)
	}
	if l.given == nil {
		l.given = map[string]place{}
	}
	l.given[label] = p
}

func (l *labels) skipLabel(label string) {
	if l.skipped == nil {
		l.skipped = map[string]bool{}
	}
	l.skipped[label] = true
}

// defineInside gives a label to a member of a prefab's copy, or to none if that is -1.
func (r *jsonReader) defineInside(label string, members []place, member int) {
	if r.labelBytes += int64(len(label)); r.labelBytes > r.MaxBytes {
		schema.Raise("the labels inside prefabs take over %d bytes, so the data is %w", r.MaxBytes, codec.ErrTooLarge)
	}
	if member < 0 {
		r.skipLabel(label)
	} else {
		r.define(label, members[member])
	}
}

// use returns the stand-in for a label in a field.
func (r *jsonReader) use(label string, in *schema.Type) ids.ID {
	if r.used == nil {
		r.used, r.standInFor = map[use]bool{}, map[string]ids.ID{}
	}
	if key := (use{label: label, in: in.Go}); !r.used[key] {
		r.used[key], r.uses = true, append(r.uses, use{label, in.Go, r.Mark, r.binder.Path()})
	}
	if r.standInFor[label].IsZero() {
		r.standInFor[label] = r.standIn(standIn{label: label})
	}
	return r.standInFor[label]
}

// find returns the entity with a label, or the zero place if that was left out.
func (l *labels) find(label string) place {
	if p, known := l.given[label]; known {
		return p
	}
	if outer, _, _ := strings.Cut(label, "/"); l.skipped[label] || l.skipped[outer] {
		return place{}
	}
	if nearest, _ := schema.Nearest(label, maps.Keys(l.given)); nearest != "" {
		schema.Raise("no entity has the label %.60q; the nearest is %.60q", label, nearest)
	}
	schema.Raise(`%.60q is not an ID such as 12v3, and no entity has it as a label; give one "ID": %.60[1]q`, label)
	return place{}
}

// entityOf returns what an ID or a label outside the entities names, and false for the label of one that was left out.
func (l *labels) entityOf(v schema.Value) (ids.ID, bool) {
	if !v.IsLabel() {
		return v.ID(), true
	}
	id := l.find(v.Text).id()
	return id, !id.IsZero()
}

// link is the builder's Link, with the labels of the two in any fault.
func (r *jsonReader) link(parent, child ids.ID) {
	err := schema.Catch(func() { r.builder.Link(parent, child) })
	if err == nil {
		return
	}
	legend := ""
	for _, label := range slices.Sorted(maps.Keys(r.given)) {
		if id := r.given[label].id(); id == parent || id == child {
			legend += "; " + id.String() + " is " + schema.Quote(label)
		}
	}
	schema.Raise("%w%s", err, legend)
}

// resolve checks each use of a label, and replaces the stand-ins. Every entity must have its ID.
func (r *jsonReader) resolve() {
	if len(r.standIns) == 0 {
		return
	}
	for _, u := range r.uses {
		r.Mark, r.blamed = u.offset, u.path
		if p := r.find(u.label); p.rows != nil && u.in.Role == shape.StoreRef {
			mustFit(u, r.Migrations.stages(schema.Of(p.rows.Shape(), schema.Readable)))
		}
	}
	r.Mark, r.blamed = 0, ""
	if r.sawStandIn {
		schema.Raise("a file with labels or prefabs cannot have an ID of generation 0 with a slot above %d; write 0v0 for none", ids.MaxSlots)
	}
	renamer := shape.NewRenamer(func(id ids.ID) ids.ID {
		if !isStandIn(id) || int64(id.Index()-ids.MaxSlots) > int64(len(r.standIns)) {
			return id
		}
		s := r.standIns[id.Index()-ids.MaxSlots-1]
		if s.label != "" {
			return r.given[s.label].id()
		}
		return s.place.id()
	})
	for _, t := range r.builder.img.Tables {
		for row := range t.Len() {
			if schema.Check(renamer.Rename(t.Shape(), t.At(row))); renamer.Collided {
				schema.Raise("in a %v, %w", t.Shape().Type, shape.ErrCollided)
			}
		}
	}
}

// mustFit raises a fault unless a Ref can name an entity at one of the stages of its migration.
func mustFit(u use, stages []*schema.Entity) {
	want := u.in.Target()
	embeds := func(f shape.Field) bool { return f.HoldsBase() && f.Shape.Type == want }
	fits := func(e *schema.Entity) bool { return e.Go.Type == want || slices.ContainsFunc(e.Go.All, embeds) }
	if entity := stages[len(stages)-1].Go; !slices.ContainsFunc(stages, fits) {
		schema.Raise("%.60q is a %v, but the field refers to a %v; name one of those, or make the field a store.ID", u.label, entity.Type, want)
	}
}

// named returns the entity of each label.
func (l *labels) named() map[string]ids.ID {
	all := make(map[string]ids.ID, len(l.given))
	for label, p := range l.given {
		all[label] = p.id()
	}
	return all
}
