package codec

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/entities/entities/internal/save/schema"
)

// A Source presents binary values, by the schema that they were written with, as
// they would be in JSON. So one decoder serves JSON and binary saves of older types,
// and the rarer kinds are written as JSON from the binary form.
type Source struct {
	*Reader
	// Next is the type of the next value.
	Next *schema.Type
	// Shortest has a float32 spelled with the fewest digits that give it back, rather than exactly.
	Shortest bool

	queued *schema.Value // the next value, if it is not in the data
	last   sourceState   // before the last Read
}

type sourceState struct {
	at, unclaimed int
	next          *schema.Type
	queued        *schema.Value
}

// Replay implements schema.Source.
func (s *Source) Replay() (again func() schema.Value, position int) {
	state := s.last
	return func() schema.Value {
		s.at, s.unclaimed, s.Next, s.queued = state.at, state.unclaimed, state.next, state.queued
		return s.Read()
	}, state.at
}

// Read implements schema.Source.
func (s *Source) Read() schema.Value {
	s.last = sourceState{s.at, s.unclaimed, s.Next, s.queued}
	return s.read()
}

func (s *Source) read() schema.Value {
	if v := s.queued; v != nil {
		s.queued = nil
		return *v
	}
	switch t := s.Next; t.Kind {
	case schema.Bool:
		return schema.Value{Form: schema.BoolForm, Text: strconv.FormatBool(s.Bool())}
	case schema.Int:
		return integer(s.Int())
	case schema.Uint:
		return schema.Value{Form: schema.NumberForm, Exact: true, Text: strconv.FormatUint(s.Uint(), 10)}
	case schema.Byte:
		return integer(int64(s.Take(1)[0]))
	case schema.Float32:
		return s.float(float64(s.float32()), 32)
	case schema.Float64:
		return s.float(s.float64(), 64)
	case schema.Complex64:
		return s.fixed(schema.ListForm, nil, s.float(float64(s.float32()), 32), s.float(float64(s.float32()), 32))
	case schema.Complex128:
		return s.fixed(schema.ListForm, nil, s.float(s.float64(), 64), s.float(s.float64(), 64))
	case schema.String, schema.Text:
		return text(string(s.Bytes()))
	case schema.ID:
		return text(s.ID().String())
	case schema.Time:
		return s.time(s.moment())
	case schema.Binary:
		return s.fixed(schema.ObjectForm, []string{schema.BinaryKey}, text(base64.StdEncoding.EncodeToString(s.Bytes())))
	case schema.Interface:
		name := string(s.Bytes())
		if name == "" {
			return schema.Value{}
		}
		return schema.Value{Form: schema.ObjectForm, Members: func(visit func(string)) {
			s.Next = s.stored(name).root
			visit(name)
		}}
	case schema.Sidecar, schema.Pointer:
		if s.Next = t.Elem; !s.Bool() {
			return schema.Value{}
		}
		if v := s.read(); v.Form != schema.NullForm {
			return v
		}
		return text(schema.NilText)
	default:
		return s.container(t)
	}
}

func integer(n int64) schema.Value {
	return schema.Value{Form: schema.NumberForm, Exact: true, Text: strconv.FormatInt(n, 10)}
}

func text(s string) schema.Value { return schema.Value{Form: schema.StringForm, Text: s} }

func (s *Source) float(f float64, bits int) schema.Value {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return text(fmt.Sprint(f))
	}
	if !s.Shortest {
		bits = 64
	}
	return schema.Value{Form: schema.NumberForm, Exact: true, Text: string(appendFloatText(nil, f, bits))}
}

// appendFloatText appends a finite number. A whole one is exact, in case the field has become an integer.
func appendFloatText(b []byte, f float64, bits int) []byte {
	switch size, whole := math.Abs(f), f == math.Trunc(f); {
	case whole && size < 1<<63 && (f != 0 || !math.Signbit(f)):
		return strconv.AppendInt(b, int64(f), 10)
	case whole && size <= 1<<64:
		return strconv.AppendFloat(b, f, 'f', 0, bits)
	case size >= 1 && size <= 1<<64:
		return strconv.AppendFloat(b, f, 'f', -1, bits)
	}
	return strconv.AppendFloat(b, f, 'g', -1, bits)
}

func (s *Source) time(m schema.Moment) schema.Value {
	spelled := m.Time().Format(time.RFC3339Nano)
	if t, err := time.Parse(time.RFC3339Nano, spelled); err == nil && schema.MomentOf(t) == m {
		return text(spelled)
	}
	return s.fixed(schema.ObjectForm, schema.MomentKeys, integer(m.Unix), integer(m.Nanos), integer(m.Offset))
}

// fixed returns a list or object of values that are already read.
func (s *Source) fixed(kind schema.Form, names []string, members ...schema.Value) schema.Value {
	return schema.Value{Form: kind, Members: func(visit func(string)) {
		for i := range members {
			if s.queued = &members[i]; names != nil {
				visit(names[i])
			} else {
				visit("")
			}
		}
	}}
}

func (s *Source) container(t *schema.Type) schema.Value {
	n, present := t.Len+len(t.Fields), true
	if t.Kind == schema.Slice || t.Kind == schema.Map {
		n, present = s.length(1)
	} else if n == 0 {
		s.Below(1)
	}
	members := func(kind schema.Form, prepare func(i int) (name string)) schema.Value {
		return schema.Value{Form: kind, Members: func(visit func(string)) {
			for i := range n {
				visit(prepare(i))
			}
		}}
	}
	switch {
	case !present:
		return schema.Value{}
	case t.Kind == schema.Struct:
		return members(schema.ObjectForm, func(i int) string { s.Next = t.Fields[i].Type; return t.Fields[i].Name })
	case t.Kind != schema.Map:
		return members(schema.ListForm, func(int) string { s.Next = t.Elem; return "" })
	case slices.Contains(namingKinds, t.Key.Kind):
		return members(schema.ObjectForm, func(int) string {
			s.Next = t.Key
			name := s.Read().Text
			s.Next = t.Elem
			return name
		})
	default:
		pair := schema.Value{Form: schema.ListForm, Members: func(visit func(string)) {
			for _, s.Next = range []*schema.Type{t.Key, t.Elem} {
				visit("")
			}
		}}
		return members(schema.ListForm, func(int) string { s.queued = &pair; return "" })
	}
}

// namingKinds are the keys that make a map an object. Any other makes it a list of pairs.
var namingKinds = []schema.Kind{schema.String, schema.Text, schema.ID, schema.Int, schema.Uint, schema.Byte}
