package jsonc

import (
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/entities/entities/internal/fault"
)

// A Reader reads a text token by token. Reading a token allocates only for a string that has escapes or characters
// outside printable ASCII.
type Reader struct {
	// Mark is the offset at which the most recent token begins. Error messages point there; see Where.
	Mark int

	text       string
	at         int
	justOpened bool // the last token began a list or an object
	// While Raw runs, raw is the copy of the text that it will return, and rawAt is the offset of that copy in text.
	raw   []byte
	rawAt int
}

// Reset makes r a reader of a text in UTF-8.
func (r *Reader) Reset(text string) { *r = Reader{text: text} }

// Len returns the length of the text.
func (r *Reader) Len() int { return len(r.text) }

// Offset returns the offset of the next token.
func (r *Reader) Offset() int {
	r.peek()
	return r.at
}

// Seek moves to an offset, which must be the start of a value or just after the end of a value.
func (r *Reader) Seek(offset int) {
	r.at = offset
	r.justOpened = false
}

// Rewind returns to the position just after t was read, so that the rest of t's value can be read again.
func (r *Reader) Rewind(t Token) {
	if t.Form != Key { // a key is read whole, so there is no rest to read again
		r.Seek(t.At)
		r.Next()
	}
}

// Where returns the line and column of Mark, for a message. Both count from 1, and columns count characters, not bytes.
func (r *Reader) Where() string {
	before := strings.ReplaceAll(r.text[:r.Mark], "\r\n", "\n")
	line := 1 + strings.Count(before, "\n") + strings.Count(before, "\r")
	lineStart := strings.LastIndexAny(before, "\r\n") + 1
	return fmt.Sprintf("line %d, column %d", line, 1+utf8.RuneCountInString(before[lineStart:]))
}

// Next reads the first token of the next value: all of a scalar, or the opening bracket of a list or an object.
func (r *Reader) Next() Token {
	c := r.peek()
	t := Token{At: r.at}
	r.Mark = r.at
	r.justOpened = c == '{' || c == '['
	switch c {
	case '{':
		r.at++
		t.Form = Object
	case '[':
		r.at++
		t.Form = List
	case '"':
		t.Form = String
		t.Text = r.readString()
	default:
		t.Form, t.Text = r.readWord()
	}
	return t
}

// NextIs reports whether the next value has the given form, without reading the value. form must be List, Object or
// String.
func (r *Reader) NextIs(form Form) bool {
	c := r.peek()
	return c == '[' && form == List || c == '{' && form == Object || c == '"' && form == String
}

// More advances to the next member of the list or object that is being read, and reports whether there is a next
// member. If there is none, More consumes the closing bracket.
func (r *Reader) More(in Form) bool {
	closer := byte(']')
	if in == Object {
		closer = '}'
	}
	isFirst := r.justOpened
	r.justOpened = false
	switch c := r.peek(); {
	case c == closer:
		r.at++
		return false
	case isFirst:
		return true
	case c != ',':
		r.expected(fmt.Sprintf("',' or %q", closer))
	}
	comma := r.at
	r.at++
	if r.peek() != closer {
		return true
	}
	r.blank(comma, 1)
	r.at++
	return false
}

// Key reads the name of an object's member.
func (r *Reader) Key() Token {
	if r.peek() != '"' {
		r.expected("a key in double quotes")
	}
	r.Mark = r.at
	t := Token{Form: Key, At: r.at}
	t.Text = r.readString()
	if r.peek() != ':' {
		r.expected("':'")
	}
	r.at++
	return t
}

// Spelling returns the source text of the key that has just been read, including its quotes and its colon.
func (r *Reader) Spelling(key Token) string { return strings.Clone(r.text[key.At:r.at]) }

// KeyIs reads the next key only if its source text is spelling, an earlier result of Spelling. It reports whether it
// read the key. This is faster than Key for a caller that can predict the key.
func (r *Reader) KeyIs(spelling string) bool {
	r.peek()
	if !strings.HasPrefix(r.text[r.at:], spelling) {
		return false
	}
	r.Mark = r.at
	r.at += len(spelling)
	return true
}

// Keys reads an object, and yields the name of each member. The loop's body must read that member's value.
func (r *Reader) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		r.Next().Want(Object)
		for r.More(Object) && yield(r.Key().Text) {
		}
	}
}

// Items reads a list, and yields the index of each element. The loop's body must read that element.
func (r *Reader) Items() iter.Seq[int] {
	return func(yield func(int) bool) {
		r.Next().Want(List)
		for i := 0; r.More(List) && yield(i); i++ {
		}
	}
}

// CountItems returns the length of a list whose opening bracket has just been read. It leaves the position unchanged.
func (r *Reader) CountItems(list Token) (n int) {
	for ; r.More(List); n++ {
		r.Skip()
	}
	r.Rewind(list)
	return n
}

// Skip reads a value and drops it.
func (r *Reader) Skip() { r.skipRest(r.Next().Form, 0) }

// SkipRest drops what is left of a value whose first token has just been read.
func (r *Reader) SkipRest(t Token) { r.skipRest(t.Form, 0) }

func (r *Reader) skipRest(form Form, depth int) {
	if form != List && form != Object {
		return
	}
	if depth >= MaxNesting {
		fault.RaiseAs(fault.ErrTooLarge, "the data is nested more than %d deep", MaxNesting)
	}
	for r.More(form) {
		if form == Object {
			r.Key()
		}
		r.skipRest(r.Next().Form, depth+1)
	}
}

// Raw is like SkipRest, but also returns the whole text of the value as standard JSON: comments and trailing commas are
// replaced by spaces.
func (r *Reader) Raw(t Token) []byte {
	r.SkipRest(t)
	raw := []byte(r.text[t.At:r.at])
	r.raw = raw
	r.rawAt = t.At
	r.Rewind(t)
	r.SkipRest(t)
	r.raw = nil
	return raw
}

// End raises a fault unless only white space is left.
func (r *Reader) End() {
	if r.Offset() < len(r.text) {
		r.expected("the end of the file")
	}
}

// MustBeObject raises a fault unless an object is next, as it is at the start of a save or a level.
func (r *Reader) MustBeObject() {
	if r.Offset() == len(r.text) {
		fault.Damaged("the data is empty")
	}
	if c := r.peek(); c != '{' {
		r.Mark = r.at
		fault.Damaged("the data is not a save: it begins with %+q, but JSON begins with '{'%s", c, adviceOn(rune(c)))
	}
}

// CheckStart raises a fault if the first bytes of a text show that the text is not a JSON object. This avoids reading
// the whole of a huge file of some other kind.
func CheckStart(start []byte) {
	rest := strings.TrimLeft(string(start), whiteSpace)
	if len(rest) > 0 && rest[0] != '/' { // a leading comment may extend past these bytes, so there is no telling
		(&Reader{text: rest}).MustBeObject()
	}
}

func (r *Reader) expected(what string) {
	r.Mark = r.at
	if r.at == len(r.text) {
		fault.Damaged("the file is truncated: it ends where %s should be", what)
	}
	found, _ := utf8.DecodeRuneInString(r.text[r.at:])
	fault.Damaged("expected %s, but found %q%s", what, found, adviceOn(found))
}

// adviceOn names the usual reason why a character is out of place.
func adviceOn(found rune) string {
	switch found {
	case '/', '#':
		return "; a comment begins with // or /*"
	case 0:
		return "; if the file is in UTF-16, save it as UTF-8, or with a byte-order mark"
	}
	return ""
}
