package replica

import (
	"errors"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/world"
)

// remoteTypes matches the types that packets name with those of this end, which may be another build.
type remoteTypes struct {
	w       *world.World // nil on a server
	options *option.Reading
	adapter codec.Adapter

	described map[string]*description // by label
	requests  []uint32                // the checksums of the descriptions that are needed

	layouts   map[string]*layout // by label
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

// errNotYet is raised for a record that cannot be read now. Its packet is not acked, and so it will be replaced.
var errNotYet = errors.New("a record cannot be read yet")

func newRemoteTypes(w *world.World, options *option.Reading) *remoteTypes {
	r := &remoteTypes{
		w:         w,
		options:   options,
		described: map[string]*description{},
		layouts:   map[string]*layout{},
		concretes: map[heldLabel]concrete{},
	}
	r.adapter.Differs = r.differs
	return r
}

func (r *remoteTypes) differs(path, how string, isSkipped bool) {
	if !r.options.SkipUnknown {
		refuseMismatch("the server declares a type differently: %s %s; build both ends alike, or pass snapshot.SkipUnknown",
			fault.Quote(path), how)
	}
	if isSkipped {
		r.options.NoteSkipped(path)
	}
}

func (r *remoteTypes) request(checksum uint32) {
	const most = 64 // a server answers each, so there is no need to keep more
	if len(r.requests) < most && !slices.Contains(r.requests, checksum) {
		r.requests = append(r.requests, checksum)
	}
}

// checkCatalog asks for the server's catalog, unless that is sure to agree with this end's.
func (r *remoteTypes) checkCatalog(servers sums) {
	own := newCatalog(r.w.Known(), r.options)
	if servers.entities != own.entities || servers.others != 0 && servers.others != own.others {
		r.request(servers.checksum())
	}
}

// learn reads a parcel of descriptions, and holds each against the type of that name here, if there is one.
func (r *remoteTypes) learn(in *codec.Reader) {
	checksum := in.Uint32()
	r.requests = slices.DeleteFunc(r.requests, func(requested uint32) bool { return requested == checksum })
	for in.Left() > 0 {
		d := readDescription(in)
		r.described[d.label] = d
		if table := r.tableNamed(d.name); table != nil && d.isEntity {
			r.match(d, table.Plan())
		}
		// With SkipUnknown a message that differs is skipped, so such a type is judged only once an interface holds it.
		for _, t := range r.options.Concretes.Named(d.name) {
			if !d.isEntity && !r.options.SkipUnknown && t.SavedName() == d.name && t.CheckConcrete(plan.Sent) == nil {
				r.match(d, t)
			}
		}
	}
}

func (r *remoteTypes) match(d *description, t *plan.Type) { r.adapter.Match(d.name, d.schema, t) }

// tableNamed returns the table for the entities that are sent under a name, or nil.
func (r *remoteTypes) tableNamed(name string) *world.Table {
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
		refuseNamesakes(found[0], found[1])
	}
	fault.Check(classify(found[0].Plan().CheckEntity(plan.Sent), ErrMismatch))
	return found[0]
}

// descriptionOf returns what a label stands for, given this end's type of that name. If it has to ask the server first,
// it returns nil.
func (r *remoteTypes) descriptionOf(label []byte, t *plan.Type) *description {
	_, checksum := splitLabel(label)
	if t != nil && describe(t).checksum == checksum {
		return describe(t)
	}
	d := r.described[string(label)]
	if d == nil {
		r.request(checksum)
	}
	return d
}

// layoutOf returns the layout of an entity type. It is nil for one that is skipped, and has not been described yet.
func (r *remoteTypes) layoutOf(label []byte) *layout {
	if l := r.layouts[string(label)]; l != nil {
		return l
	}
	name, _ := splitLabel(label)
	table := r.tableNamed(name)
	var d *description
	if table == nil {
		r.skipUnknown(name, "unknown type "+fault.Quote(name)+"; call store.Of for it in the client's world")
		if d = r.descriptionOf(label, nil); d == nil {
			return nil
		}
	} else {
		if d = r.descriptionOf(label, table.Plan()); d == nil {
			fault.Check(errNotYet)
		}
		r.match(d, table.Plan())
	}
	l := newLayout(d, table, &r.adapter)
	r.layouts[string(label)] = l
	return l
}

func (r *remoteTypes) skipUnknown(path, reason string) {
	if !r.options.SkipUnknown {
		refuseMismatch("%s, or pass snapshot.SkipUnknown", reason)
	}
	r.options.NoteSkipped(path)
}

// concreteOf returns the type that a label stands for in an interface, which is in the field with a path.
func (r *remoteTypes) concreteOf(label []byte, in *plan.Type, path string) concrete {
	c, isKnown := r.concretes[heldLabel{in, string(label)}]
	if isKnown {
		return c
	}
	name, _ := splitLabel(label)
	fatalOnFault(func() { c.typ = r.options.Concretes.Find(name, in, plan.Sent) })
	if c.typ == nil {
		r.skipUnknown(path+"."+fault.Quote(name), path+": "+r.options.Concretes.ExplainUnknown(name))
		return c
	}
	switch d := r.descriptionOf(label, c.typ); {
	case d == nil:
		fault.Check(errNotYet)
	case d != describe(c.typ):
		r.match(d, c.typ)
		c.stored = d.schema
	}
	r.concretes[heldLabel{in, string(label)}] = c
	return c
}
