// Package names finds types and fields by what a file calls them: a present name or a former one, in any letter case.
package names

import (
	"slices"
	"strings"
	"unicode"

	"github.com/entities/entities/internal/plan"
)

// A Directory maps current and former names to numbers, such as the indexes of types. A lookup prefers an exact match,
// and ignores letter case only if there is no exact match. The zero Directory is empty.
type Directory struct{ exact, folded map[string][]int }

// Add registers a name and any former names for a number. The number must not be lower than any added before.
func (d *Directory) Add(number int, name string, was ...string) {
	if d.exact == nil {
		*d = Directory{exact: map[string][]int{}, folded: map[string][]int{}}
	}
	for _, name := range append([]string{name}, was...) {
		folded := Fold(name)
		d.exact[name] = slices.Compact(append(d.exact[name], number))
		d.folded[folded] = slices.Compact(append(d.folded[folded], number))
	}
}

// AddType is Add for the names of a type.
func (d *Directory) AddType(number int, t *plan.Type) {
	d.Add(number, t.SavedName(), t.FormerNames()...)
}

// Find returns the numbers that a name could stand for.
func (d *Directory) Find(name string) []int {
	if found := d.exact[name]; found != nil {
		return found
	}
	return d.folded[Fold(name)]
}

// Fold returns a case-folded form of name. Fold(a) == Fold(b) exactly if strings.EqualFold(a, b).
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		for unicode.SimpleFold(r) > r {
			r = unicode.SimpleFold(r)
		}
		return unicode.SimpleFold(r) // from the highest equivalent rune, SimpleFold wraps round to the lowest
	}, name)
}

// Has reports whether name has been added in exactly this letter case.
func (d *Directory) Has(name string) bool { return d.exact[name] != nil }
