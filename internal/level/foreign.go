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

// This file reads what encoding/json and JavaScript write, where a save has something else.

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

// isShortenedFloat reports whether a token is a large whole float in the fewest digits that give it back, padded with
// zeros. A save has all of its digits.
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

// rawMessage reads a json.RawMessage as the text of the value. A save has it as a list of its bytes, so a list of bytes
// that spell JSON is taken for those.
func (d dialect) rawMessage(token jsonc.Token, v plan.Value) {
	raw := d.Raw(token)
	var listed []byte
	if token.Form == jsonc.List && json.Unmarshal(raw, &listed) == nil && json.Valid(listed) {
		raw = listed
	}
	v.Reflect().SetBytes(raw)
}

// FieldToken implements bind.Dialect. It takes a bool, a number or a string out of the string that the json option
// "string" puts it in.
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
