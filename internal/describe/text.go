package describe

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Style is a way to show the user's text.
type Style uint8

// The styles.
const (
	// Terminal writes text as Go would, with escapes for all that could mislead or is hard to see.
	Terminal Style = iota
	// Page leaves text as it is, but for control characters and bytes that are not UTF-8, which have visible stand-ins.
	Page
	// Bare is Page with each reference as only its ID, so that the text of a value changes only if the value does.
	Bare
)

// quote puts text between quotation marks, and keeps at most limit bytes of it.
func (s Style) quote(text string, limit int) string {
	rest := ""
	if len(text) > limit {
		cut := limit
		for !utf8.RuneStart(text[cut]) && cut > limit-utf8.UTFMax {
			cut--
		}
		text, rest = text[:cut], fmt.Sprintf("… (%d bytes in all)", len(text))
	}
	if s == Terminal {
		return strconv.Quote(text) + rest
	}
	return `"` + strings.Map(Visible, text) + `"` + rest
}

// Visible returns what a page shows for a character.
func Visible(r rune) rune {
	switch {
	case r < ' ' && r != '\t':
		return '␀' + r
	case r != '\t' && unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r): // those would turn the text around them
		return unicode.ReplacementChar
	}
	return r
}

// MaxInput is the longest text that a page edits in place. A longer one can only be replaced.
const MaxInput = 16 << 10

// inputFor returns a string as it is put in a box to edit. A box cannot hold every byte, so some strings are written as Go would.
func inputFor(text string) (input string, quoted bool) {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' && r != '\n' }) {
		return text, false
	}
	return strconv.Quote(text), true
}
