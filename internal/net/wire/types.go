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

// Types matches the types that packets name with this end's own types. The two ends may be different builds.
type Types struct {
	w       *world.World // may be nil
	options *option.Reading
	adapter codec.Adapter

	described map[string]*Description // by label
	requests  []uint32                // the checksums of the descriptions that are needed
	// The checksum of the server's catalog while messages wait for it, and otherwise empty.
	doubtful []uint32

	concretes map[heldLabel]concrete
	tables    map[string][]*world.Table // by each current or former name of the table's type
	known     int                       // how many types the world knew when tables was built
}

type heldLabel struct {
	in    *plan.Type // the interface
	label string
}

// A concrete is a type that an interface may hold.
type concrete struct {
	typ    *plan.Type    // nil if the type is skipped
	stored *codec.Schema // the other end's schema; nil if both ends declare the type alike
}

// ErrNotYet is raised for a record that cannot be read now, for example because its type has not been described. The
// client does not ack the packet, so the peer will send a newer record instead.
var ErrNotYet = errors.New("a record cannot be read yet")

// NewTypes returns a Types that has received no descriptions. If w is nil, the result can be used to read values, but
// not to look up entity types.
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
	const most = 64 // the server answers every request, so there is no need to queue more
	if len(r.requests) < most && !slices.Contains(r.requests, checksum) {
		r.requests = append(r.requests, checksum)
	}
}

// Requests returns the checksums of up to MaxRequests descriptions that this end still needs.
func (r *Types) Requests() []uint32 { return r.requests[:min(len(r.requests), MaxRequests)] }

// CheckCatalog requests the server's catalog, unless the server's checksums show that it agrees with this end's
// catalog.
func (r *Types) CheckCatalog(servers Sums) {
	own := NewCatalog(r.w, r.options.Set).Sums
	if servers.Entities != own.Entities || servers.Others != 0 && servers.Others != own.Others {
		r.request(servers.Checksum())
	}
	if servers.Others != 0 && servers.Others != own.Others && slices.ContainsFunc(r.options.Concretes.All(), (*plan.Type).HoldsEnums) {
		r.doubtful = []uint32{servers.Checksum()}
	}
}

// DoubtsMessages reports whether messages must wait for the server's catalog, because the catalog may show that the two
// ends number an enum differently.
func (r *Types) DoubtsMessages() bool { return len(r.doubtful) > 0 }

// Learn reads a parcel of descriptions, and checks each against this end's type of the same name, if there is one.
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
			// With SkipUnknown, a message whose type differs is simply skipped. So such a type is checked only when it
			// turns up inside an interface.
			if !r.options.SkipUnknown || Describe(t).messageLabel == d.messageLabel {
				r.match(d, t)
			}
		}
	}
	isAnswered := func(requested uint32) bool { return requested == checksum }
	r.requests, r.doubtful = slices.DeleteFunc(r.requests, isAnswered), slices.DeleteFunc(r.doubtful, isAnswered)
}

func (r *Types) match(d *Description, t *plan.Type) { r.adapter.Match(d.Name, d.schema, t) }

// tableNamed returns this end's table for the entity type that is sent under name, or nil.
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

// descriptionOf returns the description that a label stands for. t is this end's type of the same name, or nil. If the
// description is not known yet, descriptionOf requests it from the server, and returns nil.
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

// LayoutOf returns the layout of the entity type with the given label. If the server has yet to describe the type,
// LayoutOf returns nil for a type that this end skips, and raises ErrNotYet for any other.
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

// SkippedLayoutOf returns a layout without a table, with which records of the type are read and discarded. shown is the
// result of LayoutOf for the same label.
func (r *Types) SkippedLayoutOf(label []byte, shown *Layout) *Layout {
	return newLayout(r.descriptionOf(label, shown.Table.Plan()), nil, nil)
}

// RefuseNamesakes raises a fault because two entity types have the same saved name.
func RefuseNamesakes(a, b *world.Table) {
	fault.RaiseAs(ErrMismatch, "%v and %v are sent under one name; tag the base of one `entity:\"name=…\"`", a.Type(), b.Type())
}

func (r *Types) skipUnknown(path, reason string) {
	if !r.options.SkipUnknown {
		fault.RaiseAs(ErrMismatch, "%s, or pass snapshot.SkipUnknown", reason)
	}
	r.options.NoteSkipped(path)
}

// concreteOf returns the concrete type that a label stands for, inside an interface of the type in. path names the
// field, for error messages and reports of skipped data.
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
