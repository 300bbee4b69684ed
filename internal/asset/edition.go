package asset

import (
	"bytes"
	"io"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/level"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// An edition is one version of a file, parsed together with its prefabs. If reading or parsing failed, only name, files
// and err are set.
type edition struct {
	name       string
	files      contents
	err        error
	isOutdated bool // a Reload has replaced it

	// world holds the edition's entities, which refer to no entity outside it. Merge copies them in the order of
	// members, and the slot of each entity's ID equals its index in members.
	world   *world.World
	members []member
	roots   []place
	labels  map[string]place // the labels that Instance.ID accepts, such as "guard/torch"
}

// A place is an index into the members of an edition, or none.
type place int

const none place = -1

// A member is one entity of an edition.
type member struct {
	id         ids.ID
	value      plan.Value
	name       name
	parent     place
	children   []place
	rank       int // its index among its siblings
	isDisabled bool
}

// A name identifies a member by its label in the file that defines it, which may be a prefab. The label is empty if the
// member has none.
type name struct {
	scope place // if that file is a prefab, the root of this use of the prefab; otherwise none
	label string
}

// readEdition reads and parses a file and its prefabs. It takes a file's bytes from known if they are there, and
// otherwise from the disk.
func readEdition(fileName string, disk Disk, known contents, load Loader) *edition {
	e := &edition{name: fileName, files: contents{}}
	open := func(p path) (io.ReadCloser, error) {
		file, isKnown := known[p]
		if !isKnown {
			file = disk.read(p)
		}
		e.files[p] = file
		return io.NopCloser(bytes.NewReader(file.data)), file.err
	}
	from := level.Source{Open: func(name string) (io.ReadCloser, error) { return open(path{name, disk.Prefabs != nil}) }}
	if disk.Prefabs == nil {
		from.Name = fileName
	}
	src, err := open(path{name: fileName})
	if err != nil {
		e.err = err
		return e
	}
	loaded := new(world.World)
	var labels level.Labels
	if labels, e.err = load(fileName, src, from, loaded); e.err == nil {
		e.take(loaded, labels)
	}
	return e
}

// take fills the edition from a world that a Loader has filled.
func (e *edition) take(loaded *world.World, labels level.Labels) {
	e.world = new(world.World)
	copies := e.world.Merge(loaded)
	e.members = make([]member, len(copies.List))
	for i, pair := range copies.List {
		m := &e.members[i]
		m.id, m.value = pair.To, e.world.Value(pair.To)
		m.parent, m.isDisabled = placeOf(e.world.Parent(m.id)), e.world.IsDisabled(m.id)
		for rank, child := range e.world.AppendChildren(nil, m.id, ids.MaxSlots) {
			e.members[placeOf(child)].rank = rank
			m.children = append(m.children, placeOf(child))
		}
		if m.parent == none {
			e.roots = append(e.roots, place(i))
		}
	}
	placeOfLoaded := func(id ids.ID) place {
		if pair := copies.Find(id); pair != nil {
			return placeOf(pair.To)
		}
		return none
	}
	for _, given := range labels.Given {
		e.members[placeOfLoaded(given.Entity)].name = name{placeOfLoaded(given.Scope), given.Text}
	}
	e.labels = map[string]place{}
	for _, some := range [...]map[string]ids.ID{labels.Inherited, labels.Known} {
		for label, id := range some {
			e.labels[label] = placeOfLoaded(id)
		}
	}
}

// placeOf returns a member's place, given its ID in the edition's world.
func placeOf(id ids.ID) place {
	if id.IsZero() {
		return none
	}
	return place(id.Index())
}

// topDown returns the places of all members, each parent before its children.
func (e *edition) topDown() []place {
	order := append(make([]place, 0, len(e.members)), e.roots...)
	for i := 0; i < len(order); i++ { //nolint:intrange // the list grows meanwhile
		order = append(order, e.members[order[i]].children...)
	}
	return order
}
