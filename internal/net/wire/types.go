package wire

import (
	"errors"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/world"
)

// Types matches the types that packets name with those of this end, which may be another build.
type Types struct {
	w       *world.World // may be nil
	options *option.Reading
	adapter codec.Adapter

	described map[string]*Description // by label
	requests  []uint32                // the checksums of the descriptions that are needed
	doubtful  []uint32                // that of the catalog, while messages wait for it

	concretes map[heldLabel]concrete
	tables    map[string][]*world.Table // by their names, present and former
	known     int                       // how many types the world knew when those were listed
}

type heldLabel struct {
	in    *plan.Type // the interface
	label string
}

// A concrete is a type that an interface may hold.
type concrete struct {
	typ    *plan.Type    // nil if it is skipped
	stored *codec.Schema // nil unless the ends differ
}

// ErrNotYet is raised for a record that cannot be read now. Its packet is not acked, and so it will be replaced.
var ErrNotYet = errors.New("a record cannot be read yet")

// NewTypes returns the types of an end that has been told of none. Without a world it serves only for values.
func NewTypes(w *world.World, options *option.Reading) *Types {
	r := &Types{
		w:         w,
		options:   options,
		described: map[string]*Description{},
		concretes: map[heldLabel]concrete{},
	}
	r.adapter.Differs = r.differs
	return r
}

func (r *Types) differs(path, how string, isSkipped bool) {
	if !r.options.SkipUnknown {
		fault.RaiseAs(ErrMismatch, "the server declares a type differently: %s %s; build both ends alike, or pass snapshot.SkipUnknown",
			fault.Quote(path), how)
	}
	if isSkipped {
		r.options.NoteSkipped(path)
	}
}

func (r *Types) request(checksum uint32) {
	const most = 64 // a server answers each, so there is no need to keep more
	if len(r.requests) < most && !slices.Contains(r.requests, checksum) {
		r.requests = append(r.requests, checksum)
	}
}

// Requests returns the checksums of some of the descriptions that are needed.
func (r *Types) Requests() []uint32 { return r.requests[:min(len(r.requests), MaxRequests)] }

// CheckCatalog asks for the server's catalog, unless that is sure to agree with this end's.
func (r *Types) CheckCatalog(servers Sums) {
	own := NewCatalog(r.w, r.options.Set).Sums
	if servers.Entities != own.Entities || servers.Others != 0 && servers.Others != own.Others {
		r.request(servers.Checksum())
	}
	if servers.Others != 0 && servers.Others != own.Others && slices.ContainsFunc(r.options.Concretes.All(), (*plan.Type).HoldsEnums) {
		r.doubtful = []uint32{servers.Checksum()}
	}
}

// DoubtsMessages reports whether messages have to wait for the catalog, which may show that an enum in them differs.
func (r *Types) DoubtsMessages() bool { return len(r.doubtful) > 0 }

// Learn reads a parcel of descriptions, and holds each against the type of that name here, if there is one.
func (r *Types) Learn(parcel []byte) {
	checksum, types := parseDescriptions(parcel)
	for _, d := range types {
		r.described[d.Label] = d
		if table := r.tableNamed(d.Name); table != nil && d.isEntity {
			r.match(d, table.Plan())
		}
		for _, t := range r.options.Concretes.Named(d.Name) {
			if d.isEntity || t.SavedName() != d.Name || t.CheckConcrete(plan.Sent) != nil {
				continue
			}
			// With SkipUnknown a message that differs is skipped, so such a type is judged only once an interface holds it.
			if !r.options.SkipUnknown || Describe(t).messageLabel == d.messageLabel {
				r.match(d, t)
			}
		}
	}
	isAnswered := func(requested uint32) bool { return requested == checksum }
	r.requests, r.doubtful = slices.DeleteFunc(r.requests, isAnswered), slices.DeleteFunc(r.doubtful, isAnswered)
}

func (r *Types) match(d *Description, t *plan.Type) { r.adapter.Match(d.Name, d.schema, t) }

// tableNamed returns the table for the entities that are sent under a name, or nil.
func (r *Types) tableNamed(name string) *world.Table {
	if r.w.NumKnown() != r.known {
		known := r.w.Known()
		r.known = len(known)
		r.tables = map[string][]*world.Table{}
		for _, table := range known {
			if t := table.Plan(); t.In(plan.Sent) {
				for _, name := range t.AllNames() {
					r.tables[name] = append(r.tables[name], table)
				}
			}
		}
	}
	found := r.tables[name]
	if found == nil {
		return nil
	}
	if len(found) > 1 {
		RefuseNamesakes(found[0], found[1])
	}
	fault.Check(Classify(found[0].Plan().CheckEntity(plan.Sent), ErrMismatch))
	return found[0]
}

// descriptionOf returns what a label stands for, given this end's type of that name. If it has to ask the server first,
// it returns nil.
func (r *Types) descriptionOf(label []byte, t *plan.Type) *Description {
	_, checksum := splitLabel(label)
	if t != nil && (Describe(t).Checksums.Whole == checksum || Describe(t).Checksums.Schema == checksum) {
		return Describe(t)
	}
	d := r.described[string(label)]
	if d == nil {
		r.request(checksum)
	}
	return d
}

// LayoutOf returns the layout of an entity type. It is nil for one that is skipped, and has not been described yet.
func (r *Types) LayoutOf(label []byte) *Layout {
	name, _ := splitLabel(label)
	table := r.tableNamed(name)
	var d *Description
	if table == nil {
		r.skipUnknown(name, "unknown type "+fault.Quote(name)+"; call store.Of for it in the client's world")
		if d = r.descriptionOf(label, nil); d == nil {
			return nil
		}
	} else {
		if d = r.descriptionOf(label, table.Plan()); d == nil {
			fault.Check(ErrNotYet)
		}
		r.match(d, table.Plan())
	}
	return newLayout(d, table, &r.adapter)
}

// SkippedLayoutOf returns a layout by which the records of a type are read and dropped, given its LayoutOf.
func (r *Types) SkippedLayoutOf(label []byte, shown *Layout) *Layout {
	return newLayout(r.descriptionOf(label, shown.Table.Plan()), nil, nil)
}

// RefuseNamesakes raises the fault for two entity types with one saved name.
func RefuseNamesakes(a, b *world.Table) {
	fault.RaiseAs(ErrMismatch, "%v and %v are sent under one name; tag the base of one `entity:\"name=…\"`", a.Type(), b.Type())
}

func (r *Types) skipUnknown(path, reason string) {
	if !r.options.SkipUnknown {
		fault.RaiseAs(ErrMismatch, "%s, or pass snapshot.SkipUnknown", reason)
	}
	r.options.NoteSkipped(path)
}

// concreteOf returns the type that a label stands for in an interface, which is in the field with a path.
func (r *Types) concreteOf(label []byte, in *plan.Type, path string) concrete {
	c, isKnown := r.concretes[heldLabel{in, string(label)}]
	if isKnown {
		return c
	}
	name, _ := splitLabel(label)
	FatalOnFault(func() { c.typ = r.options.Concretes.Find(name, in, plan.Sent) })
	if c.typ == nil {
		r.skipUnknown(path+"."+fault.Quote(name), path+": "+r.options.Concretes.ExplainUnknown(name))
		return c
	}
	switch d := r.descriptionOf(label, c.typ); {
	case d == nil:
		fault.Check(ErrNotYet)
	case d != Describe(c.typ):
		r.match(d, c.typ)
		c.stored = d.schema
	}
	r.concretes[heldLabel{in, string(label)}] = c
	return c
}
