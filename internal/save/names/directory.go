// Package names finds types and fields by what a file calls them: a present name or a former one, in any letter case.
package names

import (
	"slices"
	"strings"
	"unicode"

	"github.com/entities/entities/internal/plan"
)

// A Directory finds numbered things by the names that they have or had. Letter case counts only if some name matches
// in it. The zero Directory is empty.
type Directory struct{ exact, folded map[string][]int }

// Add gives names to a number, which must be the highest so far.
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

// Fold returns the same for two names exactly if strings.EqualFold holds.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		for unicode.SimpleFold(r) > r {
			r = unicode.SimpleFold(r)
		}
		return unicode.SimpleFold(r) // which wraps round to the lowest
	}, name)
}

// Has reports whether a name has been added in just that letter case.
func (d *Directory) Has(name string) bool { return d.exact[name] != nil }
