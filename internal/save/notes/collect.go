// Package notes records what the numbers in a file mean, and checks those meanings against today's types, which are the
// types of the running program.
//
// A stored number does not say what type it had. So a file has notes, which give the text of each enum value in the
// file, and say which numbers are durations. To locate those numbers, the notes also give the path from the entity to
// each of them, with one note for each type on the path. docs/formats.md has an example.
package notes

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/plan"
)

// A Written is the note of one type, in the form that a file stores. The note of an enum maps numbers to their texts.
// Any other note maps the parts of a value, such as its fields, to the names of the notes of those parts' types.
type Written struct {
	Name    string // only identifies the note within its file
	Entries []Entry
}

// An Entry is one key of a note, with its value.
type Entry struct{ Key, Value string }

const (
	// The two root notes, whose keys are the saved names of entity types and of concrete types. The note of every
	// interface is concretesNote.
	entitiesNote  = "$entities"
	concretesNote = "$concretes"
	// durationNote stands for time.Duration. It has no entries, and is not written.
	durationNote = "$duration"

	// The keys in the note of a map. The note of a struct has field names as its keys. A list or a pointer has no note
	// of its own, and uses the note of its element type.
	keyPart   = "$key"
	valuePart = "$value"
)

// Collect returns the notes for a file, sorted by name. types has the entity types and concrete types in the file, and
// met has the enum values that were written.
func Collect(types []*plan.Type, met codec.Enums) []Written {
	if len(met) == 0 && !slices.ContainsFunc(types, (*plan.Type).HoldsDurations) {
		return nil
	}
	c := collector{
		met:     met,
		names:   map[place]string{},
		entries: map[string][]Entry{entitiesNote: nil, concretesNote: nil, durationNote: nil},
		usedBy:  map[string][]string{},
		ends:    map[string]bool{durationNote: true},
	}
	for _, t := range types {
		start := concretesNote
		if t.Bases > 0 {
			start = entitiesNote
		}
		c.addPart(start, t.SavedName(), place{t, false})
	}
	return c.useful()
}

// A place is a type, and whether it is inside a field that is tagged bynumber.
type place struct {
	typ      *plan.Type
	byNumber bool
}

// inner unwraps arrays, slices and pointers, which have no notes of their own, and returns the place of their element.
func (p place) inner() place {
	isEnd := func(t *plan.Type) bool { return t.Kind != plan.Array && t.Kind != plan.Slice && t.Kind != plan.Pointer }
	p.typ = cmp.Or(p.typ.Find(isEnd), p.typ) // a type such as "type T []T" has no innermost element
	return p
}

// parts yields the key and value of a map, or the fields of a struct that are in scope, each with its key in the note.
func (p place) parts(scope plan.Scope) iter.Seq2[string, place] {
	return func(yield func(string, place) bool) {
		if p.typ.Kind == plan.Map {
			_ = yield(keyPart, place{p.typ.Key, p.byNumber}) && yield(valuePart, place{p.typ.Elem, p.byNumber})
			return
		}
		for _, f := range p.typ.Stored(scope) {
			if p.typ.Kind == plan.Struct && !yield(f.Name, place{f.Type, p.byNumber || f.ByNumber}) {
				return
			}
		}
	}
}

// A collector makes a note for each type that could lead to an enum or a duration.
type collector struct {
	met     codec.Enums
	names   map[place]string
	entries map[string][]Entry  // by the name of the note
	usedBy  map[string][]string // for each note, the notes that refer to it
	ends    map[string]bool     // the notes at which a path ends: enums with texts, and durationNote
}

func (c *collector) addPart(note, part string, p place) {
	if !p.typ.HoldsDurations() && (p.byNumber || !p.typ.HoldsEnums()) {
		return
	}
	name := c.add(p.inner())
	c.entries[note] = append(c.entries[note], Entry{part, name})
	c.usedBy[name] = append(c.usedBy[name], note)
}

// add makes the note of a place, unless it exists, and returns the note's name.
func (c *collector) add(p place) string {
	switch {
	case p.typ.Kind == plan.Interface:
		return concretesNote
	case p.typ.Duration:
		return durationNote
	case c.names[p] != "":
		return c.names[p]
	}
	name := c.unusedName(p.typ.SavedName())
	c.names[p], c.entries[name] = name, nil
	for part, inner := range p.parts(plan.Saved) {
		c.addPart(name, part, inner)
	}
	if p.typ.Enum {
		c.entries[name] = textsOf(p.typ, c.met.Of(p.typ))
		c.ends[name] = len(c.entries[name]) > 0
	}
	return name
}

func (c *collector) unusedName(wanted string) string {
	name := wanted
	for i := 2; ; i++ {
		if _, isUsed := c.entries[name]; !isUsed {
			return name
		}
		name = wanted + "#" + strconv.Itoa(i)
	}
}

// useful returns only the notes from which an enum's text or a duration can be reached.
func (c *collector) useful() (list []Written) {
	isKept := map[string]bool{}
	maps.DeleteFunc(c.ends, func(_ string, isEnd bool) bool { return !isEnd })
	for queue := slices.Collect(maps.Keys(c.ends)); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !isKept[name] {
			isKept[name] = true
			queue = append(queue, c.usedBy[name]...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(isKept)) {
		entries := c.entries[name]
		if !c.ends[name] {
			entries = slices.DeleteFunc(entries, func(e Entry) bool { return !isKept[e.Value] })
			slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Key, b.Key) })
		}
		if name != durationNote {
			list = append(list, Written{name, entries})
		}
	}
	return list
}
