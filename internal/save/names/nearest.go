package names

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// Nearest returns the choice with the least edit distance from name, and that distance. A tie goes to the choice that
// sorts first.
func Nearest(name string, choices iter.Seq[string]) (best string, least int) {
	least = math.MaxInt
	for choice := range choices {
		distance := editDistance(ending(name), ending(choice))
		if distance < least || distance == least && choice < best {
			best = choice
			least = distance
		}
	}
	return best, least
}

// Suggest returns a hint for an error message, such as ` (did you mean "Speed"?)`, or "" if no choice is close to name.
func Suggest(name string, choices []string) string {
	best, distance := Nearest(name, slices.Values(choices))
	if slips := 1 + utf8.RuneCountInString(name)/4; distance > slips {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", best)
}

// ending returns the last 64 bytes of a text, in lower case. Comparing only the endings bounds the time that
// editDistance takes.
func ending(text string) []rune {
	const most = 64
	return []rune(strings.ToLower(text[max(0, len(text)-most):]))
}

// editDistance counts the letters to add, drop or change to turn a into b.
func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1) // row[k] is the distance from the part of a seen so far to b[:k]
	for k := range row {
		row[k] = k
	}
	for _, letter := range a {
		diagonal := row[0]
		row[0]++
		for k := range b {
			distance := diagonal
			if letter != b[k] {
				distance = 1 + min(diagonal, row[k], row[k+1])
			}
			diagonal = row[k+1]
			row[k+1] = distance
		}
	}
	return row[len(b)]
}
