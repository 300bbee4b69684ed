package jsonc

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/entities/entities/internal/fault"
)

// A Printer builds a JSON text, with each member on an indented line of its own.
type Printer struct {
	Text []byte
	// OneLine, if set, puts the members on the current line instead.
	OneLine bool

	depth   int
	isEmpty bool // nothing is in the innermost list or object yet
}

// Open begins a list or an object. Each of its members must begin with Item or Member.
func (p *Printer) Open(form Form) {
	if p.depth >= MaxNesting {
		fault.Raise("the data is nested more than %d deep, which JSON cannot hold", MaxNesting)
	}
	p.depth++
	p.isEmpty = true
	if form == Object {
		p.Text = append(p.Text, '{')
	} else {
		p.Text = append(p.Text, '[')
	}
}

// Close ends what Open has begun.
func (p *Printer) Close(form Form) {
	p.depth--
	if !p.isEmpty && !p.OneLine {
		p.newLine()
	}
	p.isEmpty = false
	if form == Object {
		p.Text = append(p.Text, '}')
	} else {
		p.Text = append(p.Text, ']')
	}
}

const maxIndent = 40

var lineStart = "\n" + strings.Repeat("  ", maxIndent)

func (p *Printer) newLine() { p.Text = append(p.Text, lineStart[:1+2*min(p.depth, maxIndent)]...) }

// Item begins an element of a list.
func (p *Printer) Item() {
	if p.OneLine {
		p.ItemOnLine()
		return
	}
	if !p.isEmpty {
		p.Text = append(p.Text, ',')
	}
	p.isEmpty = false
	p.newLine()
}

// ItemOnLine is Item as if OneLine were set.
func (p *Printer) ItemOnLine() {
	if !p.isEmpty {
		p.Text = append(p.Text, ',', ' ')
	}
	p.isEmpty = false
}

// Member begins a member of an object.
func (p *Printer) Member(name string) {
	p.Item()
	p.Text = AppendString(p.Text, name)
	p.Colon()
}

// Field is Member for a name that needs no escape.
func (p *Printer) Field(name string) {
	p.Item()
	p.Text = append(p.Text, '"')
	p.Text = append(p.Text, name...)
	p.Text = append(p.Text, '"', ':', ' ')
}

// Colon writes the colon after a key. It is for a caller that has called Item and then written the key itself.
func (p *Printer) Colon() { p.Text = append(p.Text, ':', ' ') }

// Word writes text as it is, such as a number, true, false or null.
func (p *Printer) Word(word string) { p.Text = append(p.Text, word...) }

// String writes a string.
func (p *Printer) String(s string) { p.Text = AppendString(p.Text, s) }

// AppendString appends s as a quoted JSON string. Besides what JSON requires, it escapes the characters that could make
// a terminal or an editor display the text misleadingly.
func AppendString[S string | []byte](b []byte, s S) []byte {
	plain := 0
	for plain < len(s) && isPlain[s[plain]] {
		plain++
	}
	b = append(b, '"')
	b = append(b, s[:plain]...)
	if plain < len(s) {
		b = appendEscaped(b, string(s[plain:]))
	}
	return append(b, '"')
}

func appendEscaped(b []byte, s string) []byte {
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		short := strings.IndexRune(escapedBytes, r)
		switch {
		case r == utf8.RuneError && size == 1:
			b = fmt.Appendf(b, `\u%04x`, rawByte+int(s[0]))
		case short >= 0 && r != '/':
			b = append(b, '\\', escapeLetters[short])
		case isMisleading(r):
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = append(b, s[:size]...)
		}
		s = s[size:]
	}
	return b
}

// isMisleading reports whether r is a control character, a line or paragraph separator, or a bidirectional override,
// embedding or isolate.
func isMisleading(r rune) bool {
	return r < ' ' || r >= 0x7f && r <= 0x9f || r >= 0x2028 && r <= 0x202e || r >= 0x2066 && r <= 0x2069
}
