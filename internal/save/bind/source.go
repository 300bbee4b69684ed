package bind

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/notes"
)

// A Source is a JSON text that is being read, with all that its file says of how to understand it.
type Source struct {
	jsonc.Reader
	Trail
	Scope    plan.Scope
	Versions *Versions
	Notes    *notes.File
	// NilText is save.NilText, or another spelling that this file may have too.
	NilText    string
	ShortLists ShortLists
	// SawID, if set, is told of each reference that is read as an ID.
	SawID func(ids.ID)
}

// ShortLists says what a file means by a list that is shorter than its array.
type ShortLists misfit

const (
	// RefuseShort is for a save. The array has grown since, and its index may be an enum that has moved.
	RefuseShort = ShortLists(wrongForm)
	// MigrateOrPadShort is for a save of a format before 4, whose short lists have always been padded.
	MigrateOrPadShort = ShortLists(indirectly)
	// PadShort is for a file that someone has typed, and who has left out the last elements.
	PadShort = ShortLists(suits)
)

// IsNilText reports whether a token stands for a slice or a map that is nil, but whose sidecar or pointer is not.
func (s *Source) IsNilText(token jsonc.Token, t *plan.Type) bool {
	canBeNil := t.Kind == plan.Slice || t.Kind == plan.Map
	return canBeNil && token.Form == jsonc.String && (token.Text == save.NilText || token.Text == s.NilText)
}

// NoteIDs tells SawID of the references in a value that the user's code has made.
func (s *Source) NoteIDs(v plan.Value) {
	if s.SawID == nil {
		return
	}
	fault.Check(v.EachID(func(id ids.ID) {
		if id.Generation() != 0 { // or else it is the zero ID or a label's stand-in, and names no entity
			s.SawID(id)
		}
	}))
}

// MustBeCurrent raises a fault if a struct has to be migrated. That is for one whose fields are read one by one.
func (s *Source) MustBeCurrent(t *plan.Type) {
	if stored := s.Versions.Of(t); stored != t.Version() {
		fault.Raise("%s is at version %d in this file, and at %d in the game; "+
			"to be migrated it must be an object under the name of its field", t.SavedName(), stored, t.Version())
	}
}
