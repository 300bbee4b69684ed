package fault

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A shown error is fit for a terminal or a log, even if a type's own method has put a whole file into it.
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

// Quote makes a name from a file safe to show: as it is if it is short and plain, and otherwise quoted.
func Quote(name string) string {
	isOdd := func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' || r == utf8.RuneError }
	if name == "" || len(name) > 200 || strings.ContainsFunc(name, isOdd) {
		return fmt.Sprintf("%.40q", name)
	}
	return name
}

// Choices lists names for a message.
func Choices(names []string) string {
	const most = 20
	if len(names) > most {
		names = append(names[:most:most], "…")
	}
	return "(" + strings.Join(names, ", ") + ")"
}
