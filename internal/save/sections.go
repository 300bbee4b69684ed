package save

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
)

// ErrTypeChanged is the class of the faults for a stored value that is well formed, but would mean something else in
// today's type.
var ErrTypeChanged = errors.New("a type has changed")

// SchemaKey is the key by which an editor finds a JSON Schema for the file. Loading ignores it.
const SchemaKey = "$schema"

// Sections indexes a JSON object, so that its members can be read in any order. Keys are converted to lower case.
type Sections struct {
	r       *jsonc.Reader
	members map[string]section
}

type section struct{ keyAt, valueAt int }

// ReadSections reads an object, and checks its syntax.
func ReadSections(r *jsonc.Reader) Sections {
	s := Sections{r, map[string]section{}}
	for name := range r.Keys() {
		name = strings.ToLower(name)
		if s.Has(name) {
			RefuseDuplicateKey(name)
		}
		s.members[name] = section{r.Mark, r.Offset()}
		r.Skip()
	}
	delete(s.members, SchemaKey)
	return s
}

// RefuseDuplicateKey raises the fault for a key that an object has twice.
func RefuseDuplicateKey(name string) { fault.Raise("duplicate key %.40q; keep one of the two", name) }

// Has reports whether there is a member with a name.
func (s Sections) Has(name string) bool {
	_, ok := s.members[name]
	return ok
}

// Names returns the keys, sorted, and quoted where a message needs that.
func (s Sections) Names() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(s.members)) {
		names = append(names, fault.Quote(name))
	}
	return names
}

// Read moves the reader to the value of the named member, and calls read. It does nothing if there is no such member.
func (s Sections) Read(name string, read func()) {
	if s.Has(name) {
		s.r.Seek(s.members[name].valueAt)
		read()
	}
}

// Allow raises a fault for any key but the given ones.
func (s Sections) Allow(names ...string) {
	for _, name := range slices.Sorted(maps.Keys(s.members)) {
		if !slices.Contains(names, name) {
			s.r.Mark = s.members[name].keyAt
			fault.Raise("unknown key %.40q; the keys here are %s", name, strings.Join(names, ", "))
		}
	}
}

// Offset returns where the value of a member begins. There must be such a member.
func (s Sections) Offset(name string) int { return s.members[name].valueAt }
