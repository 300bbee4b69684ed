package notes

import (
	"cmp"
	"strings"

	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/names"
)

// A Note is what a file says about the values at one position in a type, with links to the notes of their parts. A nil
// *Note is valid: it says nothing, and the notes of its parts are nil too.
type Note struct {
	parts      map[string]*Note
	texts      []Entry // of an enum
	isDuration bool

	byNumber     bool  // this is a result of ByNumber, and so has no texts
	withoutTexts *Note // see ByNumber
}

// Part returns the note of a field, of a concrete type, or of the value under a map's key.
func (n *Note) Part(name string) *Note {
	if n == nil {
		return nil
	}
	return n.inner(cmp.Or(n.parts[valuePart], n.parts[name]))
}

// PartOfType is like Part, for the name under which a file lists the type t. In a file that was edited, that name may
// differ in letter case from the name in the notes. t is nil if the name is unknown.
func (n *Note) PartOfType(name string, t *plan.Type) *Note {
	if t == nil || n == nil {
		return n.Part(name)
	}
	return cmp.Or(n.Part(name), n.Part(names.Meant(name, t.SavedName(), t.FormerNames())))
}

// Pair returns the notes of a map's keys and values. A note without parts is returned for both: the map was then stored
// as a list of pairs, and the note describes both elements of each pair.
func (n *Note) Pair() (key, value *Note) {
	if n == nil || len(n.parts) == 0 {
		return n, n
	}
	return n.inner(n.parts[keyPart]), n.inner(n.parts[valuePart])
}

func (n *Note) inner(part *Note) *Note {
	if n.byNumber {
		return part.ByNumber()
	}
	return part
}

// ByNumber returns the note to use inside a field that is tagged bynumber today. That note has no enum texts, but still
// says which numbers are durations.
func (n *Note) ByNumber() *Note {
	if n == nil || n.byNumber {
		return n
	}
	if n.withoutTexts == nil {
		n.withoutTexts = &Note{parts: n.parts, isDuration: n.isDuration, byNumber: true}
	}
	return n.withoutTexts
}

// link resolves the names by which written notes refer to each other, and returns the two root notes.
func link(list []Written) (entities, concretes *Note) {
	linked := map[string]*Note{}
	for _, written := range list {
		linked[written.Name] = &Note{parts: map[string]*Note{}}
	}
	linked[durationNote] = &Note{isDuration: true}
	for _, written := range list {
		note, isStart := linked[written.Name], written.Name == entitiesNote || written.Name == concretesNote
		for _, entry := range written.Entries {
			switch {
			case note.isDuration:
			case !isStart && isInteger(entry.Key):
				note.texts = append(note.texts, entry)
			default:
				note.parts[entry.Key] = linked[entry.Value]
			}
		}
	}
	return linked[entitiesNote], linked[concretesNote]
}

func isInteger(key string) bool {
	digits := strings.TrimPrefix(key, "-")
	return digits != "" && strings.Trim(digits, "0123456789") == ""
}
