package describe

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Style says how strings from the game, and references to entities, are shown.
type Style uint8

// The styles.
const (
	// Terminal quotes text as Go does, with escapes for every character that could mislead or is hard to see.
	Terminal Style = iota
	// Page leaves text as it is, except that control characters and invalid UTF-8 are replaced by visible symbols.
	Page
	// Bare is like Page, but shows a reference as only its ID. So the text of a value changes only if the value itself
	// changes, and not when an entity that it refers to dies or is renamed.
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
		rest = fmt.Sprintf("… (%d bytes in all)", len(text))
		text = text[:cut]
	}
	if s == Terminal {
		return strconv.Quote(text) + rest
	}
	return `"` + strings.Map(Visible, text) + `"` + rest
}

// escape is quote without the quotation marks.
func (s Style) escape(text string, limit int) string {
	quoted := s.quote(text, limit)
	end := strings.LastIndexByte(quoted, '"')
	return quoted[1:end] + quoted[end+1:]
}

// Visible returns what a page shows for a character.
func Visible(r rune) rune {
	switch {
	case r < ' ' && r != '\t':
		return '␀' + r
	case r != '\t' && unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r): // bidi controls could reverse the text
		return unicode.ReplacementChar
	}
	return r
}
