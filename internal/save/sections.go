package save

import (
	"maps"
	"slices"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
)

// SchemaKey is for editors, and is ignored.
const SchemaKey = "$schema"

// sections is an object whose members can be read in any order. Its keys are in lower case.
type sections struct {
	r       *jsonc.Reader
	members map[string]section
}

type section struct{ keyAt, valueAt int }

// readSections reads an object, and checks its syntax.
func readSections(r *jsonc.Reader) sections {
	s := sections{r, map[string]section{}}
	for name := range r.Keys() {
		name = strings.ToLower(name)
		if s.has(name) {
			refuseDuplicateKey(name)
		}
		s.members[name] = section{r.Mark, r.Offset()}
		r.Skip()
	}
	delete(s.members, SchemaKey)
	return s
}

func refuseDuplicateKey(name string) { fault.Raise("duplicate key %.40q; keep one of the two", name) }

func (s sections) has(name string) bool {
	_, ok := s.members[name]
	return ok
}

// names returns the keys, sorted and fit for a message.
func (s sections) names() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(s.members)) {
		names = append(names, fault.Quote(name))
	}
	return names
}

// read calls a function to read the value of a member, if there is one.
func (s sections) read(name string, read func()) {
	if s.has(name) {
		s.r.Seek(s.members[name].valueAt)
		read()
	}
}

// allow raises a fault for any key but the given ones.
func (s sections) allow(names ...string) {
	for _, name := range slices.Sorted(maps.Keys(s.members)) {
		if !slices.Contains(names, name) {
			s.r.Mark = s.members[name].keyAt
			fault.Raise("unknown key %.40q; the keys here are %s", name, strings.Join(names, ", "))
		}
	}
}
