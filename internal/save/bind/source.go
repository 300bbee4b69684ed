package bind

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/notes"
)

// A Source is a JSON text that is being read, together with what its file says about how to interpret the text.
type Source struct {
	jsonc.Reader
	Trail
	Scope    plan.Scope
	Versions *Versions
	Notes    *notes.File
	// NilText is a spelling of save.NilText that this file may use too. It is save.NilText itself if there is no other.
	NilText    string
	ShortLists ShortLists
	// SawID, if set, is called for each reference to an entity that the file spells as an ID.
	SawID func(ids.ID)
}

// ShortLists says how to treat a list that is shorter than the array that it is read into. Each choice is also the
// misfit that the chooser gives to such a list.
type ShortLists misfit

const (
	// RefuseShort refuses the list. It is for a save, where a short list means that the array has grown. Padding could
	// misplace the elements, since the array may be indexed by an enum whose numbers have changed.
	RefuseShort = ShortLists(wrongForm)
	// MigrateOrPadShort prefers a migration that fits the list, and otherwise pads the list. It is for saves before
	// format version 4, for which padding is the rule.
	MigrateOrPadShort = ShortLists(indirectly)
	// PadShort pads the list. It is for a hand-written file, whose author may leave out the last elements.
	PadShort = ShortLists(suits)
)

// IsNilText reports whether a token stands for a nil slice or map inside an attached sidecar or a non-nil pointer.
func (s *Source) IsNilText(token jsonc.Token, t *plan.Type) bool {
	canBeNil := t.Kind == plan.Slice || t.Kind == plan.Map
	return canBeNil && token.Form == jsonc.String && (token.Text == save.NilText || token.Text == s.NilText)
}

// NoteIDs calls SawID for each reference in a value that user code has made, such as the result of a migration.
func (s *Source) NoteIDs(v plan.Value) {
	if s.SawID == nil {
		return
	}
	fault.Check(v.EachID(func(id ids.ID) {
		if id.Generation() != 0 { // generation 0 is the zero ID or a label's placeholder, and names no entity
			s.SawID(id)
		}
	}))
}

// MustBeCurrent raises a fault if the struct t was stored at another version than today's. It is for a struct whose
// fields are read one by one, and not from an object of its own, so that it cannot be migrated.
func (s *Source) MustBeCurrent(t *plan.Type) {
	if stored := s.Versions.Of(t); stored != t.Version() {
		fault.Raise("%s is at version %d in this file, and at %d in the game; "+
			"to be migrated it must be an object under the name of its field", t.SavedName(), stored, t.Version())
	}
}
