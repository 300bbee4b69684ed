package write

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/outline"
)

// A path returns the name of a value. It is a function so that the name is built only for the few values that differ.
type path func() string

func (p path) then(step func() string) path { return func() string { return p() + step() } }

func (c *comparison) entity(a, b outline.Position) {
	for i, f := range a.Table.Fields {
		at := func() string { return a.Table.Name + "." + f.Name }
		valueA, valueB := a.Table.Field(a.Row, i), b.Table.Field(b.Row, i)
		switch {
		case !valueA.Absent() && !valueB.Absent():
			c.value(at, valueA, valueB)
		case valueA.Absent() != valueB.Absent():
			c.differ(at(), spellSidecar(valueA), spellSidecar(valueB))
		}
	}
}

func spellSidecar(v plan.Value) string {
	if v.Absent() {
		return "nil"
	}
	return "&" + describe.Brief(v)
}

// encode returns the saved encoding of a value. The result is valid until the next call.
func (s *side) encode(v plan.Value) []byte {
	s.spare = s.values.Value(s.spare[:0], v)
	return s.spare
}

// value records each leaf in which a and b differ. They must have the same schema. Two values differ if their saved
// encodings do.
func (c *comparison) value(at path, a, b plan.Value) {
	if bytes.Equal(c.a.encode(a), c.b.encode(b)) {
		return
	}
	switch kind := a.Type.Kind; {
	case kind != b.Type.Kind, kind.CanBeNil() && (a.IsNil() || b.IsNil()):
		c.differ(at(), describe.Brief(a), describe.Brief(b))
	case kind == plan.Struct:
		c.fields(at, a, b)
	case kind == plan.Array, kind == plan.Slice:
		c.elements(at, a.List(), b.List())
	case kind == plan.Map:
		c.entries(at, a, b)
	case kind == plan.Pointer:
		c.value(at, a.Held(), b.Held())
	case kind == plan.Interface && a.Held().Type.SavedName() == b.Held().Type.SavedName():
		if c.sameSchema(at(), a.Held().Type, b.Held().Type) {
			c.value(at, a.Held(), b.Held())
		}
	default:
		c.differ(at(), describe.Brief(a), describe.Brief(b))
	}
}

func (c *comparison) fields(at path, a, b plan.Value) {
	fieldsA, fieldsB := a.Type.Stored(plan.Saved), b.Type.Stored(plan.Saved)
	for i := range fieldsA {
		name := func() string { return "." + fieldsA[i].Name }
		c.value(at.then(name), a.Field(&fieldsA[i]), b.Field(&fieldsB[i]))
	}
}

func (c *comparison) elements(list path, a, b plan.List) {
	for i := range max(a.Len, b.Len) {
		at := list.then(func() string { return "[" + strconv.Itoa(i) + "]" })
		switch {
		case i >= b.Len:
			c.differ(at(), describe.Brief(a.At(i)), absent)
		case i >= a.Len:
			c.differ(at(), absent, describe.Brief(b.At(i)))
		default:
			c.value(at, a.At(i), b.At(i))
		}
	}
}

func (c *comparison) entries(m path, a, b plan.Value) {
	inA, inB := c.a.entriesOf(a), c.b.entriesOf(b)
	all := maps.Clone(inA)
	maps.Copy(all, inB)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		at := m.then(func() string { return "[" + describe.Brief(all[key].key) + "]" })
		switch valueA, valueB := inA[key].value, inB[key].value; {
		case valueB.Absent():
			c.differ(at(), describe.Brief(valueA), absent)
		case valueA.Absent():
			c.differ(at(), absent, describe.Brief(valueB))
		default:
			c.value(at, valueA, valueB)
		}
	}
}

// An entry is a copy of one map entry, with its encoding.
type entry struct {
	key, value               plan.Value
	encodedKey, encodedValue string
}

// entriesOf returns the entries of a map, indexed by their encoded keys. Several keys can have the same encoding, as
// NaNs do, so each encoded key gets a sequence number, in the order of the encoded values.
func (s *side) entriesOf(m plan.Value) map[string]entry {
	var list []entry
	for key, value := range m.Entries() {
		e := entry{key: key.Copy(), value: value.Copy()}
		e.encodedKey = string(s.encode(key))
		e.encodedValue = string(s.encode(value))
		list = append(list, e)
	}
	slices.SortFunc(list, func(a, b entry) int { return strings.Compare(a.encodedValue, b.encodedValue) })
	entries, uses := map[string]entry{}, map[string]int{}
	for _, e := range list {
		numbered := codec.AppendCount([]byte(e.encodedKey), uses[e.encodedKey])
		entries[string(numbered)] = e
		uses[e.encodedKey]++
	}
	return entries
}
