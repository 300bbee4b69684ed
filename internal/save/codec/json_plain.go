package codec

import (
	"strconv"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/save/schema"
)

// This file is the short way through JSON as a save has it, without allocating. Whatever else it meets it leaves to Read.

// Skip implements schema.JSONSource.
func (r *JSONReader) Skip() { r.skip(0) }

func (r *JSONReader) skip(depth int) {
	if depth > schema.MaxNesting {
		schema.Raise("the data is nested more than %d deep", schema.MaxNesting)
	}
	switch c := r.Peek(); c {
	case '{', '[':
		closer := c + 2 // as both are in ASCII
		r.at++
		for first := true; r.nextMember(closer, first); first = false {
			if closer == '}' {
				r.key()
			}
			r.skip(depth + 1)
		}
	case '"':
		r.Mark = r.at
		r.at++
		r.restOfString()
	default:
		if end, _ := r.plainNumber(); end > r.at {
			r.at = end
		} else {
			r.Read()
		}
	}
}

// plainNumber returns the end of the number that begins here, and whether it has a fraction. The end is here, if that is not a valid number without an exponent.
func (r *JSONReader) plainNumber() (end int, hasFraction bool) {
	text, start := r.text, r.at
	if start < len(text) && text[start] == '-' {
		start++
	}
	end = endOfDigits(text, start)
	valid := end == start+1 || end > start && text[start] != '0'
	if hasFraction = end < len(text) && text[end] == '.'; hasFraction {
		start, end = end+1, endOfDigits(text, end+1)
	}
	if !valid || end == start || end < len(text) && inWord(text[end]) {
		return r.at, false
	}
	return end, hasFraction
}

func endOfDigits(text []byte, at int) int {
	for at < len(text) && text[at]-'0' <= 9 {
		at++
	}
	return at
}

// inWord reports whether c may be part of a number, true, false or null.
func inWord(c byte) bool {
	return c|0x20-'a' <= 'z'-'a' || c-'0' <= 9 || c == '+' || c == '-' || c == '.'
}

// ReadPlain implements schema.JSONSource. The syntax must have been checked.
func (r *JSONReader) ReadPlain(t *schema.Type, p mem.Addr) bool {
	start := r.at
	if !r.plain(t, p) {
		r.at = start
		return false
	}
	return true
}

// ReadPlainEntity is ReadPlain for an entity's object, of which it returns the ID.
func (r *JSONReader) ReadPlainEntity(e *schema.Entity, p mem.Addr) (id ids.ID, ok bool) {
	start := r.at
	if r.take('{') && r.takeKey(e.OwnID.Name) && r.Peek() == '"' {
		r.Mark = r.at
		r.at++
		var err error
		id, err = ids.Parse(string(r.restOfString()))
		ok = err == nil && id.Generation() > 0
	}
	for i := 0; i < len(e.Fields) && ok; i++ {
		f := &e.Fields[i]
		ok = r.take(',') && r.takeKey(f.Name) && r.plain(f.Type, f.At(p))
	}
	if ok = ok && r.take('}'); !ok {
		r.at = start
	}
	return id, ok
}

// takeKey reads a key that is spelled just so, which a name without quotes or backslashes can be.
func (r *JSONReader) takeKey(name string) bool {
	end := r.Offset() + len(name) + 3
	if end > len(r.text) || r.text[r.at] != '"' || string(r.text[r.at+1:end-2]) != name || string(r.text[end-2:end]) != `":` {
		return false
	}
	r.at = end
	return true
}

func (r *JSONReader) plain(t *schema.Type, p mem.Addr) bool {
	if t.Kind >= schema.Int && t.Kind <= schema.Float64 {
		return r.number(t, p)
	}
	if t.Kind == schema.String && r.take('"') {
		*mem.As[string](p) = string(r.restOfString())
		return true
	}
	if t.Kind != schema.Struct || !r.take('{') {
		return false
	}
	for i := range t.Fields {
		f := &t.Fields[i]
		if i > 0 && !r.take(',') || !r.takeKey(f.Name) || !r.plain(f.Type, f.At(p)) {
			return false
		}
	}
	return r.take('}')
}

func (r *JSONReader) number(t *schema.Type, p mem.Addr) bool {
	negative := r.Peek() == '-'
	end, hasFraction := r.plainNumber()
	digits, bits := r.text[r.at:end], int(8*t.Go.Size)
	r.at = end
	if t.Kind < schema.Float32 {
		n, err := strconv.ParseInt(string(digits), 10, bits)
		if err != nil || negative && t.Kind != schema.Int {
			return false
		}
		t.SetInt(p, n)
		return true
	}
	f, err := strconv.ParseFloat(string(digits), bits)
	if err != nil || !hasFraction && len(digits) > 7*bits/32 { // a longer whole number may not be exact
		return false
	}
	if t.Kind == schema.Float32 {
		*mem.As[float32](p) = float32(f)
	} else {
		*mem.As[float64](p) = f
	}
	return true
}
