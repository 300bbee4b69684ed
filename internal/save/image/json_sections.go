package image

import (
	"maps"
	"slices"
	"strings"

	"github.com/entities/entities/internal/save/codec"
	"github.com/entities/entities/internal/save/schema"
)

// sections is an object whose members can be read in any order. Its keys are in lower case.
type sections struct {
	r       *codec.JSONReader
	members map[string]struct{ key, value int } // offsets
}

// readSections reads an object, and checks its syntax.
func readSections(r *codec.JSONReader) sections {
	s := sections{r, map[string]struct{ key, value int }{}}
	r.Read().Want(schema.ObjectForm).Members(func(name string) {
		if name = strings.ToLower(name); s.has(name) {
			schema.Raise("duplicate key %.40q; keep one of the two", name)
		}
		s.members[name] = struct{ key, value int }{r.Mark, r.Offset()}
		schema.Skip(r)
	})
	delete(s.members, schema.SchemaKey)
	return s
}

func (s sections) has(name string) bool {
	_, ok := s.members[name]
	return ok
}

func (s sections) read(name string, read func()) {
	if s.has(name) {
		s.r.Seek(s.members[name].value)
		read()
	}
}

func (s sections) allow(names ...string) {
	for _, name := range slices.Sorted(maps.Keys(s.members)) {
		if !slices.Contains(names, name) {
			s.r.Mark = s.members[name].key
			schema.Raise("unknown key %.40q; the keys here are %s", name, strings.Join(names, ", "))
		}
	}
}
