package codec

import (
	"encoding/binary"
	"math"
	"strings"
	"unicode"

	"github.com/entities/entities/internal/plan"
)

// A Kind is a way to store a value. Its numbers are part of the binary format.
type Kind uint8

// The kinds. The width of an integer is not stored, so that it may change.
const (
	Bool Kind = iota + 1
	Int
	Uint
	Byte
	Float32
	Float64
	Complex64
	Complex128
	String
	ID
	Time
	Binary // by MarshalBinary
	Text   // by MarshalText
	Array
	Slice
	Map
	Struct
	Optional // a field that may have no value, such as a sidecar
	Pointer
	Interface
)

// A Schema describes a stored type: it has everything needed to read an encoded value without the Go type that wrote
// the value. A Schema is immutable. The schema of a recursive type refers to itself.
type Schema struct {
	Kind   Kind
	Len    int           // of an Array
	Key    *Schema       // of a Map
	Elem   *Schema       // of an Array, a Slice, a Map, an Optional or a Pointer
	Fields []SchemaField // of a Struct
	// Detail is set only in the scope plan.Sent, where values are not converted and so both ends must agree on more
	// than the Kind. For an integer it is the reflect.Kind, which gives the width. For a struct it is the version minus
	// 1.
	Detail int
	// Texts is set only in the scope plan.Sent, for an enum that is not inside a field tagged bynumber.
	Texts Texts
}

// A SchemaField is one field of a stored struct.
type SchemaField struct {
	Name   string
	Schema *Schema
	Step   float64 // from the field's step= tag; set only in the scope plan.Sent
}

// Append appends the binary description of s and of every type that s contains. Types refer to each other by index, and
// are numbered in the order in which they are first referred to, with s as 0.
func (s *Schema) Append(b []byte) []byte { return s.append(b, false) }

// AppendSent is like Append, but also writes each Detail, Texts and Step.
func (s *Schema) AppendSent(b []byte) []byte { return s.append(b, true) }

func (s *Schema) append(b []byte, detailed bool) []byte {
	queue, numbers := []*Schema{s}, map[*Schema]int{s: 0}
	var body []byte
	refer := func(to *Schema) {
		if _, known := numbers[to]; !known {
			numbers[to] = len(queue)
			queue = append(queue, to)
		}
		body = AppendCount(body, numbers[to])
	}
	for i := 0; i < len(queue); i++ { //nolint:intrange // the queue grows meanwhile
		next := queue[i]
		body = append(body, byte(next.Kind))
		if detailed {
			body = AppendCount(body, next.Detail)
			body = next.Texts.append(body)
		}
		switch next.Kind {
		case Array:
			body = AppendCount(body, next.Len)
		case Map:
			refer(next.Key)
		case Struct:
			body = AppendCount(body, len(next.Fields))
			for _, f := range next.Fields {
				body = AppendBytes(body, f.Name)
				refer(f.Schema)
				if detailed {
					body = binary.AppendUvarint(body, math.Float64bits(f.Step))
				}
			}
		}
		if next.Elem != nil {
			refer(next.Elem)
		}
	}
	b = AppendCount(b, len(queue))
	return append(b, body...)
}

const (
	maxTypes = 1 << 16 // a parsed type takes far more memory than the one byte that it may take in the data
	maxName  = 1024    // bounded because a field's name is looked up again for each value
)

// ParseSchema parses the output of [Schema.Append]. It raises a fault if the data is damaged.
func ParseSchema(data []byte) *Schema { return parseSchema(data, false) }

// ParseSentSchema parses the output of [Schema.AppendSent]. It raises a fault if the data is damaged.
func ParseSentSchema(data []byte) *Schema { return parseSchema(data, true) }

func parseSchema(data []byte, detailed bool) *Schema {
	r := NewReader(data)
	all := make([]Schema, r.Claim(uint64(r.Below(maxTypes+1)), 1))
	for i := range all {
		all[i] = parseType(r, all, detailed)
	}
	if len(all) == 0 || r.Left() > 0 {
		r.Damaged("a schema is empty, or more follows its end")
	}
	depths := map[*Schema]int{}
	for i := range all {
		s := &all[i]
		hasTwoNils := s.Kind == Pointer && (s.Elem.Kind == Optional || s.Elem.Kind == Pointer || s.Elem.Kind == Interface)
		if hasTwoNils || s.inlineDepth(depths, 0) > plan.MaxInline {
			r.Damaged("a type contains itself, or nests too deeply")
		}
	}
	return &all[0]
}

func parseType(r *Reader, all []Schema, detailed bool) Schema {
	refer := func() *Schema { return &all[r.Below(len(all))] }
	s := Schema{Kind: Kind(r.Below(int(Interface) + 1))}
	if detailed {
		s.Detail = r.Below(math.MaxInt32)
		s.Texts = readTexts(r)
	}
	switch s.Kind {
	case 0:
		r.Damaged("a type has no kind")
	case Array:
		s.Len = r.Below(math.MaxInt32)
		s.Elem = refer()
	case Map:
		s.Key = refer()
		s.Elem = refer()
	case Slice, Optional, Pointer:
		s.Elem = refer()
	case Struct:
		s.Fields = make([]SchemaField, r.Count(2))
		for i := range s.Fields {
			s.Fields[i].Name = readName(r)
			s.Fields[i].Schema = refer()
			if detailed {
				s.Fields[i].Step = math.Float64frombits(r.Uint())
			}
		}
	}
	return s
}

// readName reads the name of a field. It accepts only dots and the characters of Go identifiers.
func readName(r *Reader) string {
	name := string(r.Take(r.Below(maxName + 1)))
	isOdd := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' && c != '.' }
	if strings.ContainsFunc(name, isOdd) {
		r.Damaged("a field's name is not one of Go")
	}
	return name
}

// inlineDepth returns how deeply structs, arrays and optional fields nest in s. The result is above plan.MaxInline if
// the nesting is too deep or endless. known caches the results, and above is the number of levels around s.
func (s *Schema) inlineDepth(known map[*Schema]int, above int) int {
	depth, isKnown := known[s]
	if isKnown {
		return depth
	}
	if above > plan.MaxInline {
		return plan.MaxInline + 1
	}
	if s.Kind == Array || s.Kind == Optional {
		depth = 1 + s.Elem.inlineDepth(known, above+1)
	}
	for _, f := range s.Fields {
		depth = max(depth, 1+f.Schema.inlineDepth(known, above+1))
	}
	known[s] = depth
	return depth
}
