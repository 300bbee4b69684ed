package bind

import (
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/notes"
)

// A Trail is the way from an entity to the value that is being read.
type Trail struct {
	// Note is what the file notes of that value.
	Note *notes.Note
	// Depth counts the slices, maps, pointers and interfaces around it.
	Depth int

	path   []string
	fields []*plan.Field
}

// Enter adds a name to the path.
func (t *Trail) Enter(name string) { t.path = append(t.path, name) }

// Leave undoes Enter. It is never deferred, so that a fault leaves the path as it was.
func (t *Trail) Leave() { t.path = t.path[:len(t.path)-1] }

// Path returns the type and the keys that lead to the value, for a message. It still does after a fault.
func (t *Trail) Path() string {
	const shown = 6 // at each end
	var names []string
	for i, name := range t.path {
		switch {
		case i < shown || i >= len(t.path)-shown:
			names = append(names, fault.Quote(name))
		case i == shown:
			names = append(names, "…")
		}
	}
	return strings.Join(names, ".")
}

// EnterField adds to Fields, until LeaveField.
func (t *Trail) EnterField(f *plan.Field) { t.fields = append(t.fields, f) }

// LeaveField undoes EnterField.
func (t *Trail) LeaveField() { t.fields = t.fields[:len(t.fields)-1] }

// Fields returns the fields that lead to the value, whatever the file calls them.
func (t *Trail) Fields() []*plan.Field { return t.fields }
