package schema

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/entities/entities/internal/shape"
)

func newEntity(s *shape.Shape, mode Mode) *Entity {
	e := &Entity{Skipped: !s.In(mode.scope())}
	e.Name, e.Was = Names(s)
	if e.Skipped {
		return e
	}
	if e.Name == "" {
		Raise("%v has no name to be saved under; tag its embedded base `entity:\"name=Something\"`", s.Type)
	}
	b, path := builder{mode, map[*shape.Shape]*Type{}}, s.Type.String()
	e.Type = b.plain(&Type{Go: s, Mode: mode}, path)
	i := slices.IndexFunc(e.Fields, func(f Field) bool { return f.OwnID })
	e.OwnID = e.Fields[i]
	e.Fields, e.Omitted = slices.Delete(e.Fields, i, i+1), append(e.Omitted, e.OwnID)
	b.finish(e.Type, path)
	for _, t := range b.built {
		e.DeclaredIDs = e.DeclaredIDs || t.Described != nil
		e.Owns = e.Owns || t.Kind == Pointer || t.Kind == Interface
	}
	return e
}

type builder struct {
	mode  Mode
	built map[*shape.Shape]*Type
}

func (b builder) of(s *shape.Shape, path string) *Type {
	if t := b.built[s]; t != nil {
		return t
	}
	t := &Type{Go: s, Mode: b.mode}
	b.built[s] = t
	class := s.Class
	if class == shape.ID && s.Role == 0 && (s.HasBinary || s.HasText) {
		class = shape.Marshalled // its author has said how it is saved
	}
	switch class {
	case shape.Plain:
		return b.plain(t, path)
	case shape.ID:
		t.Kind = ID
		if s.Role == 0 {
			t.Described = b.plain(&Type{Go: s}, path)
		}
	case shape.Time:
		t.Kind = Time
	case shape.Marshalled:
		t.Kind = Binary
		if s.HasText && (b.mode == Readable || !s.HasBinary) {
			t.Kind = Text
		}
		s.Walk(func(inner string, f *shape.Field) bool {
			if b.mode == Sync && f.Tags.NoSync {
				Raise("%s.%s is tagged nosync, but %v marshals itself and could send it; tag all of %s nosync, or move the field out",
					path, inner, s.Type, path)
			}
			return true
		})
		t.Plain = sync.OnceValue(func() *Type {
			inner, plain := builder{b.mode, map[*shape.Shape]*Type{}}, &Type{Go: s, Mode: b.mode}
			if s.Class == shape.ID {
				return &Type{Kind: ID, Go: s}
			}
			if Catch(func() { inner.finish(inner.plain(plain, path), path) }) != nil {
				return nil
			}
			return plain
		})
	}
	return t
}

var scalarKinds = map[reflect.Kind]Kind{
	reflect.Bool: Bool, reflect.String: String,
	reflect.Int: Int, reflect.Int8: Int, reflect.Int16: Int, reflect.Int32: Int, reflect.Int64: Int,
	reflect.Uint: Uint, reflect.Uint8: Byte, reflect.Uint16: Uint, reflect.Uint32: Uint, reflect.Uint64: Uint, reflect.Uintptr: Uint,
	reflect.Float32: Float32, reflect.Float64: Float64, reflect.Complex64: Complex64, reflect.Complex128: Complex128,
}

// plain fills in t from the structure of its Go type.
func (b builder) plain(t *Type, path string) *Type {
	switch s := t.Go; s.Kind {
	case reflect.Array:
		t.Kind, t.Len, t.Elem = Array, s.Type.Len(), b.of(s.Elem, path)
	case reflect.Slice:
		t.Kind, t.Elem = Slice, b.of(s.Elem, path)
	case reflect.Map:
		t.Kind, t.Key, t.Elem = Map, b.of(s.Key, path), b.of(s.Elem, path)
	case reflect.Pointer, reflect.Interface:
		b.holder(t, path)
	case reflect.Struct:
		t.Kind = Struct
		b.addFields(t, path)
	default:
		if t.Kind = scalarKinds[s.Kind]; t.Kind == 0 {
			Raise("%s holds a %v, which cannot be saved; keep a value or an ID in it, or %s", path, s.Type, orNoSave)
		}
	}
	return t
}

const orNoSave = "tag the field `entity:\"nosave\"`, which leaves it out of saves and hashes, and what is behind it out of rollback"

func (b builder) holder(t *Type, path string) {
	switch s := t.Go; {
	case !s.Holder:
		Raise("%s holds a %v, which cannot be saved as it is; tag the field `entity:\"own\"` if what it holds is part of the entity, or %s", path, s.Type, orNoSave)
	case s.Kind == reflect.Interface:
		t.Kind = Interface
	case s.Elem.Holder:
		Raise("%s holds a %v, and a file could not tell which of the two is nil; point at a struct that has the other as an own field", path, s.Type)
	default:
		t.Kind, t.Elem = Pointer, b.of(s.Elem, path)
	}
}

func (b builder) addFields(t *Type, path string) {
	claimed := map[string]string{}
	for _, f := range t.Go.Own {
		for _, name := range append([]string{f.Name}, f.Tags.Was...) {
			if other, taken := claimed[name]; taken {
				Raise("%s: a field %s in a save could be %s or %s; rename one, or drop its was=", path, name, other, f.Name)
			}
			claimed[name] = f.Name
		}
		field := Field{
			Name: f.Name, Was: f.Tags.Was, JSONName: f.JSONName,
			Offset: f.Offset, Embedded: f.Embedded, OwnID: f.OwnID, Column: f.Storage == shape.Column, Private: f.Private, Step: f.Step,
		}
		switch {
		case !f.In(b.mode.scope()):
			t.Omitted = append(t.Omitted, field)
			continue
		case f.Storage == shape.Sidecar:
			field.Type = &Type{Kind: Sidecar, Go: f.Shape, Elem: b.of(f.Value, path+"."+f.Name), MinSize: 1}
		default:
			field.Type = b.of(f.Value, path+"."+f.Name)
		}
		t.Fields = append(t.Fields, field)
	}
}

// finish works out what needs complete types, which a recursive one is not while it is built.
func (b builder) finish(root *Type, path string) {
	depths := map[*Type]int{}
	for _, t := range append(slices.Collect(maps.Values(b.built)), root) {
		if t.InlineDepth(depths) > MaxInline {
			Raise("%s has structs or arrays nested more than %d deep; flatten it", path, MaxInline)
		}
		t.Leaves, t.MinSize = leaves(t, 0), minSize(t)
		t.listNames()
	}
}

func leaves(t *Type, offset uintptr) (all []Field) {
	for _, f := range t.Fields {
		f.Offset += offset
		if len(f.Type.Fields) > 0 && !f.Column {
			all = append(all, leaves(f.Type, f.Offset)...)
		} else {
			all = append(all, f)
		}
	}
	return all
}

var fixedSizes = map[Kind]int{Float32: 4, Float64: 8, Complex64: 8, Complex128: 16}

func minSize(t *Type) int {
	size := fixedSizes[t.Kind]
	if t.Kind == Array {
		size = t.Len * minSize(t.Elem)
	}
	for _, f := range t.Fields {
		size += minSize(f.Type)
	}
	return max(1, size)
}
