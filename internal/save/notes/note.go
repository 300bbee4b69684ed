package notes

import (
	"cmp"
	"strings"

	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/names"
)

// A Note is what a file says of the values in one place, linked to the notes of their parts. A nil Note says nothing,
// and leads to nothing.
type Note struct {
	parts      map[string]*Note
	texts      []Entry // of an enum
	isDuration bool

	byNumber     bool  // the note is for the inside of a field that is tagged so today, and has no texts
	withoutTexts *Note // see ByNumber
}

// Part returns the note of a field, of a concrete type, or of the value under a map's key.
func (n *Note) Part(name string) *Note {
	if n == nil {
		return nil
	}
	return n.inner(cmp.Or(n.parts[valuePart], n.parts[name]))
}

// PartOfType is Part for the name that a file gives a type. If the file was edited, that may differ in letter case from
// the name in the notes. The type is nil if the name is unknown.
func (n *Note) PartOfType(name string, t *plan.Type) *Note {
	if t == nil || n == nil {
		return n.Part(name)
	}
	return cmp.Or(n.Part(name), n.Part(names.Meant(name, t.SavedName(), t.FormerNames())))
}

// Pair returns the notes of the keys and the values of a map. If the note is of something else, the map was stored as a
// list of pairs of that.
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

// ByNumber returns the note for the inside of a field that is tagged bynumber today. It still tells of durations.
func (n *Note) ByNumber() *Note {
	if n == nil || n.byNumber {
		return n
	}
	if n.withoutTexts == nil {
		n.withoutTexts = &Note{parts: n.parts, isDuration: n.isDuration, byNumber: true}
	}
	return n.withoutTexts
}

// link returns the notes to begin at.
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
