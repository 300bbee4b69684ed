package schema

import (
	"slices"
	"strings"
	"unicode"
)

// A Directory finds numbered things by the names that they have or had. Letter case counts only if some name matches in it.
type Directory struct{ exact, folded map[string][]int }

// Add gives names to a number, which must be the highest so far.
func (d *Directory) Add(i int, name string, was []string) {
	if d.exact == nil {
		d.exact, d.folded = map[string][]int{}, map[string][]int{}
	}
	for _, name := range append([]string{name}, was...) {
		d.exact[name], d.folded[fold(name)] = slices.Compact(append(d.exact[name], i)), slices.Compact(append(d.folded[fold(name)], i))
	}
}

// Find returns the numbers that a name could stand for.
func (d *Directory) Find(name string) []int {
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

// Has reports whether a name is there in this very letter case.
func (d *Directory) Has(name string) bool { return d.exact[name] != nil }
