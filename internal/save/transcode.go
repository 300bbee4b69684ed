package save

import (
	"encoding/base64"
	"strconv"
	"time"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
)

// The keys and strings that the JSON format uses for things that plain JSON cannot express.
const (
	// OwnIDKey is what JSON calls an entity's own ID.
	OwnIDKey = "ID"
	// RangeMark stands between the first and the last ID of a range of free slots.
	RangeMark = ".."
	// BinaryKey is the one member of the object that holds the result of MarshalBinary.
	BinaryKey = "base64"
	// NilText stands for an attached sidecar whose value is a nil slice or map. null cannot be used for that, because
	// null means that the sidecar is not attached.
	NilText = "$nil"
)

// MomentKeys are the keys of the object that is written for a time that RFC 3339 cannot represent.
var MomentKeys = []string{"unix", "nanos", "offset"}

const (
	lineWidth      = 100 // a list or an object of at most this many bytes goes on one line
	numbersPerLine = 16
)

// A Transcoder prints binary values as JSON, by the schema that they were written with. It is the one place that says
// how a value looks in JSON.
type Transcoder struct {
	jsonc.Printer
	in       *codec.Reader
	schemaOf func(concrete []byte) *codec.Schema
	// allDigits prints a float32 with the digits of the equal float64, and not in the fewest digits that round-trip as
	// a float32. The value then stays the same if it is read into a float64.
	allDigits bool

	limit  int // while OneLine is set, printing stops early once Text is longer than this
	floats floatSpeller
}

// NewTranscoder returns a Transcoder that reads its values from in. schemaOf returns the schema of a concrete type
// inside an interface, given the type's name.
func NewTranscoder(in *codec.Reader, schemaOf func(concrete []byte) *codec.Schema) Transcoder {
	return Transcoder{in: in, schemaOf: schemaOf}
}

// Compact returns the next value as a separate one-line JSON text, for package bind to read. It raises a fault if the
// text is longer than limit.
func (t *Transcoder) Compact(s *codec.Schema, limit int) string {
	t.Printer = jsonc.Printer{Text: t.Text[:0], OneLine: true}
	t.limit, t.allDigits = limit, true
	t.Value(s)
	if t.isPastLimit() {
		fault.Raise("an entity whose type has changed takes over %d bytes to read, so the data is damaged or %w",
			limit, fault.ErrTooLarge)
	}
	return string(t.Text)
}

func (t *Transcoder) isPastLimit() bool { return t.OneLine && len(t.Text) > t.limit }

// Value prints the next value.
func (t *Transcoder) Value(s *codec.Schema) {
	switch s.Kind {
	case codec.Bool:
		t.Text = strconv.AppendBool(t.Text, t.in.Bool())
	case codec.Int, codec.Uint, codec.Byte:
		t.integer(s.Kind)
	case codec.Float32:
		t.float32(t.in.Float32())
	case codec.Float64:
		t.Text = t.floats.append(t.Text, t.in.Float64(), 64)
	case codec.String, codec.Text:
		t.Text = jsonc.AppendString(t.Text, t.in.Bytes())
	case codec.ID:
		t.ID(t.in.ID())
	case codec.Optional, codec.Pointer:
		t.optional(s.Elem)
	default:
		t.composite(s)
	}
}

func (t *Transcoder) integer(kind codec.Kind) {
	switch kind {
	case codec.Int:
		t.Text = strconv.AppendInt(t.Text, t.in.Int(), 10)
	case codec.Uint:
		t.Text = strconv.AppendUint(t.Text, t.in.Uint(), 10)
	default:
		t.Text = strconv.AppendUint(t.Text, uint64(t.in.Take(1)[0]), 10)
	}
}

func (t *Transcoder) float32(f float32) {
	bits := 32
	if t.allDigits {
		bits = 64
	}
	t.Text = t.floats.append(t.Text, float64(f), bits)
}

// ID prints an ID.
func (t *Transcoder) ID(id ids.ID) {
	t.Text = append(t.Text, '"')
	t.Text = id.Append(t.Text)
	t.Text = append(t.Text, '"')
}

func (t *Transcoder) optional(elem *codec.Schema) {
	if !t.in.Bool() {
		t.Word("null")
		return
	}
	canBeNil := elem.Kind == codec.Slice || elem.Kind == codec.Map
	if canBeNil && t.in.Left() > 0 && t.in.Rest()[0] == 0 {
		t.in.Take(1)
		t.String(NilText)
		return
	}
	t.Value(elem)
}

// composite prints a value that may be a list or an object. It first tries to fit the value on one line. If that line
// is too long, it rewinds and prints the value on several lines.
func (t *Transcoder) composite(s *codec.Schema) {
	if t.OneLine {
		t.members(s)
		return
	}
	start, place := len(t.Text), t.in.Place()
	t.OneLine = true
	t.limit = start + lineWidth
	t.members(s)
	t.OneLine = false
	if len(t.Text) > t.limit {
		t.Text = t.Text[:start]
		t.in.Return(place)
		t.members(s)
	}
}

// A complex number is encoded exactly like an array of two floats, so it is printed with these schemas.
var (
	complex64Schema  = &codec.Schema{Kind: codec.Array, Len: 2, Elem: &codec.Schema{Kind: codec.Float32}}
	complex128Schema = &codec.Schema{Kind: codec.Array, Len: 2, Elem: &codec.Schema{Kind: codec.Float64}}
)

func (t *Transcoder) members(s *codec.Schema) {
	switch s.Kind {
	case codec.Struct:
		t.Open(jsonc.Object)
		t.fields(s.Fields)
		t.Close(jsonc.Object)
	case codec.Complex64:
		t.members(complex64Schema)
	case codec.Complex128:
		t.members(complex128Schema)
	case codec.Time:
		t.moment(t.in.Moment())
	case codec.Binary:
		t.Open(jsonc.Object)
		t.Member(BinaryKey)
		t.String(base64.StdEncoding.EncodeToString(t.in.Bytes()))
		t.Close(jsonc.Object)
	case codec.Interface:
		t.held(t.in.Bytes())
	case pairKind:
		t.pair(s)
	case codec.Array:
		if s.Len == 0 {
			t.in.Padding()
		}
		t.elements(s.Elem, s.Len)
	default:
		switch n, present := t.in.Length(1); {
		case !present:
			t.Word("null")
		case s.Kind == codec.Slice:
			t.elements(s.Elem, n)
		case isNameKind(s.Key.Kind):
			t.entries(s, n)
		default:
			t.elements(&codec.Schema{Kind: pairKind, Key: s.Key, Elem: s.Elem}, n)
		}
	}
}

func (t *Transcoder) fields(fields []codec.SchemaField) {
	if len(fields) == 0 {
		t.in.Padding()
	}
	for i := range fields {
		if t.isPastLimit() {
			return
		}
		f := &fields[i]
		t.Field(f.Name)
		t.Value(f.Schema)
	}
}

func (t *Transcoder) moment(m plan.Moment) {
	text := fault.Must(m.Time()).Format(time.RFC3339Nano)
	if parsed, err := time.Parse(time.RFC3339Nano, text); err == nil && plan.MomentOf(parsed) == m {
		t.String(text)
		return
	}
	t.Open(jsonc.Object)
	for i, n := range [...]int64{m.Unix, m.Nanos, m.Offset} {
		t.Member(MomentKeys[i])
		t.Word(strconv.FormatInt(n, 10))
	}
	t.Close(jsonc.Object)
}

func (t *Transcoder) held(concrete []byte) {
	if len(concrete) == 0 {
		t.Word("null")
		return
	}
	t.Open(jsonc.Object)
	t.Member(string(concrete))
	t.Value(t.schemaOf(concrete))
	t.Close(jsonc.Object)
}

func (t *Transcoder) elements(elem *codec.Schema, n int) {
	isNumber := elem.Kind.IsScalar() && elem.Kind != codec.Bool
	t.Open(jsonc.List)
	for i := 0; i < n && !t.isPastLimit(); i++ {
		if isNumber && i%numbersPerLine != 0 {
			t.ItemOnLine()
		} else {
			t.Item()
		}
		t.Value(elem)
	}
	t.Close(jsonc.List)
}

// isNameKind reports whether a map whose keys have kind k is printed as an object. Any other map is printed as a list
// of [key, value] pairs.
func isNameKind(k codec.Kind) bool {
	return k == codec.String || k == codec.Text || k == codec.ID || isIntegerKind(k)
}

func isIntegerKind(k codec.Kind) bool { return k == codec.Int || k == codec.Uint || k == codec.Byte }

func (t *Transcoder) entries(s *codec.Schema, n int) {
	t.Open(jsonc.Object)
	for i := 0; i < n && !t.isPastLimit(); i++ {
		t.Item()
		if isIntegerKind(s.Key.Kind) {
			t.Word(`"`)
			t.integer(s.Key.Kind)
			t.Word(`"`)
		} else {
			t.Value(s.Key)
		}
		t.Colon()
		t.Value(s.Elem)
	}
	t.Close(jsonc.Object)
}

// pairKind never occurs in a file. It marks a temporary schema for one map entry, which is printed as [key, value].
const pairKind = codec.Interface + 1

func (t *Transcoder) pair(s *codec.Schema) {
	t.Open(jsonc.List)
	t.Item()
	t.Value(s.Key)
	if !t.isPastLimit() {
		t.Item()
		t.Value(s.Elem)
	}
	t.Close(jsonc.List)
}
