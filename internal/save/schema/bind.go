package schema

import (
	"encoding/base64"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// A Binder reads from a source into values that share nothing. The fields that a struct's object lacks stay as they are.
type Binder struct {
	Source Source
	// Unknown is told the path of each field that the type lacks, and why. It may raise a fault; otherwise the field is skipped.
	Unknown     func(path string, reason func() string)
	Defaults    *Defaults
	Concretes   *Concretes
	Conversions *Conversions
	// SawID is told each reference that is read as an ID.
	SawID func(ids.ID)

	// The rest is for JSON.

	// Counted is set if the file says how many slots there are, as a save does and a level does not.
	Counted bool
	// Label returns what stands in for a label, in a field of the given type. While it is nil, none of a level's shorthands are read.
	Label func(name string, in *Type) ids.ID
	// LooseKeys lets a key find its field by FindLoosely.
	LooseKeys bool

	path   []string
	trying bool           // it only finds out whether a value fits
	chosen map[choice]int // see convert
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

// Enter adds a name to the path.
func (b *Binder) Enter(name string) { b.path = append(b.path, name) }

// Leave undoes Enter. It is never deferred, so that a fault leaves the path as it was.
func (b *Binder) Leave() { b.path = b.path[:len(b.path)-1] }

// Entity reads an object into the entity at p. Without a spawner, the source keeps the entity's own ID elsewhere.
func (b *Binder) Entity(e *Entity, p mem.Addr, spawner Spawner) {
	r := b.newRecord(e.Type, p, 0)
	r.ownID, r.spawner = &e.OwnID, spawner
	if spawner == nil {
		r.seen[len(r.seen)-1] = e.OwnID.Name // the last of the omitted
	}
	b.chosen = nil
	b.Enter(e.Name)
	b.Source.Read().Want(ObjectForm).Members(r.member)
	b.Leave()
}

// Value reads the next value into a zero one, at the given depth.
func (b *Binder) Value(t *Type, p mem.Addr, depth int) { b.fresh(b.Source.Read(), t, p, depth) }

// reset drops what a value started as, for one that the file gives whole.
func (b *Binder) reset(t *Type, p mem.Addr) {
	if len(t.Go.Columns) > 0 {
		t.Go.Assign(p, nil)
	} else {
		mem.Value(t.Go.Type, p).SetZero()
	}
	if t.Kind == Struct || t.Kind == Array {
		b.Defaults.Start(t.Go, p)
	}
}

// fresh reads into a zero value.
func (b *Binder) fresh(v Value, t *Type, p mem.Addr, depth int) {
	b.Defaults.Start(t.Go, p)
	b.value(v, t, p, depth)
}

func (b *Binder) value(v Value, t *Type, p mem.Addr, depth int) {
	switch {
	case t.Go.Type == rawMessage && b.rawMessage(v, p):
	// A null in place of a number is refused: it is likely a NaN that another tool has lost.
	case v.Form == NullForm && t.Kind > String:
		b.null(t, p)
	case t.isNilText(v) && !slices.ContainsFunc(b.Conversions.into(t), func(m *Migration) bool { return m.Old.Kind == reflect.String }):
		b.reset(t, p)
	case b.Conversions.into(t) != nil:
		b.convert(v, t, p, depth)
	default:
		b.unconverted(v, t, p, depth)
	}
}

func (t *Type) isNilText(v Value) bool {
	return v.Form == StringForm && v.Text == NilText && (t.Kind == Slice || t.Kind == Map)
}

func (b *Binder) unconverted(v Value, t *Type, p mem.Addr, depth int) {
	switch {
	case b.Label == nil:
		b.asSaved(v, t, p, depth)
	case t.hasMethodFor(v):
		b.byMethod(v, t, p, depth)
	default:
		b.asTyped(v, t, p, depth)
	}
}

// asSaved reads the forms that a save has.
func (b *Binder) asSaved(v Value, t *Type, p mem.Addr, depth int) {
	switch t.Kind {
	case Binary, Text:
		b.marshalled(v, t, p, depth)
		Check(t.Go.EachID(p, b.SawID))
	case Interface:
		b.held(v, t, p, t.Deeper(depth))
	case Sidecar, Pointer:
		if t.Kind == Pointer {
			depth = t.Deeper(depth)
		}
		switch {
		case t.Elem.isNilText(v):
			b.reset(t.Elem, t.NewSidecar(p))
		case *mem.As[mem.Addr](p) == nil:
			b.fresh(v, t.Elem, t.NewSidecar(p), depth)
		default:
			b.value(v, t.Elem, t.NewSidecar(p), depth)
		}
	case Struct:
		v.Want(ObjectForm).Members(b.newRecord(t, p, depth).member)
	case Array:
		b.reset(t, p)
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
			b.fresh(v, t.Elem, slice.Index(i).Addr().UnsafePointer(), depth)
		})
	case Map:
		b.entries(v, t, t.NewMap(p), t.Deeper(depth))
	default:
		b.scalar(v, t, p)
	}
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
					b.fresh(v, [...]*Type{t.Key, t.Elem}[i], [...]mem.Addr{key, value}[i], depth)
				})
			})
		})
		return
	}
	v.Want(ObjectForm).Members(func(name string) {
		m.Put(func(key, value mem.Addr) {
			b.value(Value{Form: KeyForm, Text: name}, t.Key, key, depth)
			b.fresh(b.Source.Read(), t.Elem, value, depth)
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
		b.unconverted(v, plain, p, depth)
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
				field = b.newRecord(plain, p, depth).member
			}
			field(name)
		}
	})
}
