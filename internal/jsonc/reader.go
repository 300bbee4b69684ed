package jsonc

import (
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/entities/entities/internal/fault"
)

// A Reader reads a text token by token. It allocates only for strings with escapes.
type Reader struct {
	// Mark is the offset of the last token begun: the place to blame for a fault.
	Mark int

	text       string
	at         int
	justOpened bool // the last token began a list or an object
	// While Raw runs, raw is its result, and rawAt the offset at which that begins.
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

// Seek goes to an offset at which a value begins, or at which one has ended.
func (r *Reader) Seek(offset int) {
	r.at = offset
	r.justOpened = false
}

// Rewind goes back to just after a token was read, so that its value can be read again.
func (r *Reader) Rewind(t Token) {
	if t.Form != Key { // which is read whole, and leaves nothing to come back to
		r.Seek(t.At)
		r.Next()
	}
}

// Where returns the line and column of the Mark, counted from 1, the column in characters.
func (r *Reader) Where() string {
	before := strings.ReplaceAll(r.text[:r.Mark], "\r\n", "\n")
	line := 1 + strings.Count(before, "\n") + strings.Count(before, "\r")
	lineStart := strings.LastIndexAny(before, "\r\n") + 1
	return fmt.Sprintf("line %d, column %d", line, 1+utf8.RuneCountInString(before[lineStart:]))
}

// Next reads the token that the next value is, or begins with.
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

// NextIs reports whether the next value is a list, an object or a string, as form says.
func (r *Reader) NextIs(form Form) bool {
	c := r.peek()
	return c == '[' && form == List || c == '{' && form == Object || c == '"' && form == String
}

// More goes to the next member of the list or object that is being read, and reports whether there is one. If there is
// none, it goes past the end.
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

// Spelling returns the text of a key that has just been read, with its quotes and its colon.
func (r *Reader) Spelling(key Token) string { return strings.Clone(r.text[key.At:r.at]) }

// KeyIs reads the next key if that has a Spelling, and reports whether it did.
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

// CountItems returns the length of a list whose first token has just been read. It reads nothing.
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

// Raw is SkipRest, but returns all of the value's text as plain JSON: comments and trailing commas become spaces.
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

// CheckStart raises a fault if the first bytes of a text show that it is no object. That spares reading a huge file of
// another kind.
func CheckStart(start []byte) {
	rest := strings.TrimLeft(string(start), whiteSpace)
	if len(rest) > 0 && rest[0] != '/' { // a comment may end after these bytes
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
