package save

import (
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// A directory finds numbered things by the names that they have or had. Letter case counts only if some name matches
// in it. The zero directory is empty.
type directory struct{ exact, folded map[string][]int }

// add gives names to a number, which must be the highest so far.
func (d *directory) add(number int, name string, was ...string) {
	if d.exact == nil {
		*d = directory{exact: map[string][]int{}, folded: map[string][]int{}}
	}
	for _, name := range append([]string{name}, was...) {
		folded := fold(name)
		d.exact[name] = slices.Compact(append(d.exact[name], number))
		d.folded[folded] = slices.Compact(append(d.folded[folded], number))
	}
}

func (d *directory) addType(number int, t *plan.Type) {
	d.add(number, t.SavedName(), t.FormerNames()...)
}

// find returns the numbers that a name could stand for.
func (d *directory) find(name string) []int {
	if found := d.exact[name]; found != nil {
		return found
	}
	return d.folded[fold(name)]
}

// fold returns the same for two names exactly if strings.EqualFold holds.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		for unicode.SimpleFold(r) > r {
			r = unicode.SimpleFold(r)
		}
		return unicode.SimpleFold(r) // which wraps round to the lowest
	}, name)
}

// worldTypes finds a world's entity types by the names in files. It never changes.
type worldTypes struct {
	plans     []*plan.Type
	names     []string
	directory directory
}

// typesOf returns the types that w knows. The world keeps the result until it knows more.
func typesOf(w *world.World) *worldTypes {
	kept := world.Cached(w, func() *atomic.Pointer[worldTypes] { return new(atomic.Pointer[worldTypes]) })
	known := w.Known()
	if types := kept.Load(); types != nil && len(types.plans) == len(known) {
		return types
	}
	types := new(worldTypes)
	for i, table := range known {
		types.plans = append(types.plans, table.Plan())
		types.names = append(types.names, table.Plan().SavedName())
		types.directory.addType(i, table.Plan())
	}
	isUnsaved := func(t *plan.Type) bool { return !t.In(plan.Saved) }
	versionedStructs(slices.DeleteFunc(slices.Clone(types.plans), isUnsaved)) // for its check of their names
	kept.Store(types)
	return types
}

// find returns the one type that a name stands for, or nil.
func (t *worldTypes) find(name string) *plan.Type {
	found := t.directory.find(name)
	if len(found) > 1 {
		refuseNamesakes(name, t.plans[found[0]], t.plans[found[1]])
	}
	if found == nil {
		return nil
	}
	return t.plans[found[0]]
}

func refuseNamesakes(name string, a, b *plan.Type) {
	fault.Raise("the name %s could mean %v or %v; tag the base of one `entity:\"name=…\"`, or drop a was=",
		fault.Quote(name), a.Go, b.Go)
}
