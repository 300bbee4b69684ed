package schema

import (
	"fmt"
	"iter"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Quote makes a name from a file safe to show: as it is if it is short and plain, and otherwise quoted.
func Quote(name string) string {
	odd := func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' || r == utf8.RuneError }
	if name == "" || len(name) > 200 || strings.ContainsFunc(name, odd) {
		return fmt.Sprintf("%.40q", name)
	}
	return name
}

// Choices lists names for a message.
func Choices(names []string) string {
	if len(names) > 20 {
		names = append(names[:20:20], "…")
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// Nearest returns the choice that is the fewest typing slips away from name, and how many. Of equals it takes the first in sorted order.
func Nearest(name string, choices iter.Seq[string]) (nearest string, distance int) {
	ending := func(s string) []rune { return []rune(strings.ToLower(s[max(0, len(s)-64):])) } // which bounds the time
	distance = math.MaxInt
	for choice := range choices {
		if d := slips(ending(name), ending(choice)); d < distance || d == distance && choice < nearest {
			nearest, distance = choice, d
		}
	}
	return nearest, distance
}

// slips counts the letters to add, drop or change to turn a into b.
func slips(a, b []rune) int {
	row := make([]int, len(b)+1) // from what is done of a, to each start of b
	for k := range row {
		row[k] = k
	}
	for _, letter := range a {
		diagonal := row[0]
		row[0]++
		for k := range b {
			if letter != b[k] {
				diagonal = 1 + min(diagonal, row[k], row[k+1])
			}
			diagonal, row[k+1] = row[k+1], diagonal
		}
	}
	return row[len(b)]
}

// Title returns the type's name, with its version if that is above 1.
func (e *Entity) Title() string {
	if e.Go.Version() == 1 {
		return e.Name
	}
	return fmt.Sprintf("%s of version %d", e.Name, e.Go.Version())
}
