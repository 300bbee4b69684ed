package image

import (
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

	known      []*world.Table
	wasSkipped map[string]bool
}

// NewLoader returns a loader for the types that w knows.
func NewLoader(w *world.World) *Loader {
	return &Loader{World: w, known: w.Known(), wasSkipped: map[string]bool{}}
}

func (l *Loader) skip(path, refusal string) {
	if !l.SkipUnknown {
		schema.Raise("%s, or pass snapshot.SkipUnknown", refusal)
	}
	if !l.wasSkipped[path] {
		l.wasSkipped[path], l.Skipped = true, append(l.Skipped, path)
	}
}

func (l *Loader) newBinder(src schema.Source) *schema.Binder {
	return &schema.Binder{Source: src, SawID: func(ids.ID, bool) {}, Unknown: l.skip}
}

// entity returns the type that a name in a file stands for, or nil if it is to be skipped.
func (l *Loader) entity(name string, mode schema.Mode) *schema.Entity {
	found := namesake(name, l.known)
	if found == nil {
		known := make([]string, len(l.known))
		for i, t := range l.known {
			known[i], _ = schema.Names(t.Shape())
		}
		l.skip(schema.Quote(name), "unknown type "+schema.Quote(name)+"; the world knows "+schema.Choices(known)+
			": call store.Of for another before loading, tag a renamed one's base `entity:\"was=…\"`")
		return nil
	}
	if e := schema.Of(found, mode); !e.Skipped {
		return e
	}
	return nil
}

// namesake returns the one type that a name stands for, or nil.
func namesake(name string, known []*world.Table) *shape.Shape {
	found := schema.Match(name, len(known), func(i int) (string, []string) { return schema.Names(known[i].Shape()) })
	if len(found) > 1 {
		schema.Raise("the name %s could mean %v or %v; tag the base of one `entity:\"name=…\"`, or drop a was=",
			schema.Quote(name), known[found[0]].Type(), known[found[1]].Type())
	}
	if found == nil {
		return nil
	}
	return known[found[0]].Shape()
}
