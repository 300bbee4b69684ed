// Package level reads hand-written JSON files: levels and prefabs. They differ from saves in having no key "slots".
// This is the only lenient reader. To what package save reads it adds labels, prefabs, nested children, looser matching
// of keys, and shorthands for values. It raises a fault for any error.
package level

import (
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/save/bind"
	"github.com/entities/entities/internal/save/read"
	"github.com/entities/entities/internal/world"
)

// OpenFile opens a file that the game has named. File systems refuse a name such as ./camp.json with no more than
// "invalid argument", so OpenFile adds the remedy.
func OpenFile(fsys fs.FS, name string) (fs.File, error) {
	file, err := fsys.Open(name)
	if err != nil && !fs.ValidPath(name) {
		return nil, fmt.Errorf("%w; give the path from the root of the file system, without ./, ../ or a leading /", err)
	}
	return file, err
}

// A Source says where a level comes from. The zero Source is for a plain stream, which cannot use prefabs.
type Source struct {
	// Open opens a prefab, given its path from the root of the file system.
	Open func(name string) (io.ReadCloser, error)
	// Name is the level's own path, if Open can reach it.
	Name string
}

// Labels has the labels of a level: the names that its files give to entities in place of IDs.
type Labels struct {
	// Known has the labels that the level itself can use, such as "guard/torch".
	Known map[string]ids.ID
	// Inherited has the labels inside the prefab that the level's root names with $like. It is set only if the level
	// has exactly one root.
	Inherited map[string]ids.ID
	// Given has each entity that has a label in any file, even if the level itself cannot use that label.
	Given []Label[ids.ID]
}

// A Label is a label as one file gives it to an entity. If that file is a prefab, Scope is the root of the prefab's
// copy that contains the entity. Otherwise Scope is zero.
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
	weight  int64         // the file's length in bytes, plus the weight of a prefab for each use of it
	memory  int64         // the approximate memory of its entities, with each use of a prefab counted
	depth   int           // the number of files in its longest chain of $like, not counting itself
	heads   map[int]*head // by the offset of the entity
	links   []link        // from $children and from prefabs; a root has a link too, with the zero parent

	reading    *entity
	labelled   []Label[read.Row]
	disabled   map[read.Row]bool
	complaints map[read.Row][]complaint
	inherited  map[read.Row]rowsByLabel // for each root with $like, the labels inside its prefab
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

// build reads the whole file into a new Builder.
func (f *file) build() {
	f.Begin()
	if f.IsSave() { // a save may serve as a prefab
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
