// Package notes records what the numbers in a file mean, and checks that against today's types.
//
// A stored number does not say what type it had. So a file notes the text of each enum value that it holds, and which
// of its numbers are durations. To say where those are, it also notes the way to each from its entity, one type at a
// time.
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

// A Written is the note of one type as a file has it. That of an enum leads from numbers to their texts. Any other
// leads from the parts of a value to the names of the notes of their types.
type Written struct {
	Name    string // has no other meaning
	Entries []Entry
}

// An Entry is one key of a note, with its value.
type Entry struct{ Key, Value string }

const (
	// The notes to begin at, whose parts are the saved names of types. Every interface leads to the second.
	entitiesNote  = "$entities"
	concretesNote = "$concretes"
	// durationNote stands for time.Duration. It has no entries, and is not written.
	durationNote = "$duration"

	// The parts of a map. Those of a struct are its fields, and a list or a pointer has the note of what it holds.
	keyPart   = "$key"
	valuePart = "$value"
)

// Collect returns the notes of a file, by name. The file holds values of the given entity types and concrete types, and
// met has the enum values among those.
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

// inner returns the place whose note is p's: that of the elements, if p is a list or a pointer.
func (p place) inner() place {
	isEnd := func(t *plan.Type) bool { return t.Kind != plan.Array && t.Kind != plan.Slice && t.Kind != plan.Pointer }
	p.typ = cmp.Or(p.typ.Find(isEnd), p.typ) // a type that is a slice of itself has no end
	return p
}

// parts yields those of a map or a struct that are in a scope.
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
	usedBy  map[string][]string // the notes that lead to each
	ends    map[string]bool     // the notes that say something themselves
}

func (c *collector) addPart(note, part string, p place) {
	if !p.typ.HoldsDurations() && (p.byNumber || !p.typ.HoldsEnums()) {
		return
	}
	name := c.add(p.inner())
	c.entries[note] = append(c.entries[note], Entry{part, name})
	c.usedBy[name] = append(c.usedBy[name], note)
}

// add returns the name of the note of a place.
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

// useful returns the notes that do lead to some text or duration.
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
