// Package level reads the JSON files that people type: those without the key "slots". It is the only lenient reader.
// It adds labels, prefabs, children in place, looser keys and shorthands to what package save reads, and raises a
// fault for whatever is wrong.
package level

import (
	"io/fs"
	"strings"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/save/bind"
	"github.com/entities/entities/internal/save/read"
	"github.com/entities/entities/internal/world"
)

// A Source says where a level is from. The zero Source is a stream, which can have no prefabs.
type Source struct {
	Files fs.FS
	Name  string
}

// Read returns what a level holds, and the entity of each of its labels.
func Read(l *read.Loader, doc *read.Document, from Source) (*world.Contents, map[string]ids.ID) {
	all := &library{Loader: l, files: from.Files, prefabs: map[string]*prefab{from.Name: {name: from.Name}}}
	f := all.open(doc)
	f.build()
	f.refuseComplaints()
	named := make(map[string]ids.ID, len(f.given))
	for label, row := range f.known() {
		named[strings.Clone(label)] = row.ID()
	}
	return f.Builder.Finish(), named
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
