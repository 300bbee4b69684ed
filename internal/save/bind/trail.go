package bind

import (
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/notes"
)

// A Trail is the path from an entity to the value that is being read.
type Trail struct {
	// Note is the file's note for the value that is being read.
	Note *notes.Note
	// Depth counts the slices, maps, pointers and interfaces that enclose the value.
	Depth int

	path   []string
	fields []*plan.Field
}

// Enter adds a name to the path.
func (t *Trail) Enter(name string) { t.path = append(t.path, name) }

// Leave undoes Enter. Do not defer it: after a fault, the path must still lead to the value that caused the fault.
func (t *Trail) Leave() { t.path = t.path[:len(t.path)-1] }

// Path returns the type and the keys that lead to the value, for a message. After a fault, it gives the path at which
// the fault was raised.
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

// EnterField appends f to the result of Fields, until the matching LeaveField.
func (t *Trail) EnterField(f *plan.Field) { t.fields = append(t.fields, f) }

// LeaveField undoes EnterField.
func (t *Trail) LeaveField() { t.fields = t.fields[:len(t.fields)-1] }

// Fields returns the fields that lead to the value, whatever the file calls them.
func (t *Trail) Fields() []*plan.Field { return t.fields }
