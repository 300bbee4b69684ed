package image

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/save/codec"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/shape"
)

// A side is one world's value, as AppendValue takes it.
type side struct {
	*schema.Type
	at mem.Addr
}

func (s side) element(first mem.Addr, i int) side {
	return side{s.Elem, mem.Add(first, uintptr(i)*s.Elem.Go.Size)}
}

// value reports each leaf in which two values with one schema differ. Values differ if they are saved differently.
func (c *comparison) value(path func() string, a, b side) {
	c.bytesA, c.bytesB = c.encoder[0].AppendValue(c.bytesA[:0], a.Type, a.at), c.encoder[1].AppendValue(c.bytesB[:0], b.Type, b.at)
	if bytes.Equal(c.bytesA, c.bytesB) {
		return
	}
	if a.Described != nil || b.Described != nil || a.isNil() || b.isNil() {
		c.differ(path(), a.text(), b.text())
		return
	}
	switch a.Kind {
	case schema.Struct:
		for i, f := range a.Fields {
			c.value(func() string { return path() + "." + f.Name }, side{f.Type, f.At(a.at)}, side{b.Fields[i].Type, b.Fields[i].At(b.at)})
		}
	case schema.Array:
		c.elements(path, a, b, mem.Header{Addr: a.at, Len: a.Len}, mem.Header{Addr: b.at, Len: b.Len})
	case schema.Slice:
		c.elements(path, a, b, *mem.As[mem.Header](a.at), *mem.As[mem.Header](b.at))
	case schema.Map:
		c.entries(path, a, b)
	case schema.Sidecar, schema.Pointer:
		c.value(path, a.held(), b.held())
	case schema.Interface:
		if a.concrete().Name != b.concrete().Name {
			c.differ(path(), a.text(), b.text())
		} else if c.sameSchema(path(), a.held().Type, b.held().Type) {
			c.value(path, a.held(), b.held())
		}
	default:
		c.differ(path(), a.text(), b.text())
	}
}

func (c *comparison) elements(path func() string, a, b side, listA, listB mem.Header) {
	for i := range max(listA.Len, listB.Len) {
		path := func() string { return path() + "[" + strconv.Itoa(i) + "]" }
		switch {
		case i >= listB.Len:
			c.differ(path(), a.element(listA.Addr, i).text(), absent)
		case i >= listA.Len:
			c.differ(path(), absent, b.element(listB.Addr, i).text())
		default:
			c.value(path, a.element(listA.Addr, i), b.element(listB.Addr, i))
		}
	}
}

func (c *comparison) entries(path func() string, a, b side) {
	inA, inB := a.entries(), b.entries()
	all := maps.Clone(inA)
	maps.Copy(all, inB)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		path := func() string { return path() + "[" + all[key].key.text() + "]" }
		switch {
		case inB[key].value.Type == nil:
			c.differ(path(), inA[key].value.text(), absent)
		case inA[key].value.Type == nil:
			c.differ(path(), absent, inB[key].value.text())
		default:
			c.value(path, inA[key].value, inB[key].value)
		}
	}
}

type entry struct{ key, value side }

// entries returns copies of those of a map, by their keys as they are saved. Keys that are NaN are told apart by the order of their values.
func (s side) entries() map[string]entry {
	type encoded struct {
		entry
		key, value []byte
	}
	var list []encoded
	var e codec.Encoder
	for key, value := range s.Go.Entries(s.at) {
		copies := entry{side{s.Key, mem.Copy(s.Key.Go.Type, key)}, side{s.Elem, mem.Copy(s.Elem.Go.Type, value)}}
		list = append(list, encoded{copies, e.AppendValue(nil, s.Key, key), e.AppendValue(nil, s.Elem, value)})
	}
	slices.SortFunc(list, func(a, b encoded) int { return bytes.Compare(a.value, b.value) })
	found, uses := map[string]entry{}, map[string]int{}
	for _, e := range list {
		found[string(codec.AppendCount(e.key, uses[string(e.key)]))] = e.entry
		uses[string(e.key)]++
	}
	return found
}

func (s side) isNil() bool {
	switch s.Kind {
	case schema.Sidecar:
		return s.at == nil
	case schema.Slice, schema.Map, schema.Pointer, schema.Interface:
		return *mem.As[mem.Addr](s.at) == nil
	}
	return false
}

func (s side) concrete() *schema.Concrete {
	held, _ := s.Go.Held(s.at)
	return schema.ConcreteOf(held, s.Mode)
}

// held returns what a sidecar, a pointer or an interface that is not nil holds.
func (s side) held() side {
	if s.Kind == schema.Sidecar {
		return side{s.Elem, s.at}
	}
	_, value := s.Go.Held(s.at)
	if s.Kind == schema.Interface {
		return side{s.concrete().Type, value}
	}
	return side{s.Elem, value}
}

// text spells a value for people. A scalar is spelled in full, since two may differ only in their last digit or letter.
func (s side) text() string {
	if s.isNil() {
		return "nil"
	}
	switch s.Kind {
	case schema.Sidecar, schema.Pointer:
		return "&" + s.held().text()
	case schema.Interface:
		return s.concrete().Name + "(" + s.held().text() + ")"
	case schema.ID:
		return mem.As[ids.ID](s.at).String()
	case schema.Time:
		return schema.MomentOf(*mem.As[time.Time](s.at)).Time().Format(time.RFC3339Nano)
	case schema.Binary, schema.Text:
		data, _ := s.Marshal(s.at, false)
		return strconv.Quote(string(data))
	case schema.Struct, schema.Array, schema.Slice, schema.Map:
		return s.outline()
	}
	v := mem.Value(s.Go.Type, s.at)
	if v.Kind() == reflect.String {
		return strconv.Quote(v.String())
	}
	return shape.FormatNumber(v)
}

// outline spells a struct's fields and a short array's elements, as a map's key needs, and only the length of anything else.
func (s side) outline() string {
	if s.Kind == schema.Array && s.Len <= 64 {
		elements := make([]string, s.Len)
		for i := range elements {
			elements[i] = s.element(s.at, i).text()
		}
		return "[" + strings.Join(elements, " ") + "]"
	}
	if s.Kind != schema.Struct {
		switch n := mem.Value(s.Go.Type, s.at).Len(); n {
		case 0:
			return "empty"
		case 1:
			return "1 element"
		default:
			return fmt.Sprint(n, " elements")
		}
	}
	var fields []string
	for _, f := range s.Fields {
		fields = append(fields, f.Name+": "+side{f.Type, f.At(s.at)}.text())
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
