package image

import (
	"io/fs"
	"sync/atomic"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

// A Loader reads files for one world. It raises a fault for whatever is wrong.
type Loader struct {
	World       *world.World // which is only read
	SkipUnknown bool
	Skipped     []string // the paths of what was left out, once each
	Defaults    *schema.Defaults
	Concretes   schema.Concretes
	Conversions *schema.Conversions
	Migrations  Migrations
	MaxBytes    int64
	Files       fs.FS             // where prefabs are, or nil
	Labels      map[string]ids.ID // those of the level that was read

	// These are for the caller to call, once it has succeeded.
	Report     func(path string)
	TakeLabels []func(map[string]ids.ID)

	prefabs    map[string]*prefab
	bytesOpen  int64 // of their files
	labelBytes int64 // of the labels made for what is inside prefabs
	types      *types
	builder    *builder
	wasSkipped map[string]bool
}

// NewLoader returns a loader for the types that w knows.
func NewLoader(w *world.World) *Loader {
	return &Loader{World: w, MaxBytes: defaultMaxBytes, types: typesOf(w), wasSkipped: map[string]bool{}, prefabs: map[string]*prefab{}}
}

// Close ends the contents that the loader has returned.
func (l *Loader) Close() {
	if l.builder != nil {
		l.builder.release()
	}
}

func (l *Loader) skip(path string, refusal func() string) {
	if !l.SkipUnknown {
		schema.Raise("%s, or pass snapshot.SkipUnknown", refusal())
	}
	if !l.wasSkipped[path] {
		l.wasSkipped[path], l.Skipped = true, append(l.Skipped, path)
	}
}

func (l *Loader) newBinder(src schema.Source) *schema.Binder {
	return &schema.Binder{Source: src, SawID: func(ids.ID) {}, Unknown: l.skip, Defaults: l.Defaults, Concretes: &l.Concretes, Conversions: l.Conversions}
}

// entity returns the type to read for a name and a version in a file, or nil if it is to be skipped.
func (l *Loader) entity(name string, version int, mode schema.Mode) *schema.Entity {
	found := l.typeOf(name, version)
	if found == nil {
		l.skip(schema.Quote(name), func() string {
			return "unknown type " + schema.Quote(name) + "; the world knows " + schema.Choices(l.types.names) +
				": call store.Of for another before loading, tag a renamed one's base `entity:\"was=…\"`"
		})
		return nil
	}
	if e := schema.Of(found, mode); !e.Skipped && !schema.Of(l.Migrations.last(found), mode).Skipped {
		return e
	}
	return nil
}

// types finds a world's types by the names in files. It never changes.
type types struct {
	tables    []*world.Table
	names     []string
	directory schema.Directory
}

// typesOf returns the types that w knows. The world keeps the result until it knows more.
func typesOf(w *world.World) *types {
	kept, known := world.Cached(w, func() *atomic.Pointer[types] { return new(atomic.Pointer[types]) }), w.Known()
	if t := kept.Load(); t != nil && len(t.tables) == len(known) {
		return t
	}
	t := &types{tables: known}
	for i, table := range known {
		name, was := schema.Names(table.Shape())
		t.names = append(t.names, name)
		t.directory.Add(i, name, was)
	}
	kept.Store(t)
	return t
}

// find returns the one type that a name stands for, or nil.
func (t *types) find(name string) *shape.Shape {
	found := t.directory.Find(name)
	if len(found) > 1 {
		schema.Raise("the name %s could mean %v or %v; tag the base of one `entity:\"name=…\"`, or drop a was=",
			schema.Quote(name), t.tables[found[0]].Type(), t.tables[found[1]].Type())
	}
	if found == nil {
		return nil
	}
	return t.tables[found[0]].Shape()
}
