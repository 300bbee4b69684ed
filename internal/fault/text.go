package fault

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A shown is an error whose message is safe for a terminal or a log: a long message loses its middle, and characters
// that are not graphic are replaced. This matters because a type's own method may put a whole file into its error.
type shown struct{ error }

func (s shown) Unwrap() error { return s.error }

func (s shown) Error() string {
	const keep = 450 // bytes at each end
	text := s.error.Error()
	if len(text) > 2*keep {
		text = text[:keep] + " … " + text[len(text)-keep:]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

// Quote makes a name from a file safe to show in a message. A name of 1 to 200 bytes that is printable and has no
// spaces is returned as it is. Any other name is cut to 40 characters, and quoted.
func Quote(name string) string {
	isOdd := func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' || r == utf8.RuneError }
	if name == "" || len(name) > 200 || strings.ContainsFunc(name, isOdd) {
		return fmt.Sprintf("%.40q", name)
	}
	return name
}

// Choices formats names for a message, as in "(a, b, c)". It lists at most 20.
func Choices(names []string) string {
	const most = 20
	if len(names) > most {
		names = append(names[:most:most], "…")
	}
	return "(" + strings.Join(names, ", ") + ")"
}
