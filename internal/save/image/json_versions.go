package image

import (
	"math"

	"github.com/entities/entities/internal/save/schema"
)

// versions has what a JSON file says of its types' versions.
type versions struct {
	names   schema.Directory
	numbers []int
}

func (r *jsonReader) readVersions() {
	r.Read().Want(schema.ObjectForm).Members(func(name string) {
		if r.versions.names.Has(name) {
			schema.Raise("duplicate key %.40q; keep one of the two", name)
		}
		version := r.count()
		if version < 1 {
			schema.Raise("versions begin at 1")
		}
		r.versions.names.Add(len(r.versions.numbers), name, nil)
		r.versions.numbers = append(r.versions.numbers, int(min(version, math.MaxInt32)))
	})
}

// versionOf returns the version of a type in this file. In one typed by hand it does not guess.
func (r *jsonReader) versionOf(name string) int {
	if found := r.versions.names.Find(name); found != nil {
		return r.versions.numbers[found[0]]
	}
	if today := r.today(name); today != nil && today.Version() > 1 && !r.top.has("version") {
		schema.Raise(`the type %[1]s is now at version %[2]d, and the file does not say which it was typed for; `+
			`add "versions": {%[3]q: %[2]d} beside "entities", or the older number`, schema.Quote(name), today.Version(), name)
	}
	return 1
}
