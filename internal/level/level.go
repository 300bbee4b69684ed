// Package level reads the JSON files that people type: those without the key "slots". It is the only lenient reader.
// It adds labels, prefabs, children in place, looser keys and shorthands to what package save reads, and raises a
// fault for whatever is wrong.
package level

import (
	"io"
	"strings"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/save/bind"
	"github.com/entities/entities/internal/save/read"
	"github.com/entities/entities/internal/world"
)

// A Source says where a level is from. The zero Source is a stream, which can have no prefabs.
type Source struct {
	// Open opens a prefab, by its path from the root.
	Open func(name string) (io.ReadCloser, error)
	// Name is the level's own path, if Open can reach it.
	Name string
}

// Labels says what a level calls its entities.
type Labels struct {
	// Known has the labels that the level itself can use, such as "guard/torch".
	Known map[string]ids.ID
	// Inherited has the labels of the prefab that the level is a variant of, if it has just one root.
	Inherited map[string]ids.ID
	// Given has each entity that has a label in any file, even if the level cannot use that.
	Given []Label[ids.ID]
}

// A Label is one as a file gives it to an entity. If the file is a prefab, Scope is the root of its copy.
type Label[E any] struct {
	Entity, Scope E
	Text          string
}

// Read returns what a level holds, and its labels.
func Read(l *read.Loader, doc *read.Document, from Source) (*world.Contents, Labels) {
	all := &library{Loader: l, openFile: from.Open, prefabs: map[string]*prefab{from.Name: {name: from.Name}}}
	f := all.open(doc)
	f.build()
	f.refuseComplaints()
	labels := Labels{Known: f.known().ids()}
	if roots := f.roots(); len(roots) == 1 {
		labels.Inherited = f.inherited[roots[0]].ids()
	}
	for _, l := range f.labelled {
		labels.Given = append(labels.Given, Label[ids.ID]{l.Entity.ID(), l.Scope.ID(), strings.Clone(l.Text)})
	}
	return f.Builder.Finish(), labels
}

// A file is a level or a prefab. It is read in two steps: open, and then build.
type file struct {
	*read.Document
	library *library
	weight  int64         // its length, and the weight of a prefab for each use
	memory  int64         // about what its entities take, likewise
	depth   int           // how many files there are in its longest chain of $like, without itself
	heads   map[int]*head // by the offset of the entity
	links   []link        // those of $children and of prefabs; an entity without a parent has one too

	reading    *entity
	labelled   []Label[read.Row]
	disabled   map[read.Row]bool
	complaints map[read.Row][]complaint
	inherited  map[read.Row]rowsByLabel // the labels of the prefab that an entity without a parent is like
	isOrdered  map[ids.ID]bool          // the children that the key "children" has listed
	strict     *bind.Binder             // see readsStrictly
	labels
}

type link struct{ parent, child read.Row }

// open finds the prefabs of a file, and opens those too.
func (l *library) open(doc *read.Document) *file {
	f := &file{
		Document:   doc,
		library:    l,
		weight:     int64(doc.Len()),
		heads:      map[int]*head{},
		disabled:   map[read.Row]bool{},
		complaints: map[read.Row][]complaint{},
		inherited:  map[read.Row]rowsByLabel{},
		isOrdered:  map[ids.ID]bool{},
		labels:     newLabels(),
	}
	if !doc.IsSave() {
		f.SeekEntities()
		f.Within(func() { f.findPrefabs(false) })
	}
	return f
}

// build gives a new Builder all that the file has.
func (f *file) build() {
	f.Begin()
	if f.IsSave() { // which may serve as a prefab
		f.ReadSave()
		return
	}
	f.ReadAsTyped(dialect{f}, adviseOnType)
	f.SawID = f.noteReference
	f.Within(func() {
		f.SeekEntities()
		f.readEntities(read.Row{}, nil)
		f.ReachReferences()
		f.IssueIDs()
		f.resolve()
		for _, link := range f.links {
			if link.parent.Exists() {
				f.Builder.Link(link.parent.ID(), link.child.ID())
			}
			if f.disabled[link.child] {
				f.Builder.Disable(link.child.ID())
			}
		}
		f.ReadRelations(f)
	})
}

// roots returns the entities without a parent, once the file is built.
func (f *file) roots() (roots []read.Row) {
	for row := range f.Builder.Rows() {
		if f.Builder.Parent(row.ID()).IsZero() {
			roots = append(roots, row)
		}
	}
	return roots
}
