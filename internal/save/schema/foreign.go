package schema

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"reflect"

	"github.com/entities/entities/internal/mem"
)

// This file reads what encoding/json writes, where the library itself writes something else.

var (
	rawMessage = reflect.TypeFor[json.RawMessage]()
	jsonNumber = reflect.TypeFor[json.Number]()
)

// base64 reads a string into the slice of bytes at p, and reports whether v was one.
func (b *Binder) base64(v Value, p mem.Addr) bool {
	if _, isJSON := b.Source.(JSONSource); !isJSON || v.Form != StringForm {
		return false
	}
	data, err := base64.StdEncoding.DecodeString(v.Text)
	if err != nil {
		Raise("expected a list of bytes or base64, but found a string: %.40q", v.Text)
	}
	*mem.As[[]byte](p) = data
	return true
}

// rawMessage reads the json.RawMessage at p, and reports whether it did. A save has it as a list of its bytes, and
// encoding/json as the value that it spells. Outside a save, a list of bytes is taken for such only if they spell JSON.
func (b *Binder) rawMessage(v Value, p mem.Addr) bool {
	src, isJSON := b.Source.(JSONSource)
	if !isJSON || v.Form == NullForm || b.Counted && v.Form == StringForm && v.Text == NilText {
		return false
	}
	raw := src.Raw(v)
	var listed []byte
	if v.Form == ListForm && json.Unmarshal(raw, &listed) == nil && (b.Counted || json.Valid(listed)) {
		raw = listed
	}
	*mem.As[[]byte](p) = bytes.Clone(raw)
	return true
}
