package bind

import (
	"encoding/base64"
	"fmt"
	"math"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/schema"
)

// A Binder reads from a source into zero values.
type Binder struct {
	Source Source
	// Unknown is told the path of each field that the type lacks, and why. It may raise a fault; otherwise the field is skipped.
	Unknown func(path, reason string)
	// WithoutOwnID is set if the source keeps an entity's own ID elsewhere.
	WithoutOwnID bool
	// SawID is told each ID that is read, and whether it is the entity's own.
	SawID func(id ids.ID, own bool)

	path []string
}

// Path returns the type and the fields that lead to the value being read, also after a fault.
func (b *Binder) Path() string {
	var names []string
	for i, name := range b.path {
		if i < 6 || i >= len(b.path)-6 {
			names = append(names, Quote(name))
		} else if i == 6 {
			names = append(names, "…")
		}
	}
	return strings.Join(names, ".")
}

// Entity reads an object into the entity at p, its own ID too if that is given.
func (b *Binder) Entity(e *schema.Entity, p mem.Addr) {
	b.path = append(b.path[:0], e.Name)
	b.Source.Read().Want(Object).Members(b.newRecord(e.Type, p, 0, &e.OwnID).member)
	b.path = b.path[:0]
}

func (b *Binder) value(v Value, t *schema.Type, p mem.Addr, depth int) {
	// A null in place of a number is refused: it is likely a NaN that another tool has lost.
	if v.Kind == Null && t.Kind > schema.String || v.Kind == String && v.Text == NilText && (t.Kind == schema.Slice || t.Kind == schema.Map) {
		return
	}
	switch t.Kind {
	case schema.Binary, schema.Text:
		b.marshalled(v, t, p, depth)
	case schema.Sidecar:
		b.value(v, t.Elem, t.NewSidecar(p), depth)
	case schema.Struct:
		v.Want(Object).Members(b.newRecord(t, p, depth, nil).member)
	case schema.Array:
		b.elements(v, t.Len, func(i int, v Value) { b.value(v, t.Elem, mem.Add(p, uintptr(i)*t.Elem.Go.Size), depth) })
	case schema.Slice:
		slice, depth := mem.Value(t.Go.Type, p), t.Deeper(depth)
		slice.Set(reflect.MakeSlice(t.Go.Type, 0, 0))
		b.elements(v, math.MaxInt, func(i int, v Value) {
			slice.Grow(1)
			slice.SetLen(i + 1)
			b.value(v, t.Elem, slice.Index(i).Addr().UnsafePointer(), depth)
		})
	case schema.Map:
		b.entries(v, t, t.NewMap(p), t.Deeper(depth))
	default:
		b.scalar(v, t, p)
	}
}

// Quote makes a name from a file safe to show: as it is if it is short and plain, and otherwise quoted.
func Quote(name string) string {
	odd := func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' || r == utf8.RuneError }
	if name == "" || len(name) > 200 || strings.ContainsFunc(name, odd) {
		return fmt.Sprintf("%.40q", name)
	}
	return name
}

// elements reads a list of at most limit values, and returns its length.
func (b *Binder) elements(list Value, limit int, read func(i int, v Value)) (n int) {
	list.Want(List).Members(func(string) {
		v := b.Source.Read()
		if n == limit {
			fault.Raise("the list is longer than the %d that fit; shorten it, or lengthen the array", limit)
		}
		read(n, v)
		n++
	})
	return n
}

func (b *Binder) pair(v Value, read func(i int, v Value)) {
	if b.elements(v, 2, read) != 2 {
		fault.Raise("expected a list of two")
	}
}

func (b *Binder) entries(v Value, t *schema.Type, m schema.MapFiller, depth int) {
	if v.Kind == List {
		b.elements(v, math.MaxInt, func(_ int, entry Value) {
			m.Put(func(key, value mem.Addr) {
				b.pair(entry, func(i int, v Value) {
					b.value(v, [...]*schema.Type{t.Key, t.Elem}[i], [...]mem.Addr{key, value}[i], depth)
				})
			})
		})
		return
	}
	v.Want(Object).Members(func(name string) {
		m.Put(func(key, value mem.Addr) {
			b.value(Value{Kind: Key, Text: name}, t.Key, key, depth)
			b.value(b.Source.Read(), t.Elem, value, depth)
		})
	})
}

// marshalled reads a type that has its own marshalling, and may not have had it when it was saved.
func (b *Binder) marshalled(v Value, t *schema.Type, p mem.Addr, depth int) {
	switch plain := t.Plain(); {
	case (v.Kind == String || v.Kind == Key) && schema.Marshals(t.Go, schema.Text):
		fault.Check(schema.Unmarshal(t.Go, schema.Text, p, []byte(v.Text)))
	case v.Kind == Object && schema.Marshals(t.Go, schema.Binary):
		b.binary(v, t, p, depth)
	case plain != nil:
		b.value(v, plain, p, depth)
	default:
		fault.Raise("a %v cannot be read from %v", t.Go.Type, v.Kind)
	}
}

func (b *Binder) binary(v Value, t *schema.Type, p mem.Addr, depth int) {
	var field func(string)
	done := false
	v.Members(func(name string) {
		switch plain := t.Plain(); {
		case !done && field == nil && strings.EqualFold(name, BinaryKey):
			data, err := base64.StdEncoding.DecodeString(b.Source.Read().Want(String).Text)
			fault.Check(err)
			fault.Check(schema.Unmarshal(t.Go, schema.Binary, p, data))
			done = true
		case done || plain == nil || plain.Kind != schema.Struct:
			fault.Raise("a %v needs an object with the one key %q", t.Go.Type, BinaryKey)
		default:
			if field == nil {
				field = b.newRecord(plain, p, depth, nil).member
			}
			field(name)
		}
	})
}
