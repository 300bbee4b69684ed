package jsonc

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/mem"
)

// peek skips white space and comments, and returns the next byte, or 0 at the end. It runs several times for each
// token, so it is inlined.
func (r *Reader) peek() byte {
	return mem.Inline(func() byte {
		text := r.text
		for at := r.at; uint(at) < uint(len(text)); at++ {
			c := text[at]
			if c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') {
				continue
			}
			r.at = at
			if c == '/' {
				return r.skipComments()
			}
			return c
		}
		r.at = len(text)
		return 0
	})
}

// skipComments is the slow path of peek, for when the next byte is '/' and so may begin a comment.
func (r *Reader) skipComments() byte {
	for r.skipComment() {
		r.at = len(r.text) - len(strings.TrimLeft(r.text[r.at:], whiteSpace))
	}
	if r.at == len(r.text) {
		return 0
	}
	return r.text[r.at]
}

const whiteSpace = " \n\t\r"

// skipComment skips the comment at the current position, and reports whether there was one.
func (r *Reader) skipComment() bool {
	rest := r.text[r.at:]
	var length int
	switch {
	case strings.HasPrefix(rest, "//"):
		length = strings.IndexAny(rest, "\r\n")
		if length < 0 {
			length = len(rest)
		}
	case strings.HasPrefix(rest, "/*"):
		inside := strings.Index(rest[len("/*"):], "*/")
		if inside < 0 {
			r.Mark = r.at
			fault.Damaged("the file is truncated, or this comment has no end; close it with */")
		}
		length = inside + len("/**/")
	default:
		return false
	}
	r.blank(r.at, length)
	r.at += length
	return true
}

// blank replaces n bytes at an offset with spaces in the result of Raw. It does nothing unless Raw is running.
func (r *Reader) blank(at, n int) {
	for i := 0; i < n && r.raw != nil; i++ {
		r.raw[at-r.rawAt+i] = ' '
	}
}

// readWord reads a number, true, false or null.
func (r *Reader) readWord() (Form, string) {
	rest := r.text[r.at:]
	numberEnd := lengthOfNumber(rest)
	end := numberEnd
	for end < len(rest) && inWord(rest[end]) {
		end++
	}
	word, form := rest[:end], Number
	switch {
	case end == 0:
		r.expected("a value")
	case end == numberEnd:
	case word == "true", word == "false":
		form = Bool
	case word == "null":
		form = Null
	default:
		fault.Damaged("%.40q is not a number, true, false or null; text goes in double quotes", word)
	}
	r.at += end
	return form, word
}

func inWord(c byte) bool {
	isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	return isLetter || isDigit(c) || c == '+' || c == '-' || c == '.'
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// lengthOfNumber returns the length of the longest valid number that a text begins with, or 0.
func lengthOfNumber(text string) int {
	start := 0
	if len(text) > 0 && text[0] == '-' {
		start++
	}
	end := endOfDigits(text, start)
	if end == start || text[start] == '0' && end > start+1 {
		return 0
	}
	if end+1 < len(text) && text[end] == '.' && isDigit(text[end+1]) {
		end = endOfDigits(text, end+1)
	}
	if end+1 >= len(text) || text[end] != 'e' && text[end] != 'E' {
		return end
	}
	exponent := end + 1
	if text[exponent] == '+' || text[exponent] == '-' {
		exponent++
	}
	if after := endOfDigits(text, exponent); after > exponent {
		return after
	}
	return end
}

func endOfDigits(text string, at int) int {
	for at < len(text) && isDigit(text[at]) {
		at++
	}
	return at
}

// isPlain is true for the printable ASCII bytes that need no escape in a string.
var isPlain = func() (table [256]bool) {
	for c := ' '; c <= '~'; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

// readString reads the string whose opening quote is next. It may return part of the text itself.
func (r *Reader) readString() string {
	text, start := r.text, r.at+1
	end := start
	for end < len(text) && isPlain[text[end]] {
		end++
	}
	if end < len(text) && text[end] == '"' {
		r.at = end + 1
		return text[start:end]
	}
	r.at = end
	return string(r.readRestOfString([]byte(text[start:end])))
}

func (r *Reader) readRestOfString(s []byte) []byte {
	for {
		c, size := utf8.DecodeRuneInString(r.text[r.at:])
		switch {
		case c == '"':
			r.at++
			return s
		case c == '\\':
			s = r.appendEscape(s)
		case c == utf8.RuneError && size == 1:
			r.Mark = r.at
			fault.Damaged("the text is not valid UTF-8; save the file as UTF-8")
		case c < ' ' || size == 0:
			r.expected(`the closing '"'`)
		default:
			s = append(s, r.text[r.at:r.at+size]...)
			r.at += size
		}
	}
}

const (
	escapeLetters = `"\bfnrt/`
	escapedBytes  = "\"\\\b\f\n\r\t/"
	escapeLength  = len(`\uXXXX`)
	rawByte       = 0xdc00 // a byte b that is not valid UTF-8 is escaped as the code rawByte+b
)

func (r *Reader) appendEscape(s []byte) []byte {
	if r.at+1 < len(r.text) {
		if i := strings.IndexByte(escapeLetters, r.text[r.at+1]); i >= 0 {
			r.at += 2
			return append(s, escapedBytes[i])
		}
	}
	c := r.hexAt(r.at)
	pair := utf16.DecodeRune(c, r.hexAt(r.at+escapeLength))
	switch {
	case pair != utf8.RuneError:
		r.at += escapeLength
		s = utf8.AppendRune(s, pair)
	case c >= rawByte+0x80 && c <= rawByte+0xff:
		s = append(s, byte(c))
	case c >= 0 && !utf16.IsSurrogate(c):
		s = utf8.AppendRune(s, c)
	case c >= 0:
		r.Mark = r.at
		fault.Damaged(`\u%04x is half of a character, and the other half is missing; `+
			`write both escapes, or the character itself`, c)
	default:
		r.Mark = r.at
		fault.Damaged(`this is not a valid escape; write a backslash as \\`)
	}
	r.at += escapeLength
	return s
}

// hexAt returns the value of a \uXXXX at an offset, or -1.
func (r *Reader) hexAt(at int) rune {
	if at+escapeLength > len(r.text) || r.text[at:at+2] != `\u` {
		return -1
	}
	n, err := strconv.ParseUint(r.text[at+2:at+escapeLength], 16, 16)
	if err != nil {
		return -1
	}
	return rune(n)
}
