package schema

import (
	"encoding/base64"
	"fmt"
	"math"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// A Binder reads from a source into zero values.
type Binder struct {
	Source Source
	// Unknown is told the path of each field that the type lacks, and why. It may raise a fault; otherwise the field is skipped.
	Unknown func(path string, reason func() string)
	// WithoutOwnID is set if the source keeps an entity's own ID elsewhere.
	WithoutOwnID bool
	// Counted is set for JSON that says how many slots there are, as a save does and a level does not.
	Counted bool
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
func (b *Binder) Entity(e *Entity, p mem.Addr) {
	b.path = append(b.path[:0], e.Name)
	b.Source.Read().Want(ObjectForm).Members(b.newRecord(e.Type, p, 0, &e.OwnID).member)
	b.path = b.path[:0]
}

func (b *Binder) value(v Value, t *Type, p mem.Addr, depth int) {
	if t.Go.Type == rawMessage && b.rawMessage(v, p) {
		return
	}
	// A null in place of a number is refused: it is likely a NaN that another tool has lost.
	if v.Form == NullForm && t.Kind > String || v.Form == StringForm && v.Text == NilText && (t.Kind == Slice || t.Kind == Map) {
		return
	}
	switch t.Kind {
	case Binary, Text:
		b.marshalled(v, t, p, depth)
		Check(t.Go.EachID(p, func(id ids.ID) { b.SawID(id, false) }))
	case Sidecar:
		b.value(v, t.Elem, t.NewSidecar(p), depth)
	case Struct:
		v.Want(ObjectForm).Members(b.newRecord(t, p, depth, nil).member)
	case Array:
		b.elements(v, t.Len, func(i int, v Value) { b.value(v, t.Elem, mem.Add(p, uintptr(i)*t.Elem.Go.Size), depth) })
	case Slice:
		if t.Elem.Kind == Byte && b.base64(v, p) {
			return
		}
		slice, depth := mem.Value(t.Go.Type, p), t.Deeper(depth)
		slice.Set(reflect.MakeSlice(t.Go.Type, 0, 0))
		b.elements(v, math.MaxInt, func(i int, v Value) {
			slice.Grow(1)
			slice.SetLen(i + 1)
			b.value(v, t.Elem, slice.Index(i).Addr().UnsafePointer(), depth)
		})
	case Map:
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
	list.Want(ListForm).Members(func(string) {
		v := b.Source.Read()
		if n == limit {
			Raise("the list is longer than the %d that fit; shorten it, or lengthen the array", limit)
		}
		read(n, v)
		n++
	})
	return n
}

func (b *Binder) pair(v Value, read func(i int, v Value)) {
	if b.elements(v, 2, read) != 2 {
		Raise("expected a list of two")
	}
}

func (b *Binder) entries(v Value, t *Type, m MapFiller, depth int) {
	if v.Form == ListForm {
		b.elements(v, math.MaxInt, func(_ int, entry Value) {
			m.Put(func(key, value mem.Addr) {
				b.pair(entry, func(i int, v Value) {
					b.value(v, [...]*Type{t.Key, t.Elem}[i], [...]mem.Addr{key, value}[i], depth)
				})
			})
		})
		return
	}
	v.Want(ObjectForm).Members(func(name string) {
		m.Put(func(key, value mem.Addr) {
			b.value(Value{Form: KeyForm, Text: name}, t.Key, key, depth)
			b.value(b.Source.Read(), t.Elem, value, depth)
		})
	})
}

// marshalled reads a type that has its own marshalling, and may not have had it when it was saved.
func (b *Binder) marshalled(v Value, t *Type, p mem.Addr, depth int) {
	switch plain := t.Plain(); {
	case (v.Form == StringForm || v.Form == KeyForm || v.Form == NumberForm && t.Go.Type.PkgPath() == "math/big") && t.Go.HasText:
		t.Unmarshal(true, p, []byte(v.Text))
	case v.Form == ObjectForm && t.Go.HasBinary:
		b.binary(v, t, p, depth)
	case plain != nil:
		b.value(v, plain, p, depth)
	default:
		Raise("a %v cannot be read from %v", t.Go.Type, v.Form)
	}
}

func (b *Binder) binary(v Value, t *Type, p mem.Addr, depth int) {
	var field func(string)
	done := false
	v.Members(func(name string) {
		switch plain := t.Plain(); {
		case !done && field == nil && strings.EqualFold(name, BinaryKey):
			data, err := base64.StdEncoding.DecodeString(b.Source.Read().Want(StringForm).Text)
			Check(err)
			t.Unmarshal(false, p, data)
			done = true
		case done || plain == nil || plain.Kind != Struct:
			Raise("a %v needs an object with the one key %q", t.Go.Type, BinaryKey)
		default:
			if field == nil {
				field = b.newRecord(plain, p, depth, nil).member
			}
			field(name)
		}
	})
}
