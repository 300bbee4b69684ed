package level

import (
	"encoding/base64"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
)

// This file reads the forms that encoding/json and JavaScript write for a value, where they differ from a save's form.

var (
	rawMessage = reflect.TypeFor[json.RawMessage]()
	jsonNumber = reflect.TypeFor[json.Number]()
)

func findForeign(token jsonc.Token, t *plan.Type) shorthand {
	isBytes := t.Kind == plan.Slice && t.Elem.Kind == plan.Byte
	switch {
	case token.Form == jsonc.String && isBytes:
		return dialect.base64
	case token.Form == jsonc.Number && t.Go == jsonNumber:
		return dialect.number
	case token.Is(jsonc.Number) && (t.Kind == plan.Float32 || t.Kind == plan.Float64) && isShortenedFloat(token, t):
		return dialect.shortenedFloat
	}
	return nil
}

func (d dialect) base64(token jsonc.Token, v plan.Value) {
	if d.IsNilText(token, v.Type) {
		v.SetZero()
		return
	}
	data, err := base64.StdEncoding.DecodeString(token.Text)
	if err != nil {
		fault.Raise("expected a list of bytes or base64, but found a string: %.40q", token.Text)
	}
	v.Reflect().SetBytes(data)
}

func (dialect) number(token jsonc.Token, v plan.Value) { *v.Text() = strings.Clone(token.Text) }

// isShortenedFloat reports whether a token is a large whole float, written in the fewest digits that round-trip and
// then padded with zeros. For example, encoding/json writes the float32 123456792 as 123456790. A save has the exact
// digits, so package bind would refuse such a number as inexact.
func isShortenedFloat(token jsonc.Token, t *plan.Type) bool {
	const alwaysExact = 7 // digits
	if len(token.Text) <= alwaysExact || strings.Contains(token.Text, ".") {
		return false
	}
	text, bits := token.Text, 8*int(t.Size)
	f, err := strconv.ParseFloat(text, bits)
	return err == nil && (text == strconv.FormatFloat(f, 'f', -1, bits) || text == strconv.FormatFloat(f, 'f', -1, 64))
}

func (dialect) shortenedFloat(token jsonc.Token, v plan.Value) {
	v.SetFloat(fault.Must(strconv.ParseFloat(token.Text, 8*int(v.Type.Size))))
}

// rawMessage reads a json.RawMessage as the JSON text of the value. A save stores a RawMessage as a list of bytes, so a
// list of bytes that spell valid JSON is read as those bytes instead.
func (d dialect) rawMessage(token jsonc.Token, v plan.Value) {
	raw := d.Raw(token)
	var listed []byte
	if token.Form == jsonc.List && json.Unmarshal(raw, &listed) == nil && json.Valid(listed) {
		raw = listed
	}
	v.Reflect().SetBytes(raw)
}

// FieldToken implements bind.Dialect. For a field with the json option "string", it unwraps the bool, number or string
// that encoding/json has put inside a JSON string.
func (d dialect) FieldToken(token jsonc.Token, f *plan.Field) jsonc.Token {
	if token.Form == jsonc.Null {
		d.withdrawAll()
	}
	t := f.Type
	if t.Kind == plan.Pointer {
		t = t.Elem
	}
	if !f.JSONQuotes || token.Form != jsonc.String || !t.Kind.IsBasic() || !json.Valid([]byte(token.Text)) {
		return token
	}
	var r jsonc.Reader
	r.Reset(token.Text)
	inner := r.Next()
	inner.At = token.At
	if inner.Form == jsonc.List || inner.Form == jsonc.Object || t.Kind == plan.String && inner.Form != jsonc.String {
		return token
	}
	return inner
}
