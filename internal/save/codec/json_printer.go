package codec

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/entities/entities/internal/save/schema"
)

const (
	maxIndent = 40
	lineWidth = 100
)

// A Printer builds an indented JSON text.
type Printer struct {
	Text  []byte
	depth int
	first bool // nothing is in the innermost list or object yet
}

// Block writes a list or an object, whose members write must begin with Member or Item.
func (p *Printer) Block(kind schema.Form, write func()) {
	brackets := "[]"
	if kind == schema.ObjectForm {
		brackets = "{}"
	}
	p.Text, p.first = append(p.Text, brackets[0]), true
	if p.depth++; p.depth > schema.MaxNesting {
		schema.Raise("the JSON would be nested more than %d deep; use the binary format", schema.MaxNesting)
	}
	write()
	if p.depth--; !p.first {
		p.newLine()
	}
	p.Text, p.first = append(p.Text, brackets[1]), false
}

func (p *Printer) newLine() {
	p.Text = append(p.Text, lineStart[:1+2*min(p.depth, maxIndent)]...)
}

var lineStart = "\n" + strings.Repeat("  ", maxIndent)

// isPlain is true for the bytes that stand for themselves in a string.
var isPlain = func() (table [256]bool) {
	for c := ' '; c <= '~'; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

// Item begins a member of a list, on a line of its own.
func (p *Printer) Item() {
	if !p.first {
		p.Text = append(p.Text, ',')
	}
	p.first = false
	p.newLine()
}

// Member begins a member of an object, on a line of its own.
func (p *Printer) Member(name string) {
	p.Item()
	p.String(name)
	p.Text = append(p.Text, ": "...)
}

// String writes a string, with escapes for all that a terminal or an editor could mistake.
func (p *Printer) String(s string) {
	plain := 0
	for plain < len(s) && isPlain[s[plain]] {
		plain++
	}
	p.Text, s = append(append(p.Text, '"'), s[:plain]...), s[plain:]
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch i := strings.IndexRune(escaped[:len(escaped)-1], r); {
		case r == utf8.RuneError && size == 1:
			p.Text = fmt.Appendf(p.Text, `\u%04x`, rawByte+int(s[0]))
		case i >= 0:
			p.Text = append(p.Text, '\\', escapeLetters[i])
		case r < ' ', r >= 0x7f && r <= 0x9f, r >= 0x2028 && r <= 0x202e, r >= 0x2066 && r <= 0x2069:
			p.Text = fmt.Appendf(p.Text, `\u%04x`, r)
		default:
			p.Text = append(p.Text, s[:size]...)
		}
		s = s[size:]
	}
	p.Text = append(p.Text, '"')
}

// Copy writes the next value of src. A short list or object goes on one line, and a long list of numbers on a few.
func (p *Printer) Copy(src schema.Source) { p.value(src.Read(), src) }

func (p *Printer) value(v schema.Value, src schema.Source) {
	switch start, n := len(p.Text), 0; v.Form {
	case schema.NullForm:
		p.Text = append(p.Text, "null"...)
	case schema.StringForm:
		p.String(v.Text)
	case schema.ListForm, schema.ObjectForm:
		p.Block(v.Form, func() {
			v.Members(func(name string) {
				member := src.Read()
				switch {
				case v.Form == schema.ObjectForm:
					p.Member(name)
				case member.Form == schema.NumberForm && n%16 != 0:
					p.Text = append(p.Text, ", "...)
				default:
					p.Item()
				}
				p.value(member, src)
				n++
			})
		})
		p.joinLines(start)
	default:
		p.Text = append(p.Text, v.Text...)
	}
}

// joinLines puts the text from start on one line, if it fits. No string holds a line break.
func (p *Printer) joinLines(start int) {
	if len(p.Text)-start > 10*lineWidth {
		return
	}
	joined := make([]byte, 0, 2*lineWidth)
	for line := range bytes.SplitSeq(p.Text[start:], []byte("\n")) {
		if bytes.HasSuffix(joined, []byte(",")) {
			joined = append(joined, ' ')
		}
		if joined = append(joined, bytes.TrimLeft(line, " ")...); len(joined) > lineWidth {
			return
		}
	}
	p.Text = append(p.Text[:start], joined...)
}
