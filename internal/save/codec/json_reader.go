package codec

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/entities/entities/internal/save/schema"
)

// A JSONReader is a schema.Source over a JSON text, which may have comments and trailing commas. It raises a fault for bad syntax.
//
// Package encoding/json cannot serve here: it turns bytes that are not UTF-8 into
// U+FFFD, in both directions. Here such a byte is the escape \udc80 to \udcff.
type JSONReader struct {
	text []byte
	at   int
	// original is the text as it was, once a comment or a trailing comma has been turned into spaces.
	original []byte
	// Mark is the offset of the last value or key begun: the place to blame for a fault.
	Mark int
}

// NewJSONReader returns a reader of data in UTF-8 or UTF-16, with or without a byte-order mark.
func NewJSONReader(data []byte) *JSONReader {
	var order binary.ByteOrder
	switch {
	case len(data) < 2:
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		order = binary.LittleEndian
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		order = binary.BigEndian
	}
	if order != nil {
		data = fromUTF16(data, order)
	}
	return &JSONReader{text: bytes.TrimPrefix(data, []byte("\ufeff"))}
}

// fromUTF16 turns what is not UTF-16 into a byte that is not UTF-8, which is refused where it stands.
func fromUTF16(data []byte, order binary.ByteOrder) (text []byte) {
	for ; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) && len(data) >= 4 {
			if pair := utf16.DecodeRune(r, rune(order.Uint16(data[2:]))); pair != utf8.RuneError {
				r, data = pair, data[2:]
			}
		}
		if utf16.IsSurrogate(r) {
			text = append(text, 0xff)
		} else {
			text = utf8.AppendRune(text, r)
		}
	}
	return append(text, bytes.Repeat([]byte{0xff}, len(data))...)
}

// Offset returns the offset of the next token.
func (r *JSONReader) Offset() int {
	r.Peek()
	return r.at
}

// Seek goes to an offset.
func (r *JSONReader) Seek(offset int) { r.at = offset }

// Where returns the line and column of the Mark, counted from 1, the column in characters.
func (r *JSONReader) Where() string {
	text := r.text
	if r.original != nil {
		text = r.original
	}
	before := bytes.ReplaceAll(text[:r.Mark], []byte("\r\n"), []byte("\n"))
	line := 1 + bytes.Count(before, []byte("\n")) + bytes.Count(before, []byte("\r"))
	return fmt.Sprintf("line %d, column %d", line, 1+utf8.RuneCount(before[bytes.LastIndexAny(before, "\r\n")+1:]))
}

// Peek skips white space and comments, and returns the next byte, or 0 at the end.
func (r *JSONReader) Peek() byte {
	if r.at < len(r.text) && r.text[r.at] > ' ' && r.text[r.at] != '/' {
		return r.text[r.at]
	}
	return r.skipSpace()
}

func (r *JSONReader) skipSpace() byte {
	for {
		text, at := r.text, r.at
		for at < len(text) && (text[at] == ' ' || text[at] == '\n' || text[at] == '\t' || text[at] == '\r') {
			at++
		}
		if r.at = at; at == len(text) {
			return 0
		}
		if text[at] != '/' || !r.blankComment() {
			return text[at]
		}
	}
}

// blankComment reports whether a comment begins here, and blanks it.
func (r *JSONReader) blankComment() bool {
	rest := r.text[r.at:]
	n := len(rest)
	switch {
	case bytes.HasPrefix(rest, []byte("//")):
		if end := bytes.IndexAny(rest, "\r\n"); end >= 0 {
			n = end
		}
	case bytes.HasPrefix(rest, []byte("/*")):
		if n = bytes.Index(rest[2:], []byte("*/")) + 4; n < 4 {
			r.Mark = r.at
			schema.Raise("the file is truncated, or this comment has no end; close it with */")
		}
	default:
		return false
	}
	r.blank(r.at, n)
	return true
}

// blank turns n bytes into spaces, so that what Raw returns is plain JSON.
func (r *JSONReader) blank(at, n int) {
	if r.original == nil {
		r.original, r.text = r.text, bytes.Clone(r.text)
	}
	for i := range n {
		r.text[at+i] = ' '
	}
}

// BeginsWithComment reports whether the text does. Unlike the other methods, it may be given just the start of one.
func (r *JSONReader) BeginsWithComment() bool {
	rest := bytes.TrimLeft(r.text, " \t\r\n")
	return bytes.HasPrefix(rest, []byte("//")) || bytes.HasPrefix(rest, []byte("/*")) || string(rest) == "/"
}

// Replay implements schema.Source.
func (r *JSONReader) Replay() (again func() schema.Value, position int) {
	start := r.Mark
	return func() schema.Value {
		r.at = start
		return r.Read()
	}, start
}

// AtEnd reports whether only white space is left.
func (r *JSONReader) AtEnd() bool { return r.Offset() == len(r.text) }

// MustBeObject raises a fault unless the text begins as a save does.
func (r *JSONReader) MustBeObject() {
	if r.AtEnd() {
		schema.Raise("the data is empty")
	}
	if r.Peek() != '{' {
		schema.Raise("the data is not a save: it begins with %+q, but JSON begins with '{', with nothing before it but // or /* */ comments", r.Peek())
	}
}

// End raises a fault unless the text is at its end.
func (r *JSONReader) End() {
	if !r.AtEnd() {
		r.expected("the end of the file")
	}
}

func (r *JSONReader) expected(what string) {
	r.Mark = r.at
	found, _ := utf8.DecodeRune(r.text[r.at:])
	switch {
	case r.at == len(r.text):
		schema.Raise("the file is truncated: it ends where %s should be", what)
	case found == '/' || found == '#':
		what += " (a comment begins with // or /*)"
	}
	schema.Raise("expected %s, but found %q", what, found)
}

func (r *JSONReader) take(c byte) bool {
	if r.Peek() != c {
		return false
	}
	r.at++
	return true
}

// Read implements schema.Source.
func (r *JSONReader) Read() schema.Value {
	r.Mark = r.Offset()
	switch {
	case r.take('{'):
		return schema.Value{Form: schema.ObjectForm, Members: func(visit func(string)) { r.members('}', visit) }}
	case r.take('['):
		return schema.Value{Form: schema.ListForm, Members: func(visit func(string)) { r.members(']', visit) }}
	case r.take('"'):
		return schema.Value{Form: schema.StringForm, Text: string(r.restOfString())}
	}
	end := r.at
	for end < len(r.text) && inWord(r.text[end]) {
		end++
	}
	v := schema.Value{Form: schema.NumberForm, Text: string(r.text[r.at:end])}
	switch {
	case v.Text == "null":
		v = schema.Value{}
	case v.Text == "true", v.Text == "false":
		v.Form = schema.BoolForm
	case v.Text == "":
		r.expected("a value")
	case !json.Valid(r.text[r.at:end]):
		schema.Raise("%.40q is not a number, true, false or null; text goes in double quotes", v.Text)
	}
	r.at = end
	return v
}

// Raw implements schema.JSONSource.
func (r *JSONReader) Raw(v schema.Value) []byte {
	start := r.Mark
	if v.Members != nil {
		v.Members(func(string) { schema.Skip(r) })
	}
	return r.text[start:r.at]
}

func (r *JSONReader) members(closer byte, visit func(name string)) {
	for first := true; r.nextMember(closer, first); first = false {
		name := ""
		if closer == '}' {
			name = string(r.key())
		}
		visit(name)
	}
}

// nextMember goes to the next member of a list or object, or else past its end.
func (r *JSONReader) nextMember(closer byte, first bool) bool {
	if r.take(closer) {
		return false
	}
	if !first && !r.take(',') {
		r.expected(fmt.Sprintf("',' or %q", closer))
	}
	if comma := r.at - 1; !first && r.take(closer) {
		r.blank(comma, 1)
		return false
	}
	r.Mark = r.at
	return true
}

func (r *JSONReader) key() []byte {
	if !r.take('"') {
		r.expected("a key in double quotes")
	}
	name := r.restOfString()
	if !r.take(':') {
		r.expected("':'")
	}
	return name
}

// restOfString may return part of the text itself.
func (r *JSONReader) restOfString() []byte {
	start, end := r.at, r.at
	for end < len(r.text) && isPlain[r.text[end]] {
		end++
	}
	if r.at = end; end < len(r.text) && r.text[end] == '"' {
		r.at++
		return r.text[start:end]
	}
	s := r.text[start:r.at:r.at] // copied at the first append
	for {
		c, size := utf8.DecodeRune(r.text[r.at:])
		switch {
		case c == '"':
			r.at++
			return s
		case c == '\\':
			s = r.appendEscape(s)
		case c == utf8.RuneError && size == 1:
			r.Mark = r.at
			schema.Raise("the text is not valid UTF-8 or UTF-16; save the file as UTF-8")
		case c < ' ' || size == 0:
			r.expected(`the closing '"'`)
		default:
			s, r.at = append(s, r.text[r.at:r.at+size]...), r.at+size
		}
	}
}

func (r *JSONReader) appendEscape(s []byte) []byte {
	if r.at+1 < len(r.text) {
		if i := strings.IndexByte(escapeLetters, r.text[r.at+1]); i >= 0 {
			r.at += 2
			return append(s, escaped[i])
		}
	}
	c, low := r.hex(r.at), r.hex(r.at+6)
	switch pair := utf16.DecodeRune(c, low); {
	case pair != utf8.RuneError:
		r.at += 12
		return utf8.AppendRune(s, pair)
	case c >= rawByte+0x80 && c <= rawByte+0xff:
		s = append(s, byte(c))
	case c >= 0 && !utf16.IsSurrogate(c):
		s = utf8.AppendRune(s, c)
	case c >= 0:
		r.Mark = r.at
		schema.Raise(`\u%04x is half of a character, and the other half is missing; write both escapes, or the character itself`, c)
	default:
		r.Mark = r.at
		schema.Raise(`this is not a valid escape; write a backslash as \\`)
	}
	r.at += 6
	return s
}

// hex returns the value of a \uXXXX at the given offset, or -1.
func (r *JSONReader) hex(at int) rune {
	if at+6 <= len(r.text) && string(r.text[at:at+2]) == `\u` {
		if n, err := strconv.ParseUint(string(r.text[at+2:at+6]), 16, 16); err == nil {
			return rune(n)
		}
	}
	return -1
}

const (
	escapeLetters = `"\bfnrt/`
	escaped       = "\"\\\b\f\n\r\t/"
	rawByte       = 0xdc00 // plus a byte that is not UTF-8
)
