package shape

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// Storage says where a field's value lies.
type Storage uint8

// The kinds of storage.
const (
	Inline  Storage = iota // in the struct itself
	Sidecar                // in a pool; the field points at it, or is nil
	Column                 // in a slice beside the entities of its type; the field points at it
)

// A Scope is how much of a value counts for some purpose. Each holds less than the one before.
type Scope uint8

// The scopes.
const (
	Whole  Scope = iota
	Saved        // without what is tagged nosave
	Synced       // and without what is tagged nosync
	scopes
)

// A Field is one field of a struct.
type Field struct {
	Name     string
	Path     string // such as Actor.Position
	JSONName string // in its json tag, if any
	Offset   uintptr
	Embedded bool
	Shape    *Shape // as declared
	Value    *Shape // of what it holds, which for a sidecar or column is behind the pointer
	Storage  Storage
	// Lane is the place in Columns, counted from 1, of the column that the field is, or is embedded in. It is 0 for
	// any other. Inside a column, Offset counts from the column's value. Only All and Columns have it.
	Lane   int
	Tags   Tags
	TagErr error
	Hidden bool // from queries, by noquery here or on a struct that it is embedded through
	OwnID  bool // the field is the ID in store.Entity
	// Private and Step are those of its tags, or else of a struct that it is embedded through.
	Private bool
	Step    float64

	narrowest Scope // that has the field
	stock     bool  // it is declared in package store
}

// In reports whether the field counts in a scope.
func (f *Field) In(scope Scope) bool { return scope <= f.narrowest }

// In reports whether the entities of a type count in a scope.
func (s *Shape) In(scope Scope) bool { return scope <= s.Tags.narrowest() }

func (t Tags) narrowest() Scope {
	switch {
	case t.NoSave:
		return Whole
	case t.NoSync:
		return Saved
	}
	return Synced
}

// HoldsBase reports whether f is the embedded field that is or holds store.Entity.
func (f *Field) HoldsBase() bool { return f.Embedded && f.Shape.Bases > 0 }

// IsFragment reports whether queries see the field: it is not hidden, padding or a plain pointer.
func (f *Field) IsFragment() bool {
	return !f.Hidden && (f.Name != "_" || f.Shape.Size == 0) && f.Value.Kind != reflect.Pointer
}

func buildField(holder *Shape, declared reflect.StructField) Field {
	tags, tagErr := parseTags(declared.Tag)
	s := build(declared.Type, tags.Own)
	f := Field{
		Name: declared.Name, Path: declared.Name, Offset: declared.Offset, Embedded: declared.Anonymous, Shape: s, Value: s,
		OwnID: holder.Role == StoreEntity && s.Role == StoreID, stock: holder.Type.PkgPath() == storePath,
	}
	if tag := declared.Tag.Get("json"); tag != "-" {
		f.JSONName, _, _ = strings.Cut(tag, ",")
	}
	f.Tags, f.TagErr = tags, tagErr
	if f.Name == "_" && holder.Bases == 0 {
		holder.Tags.Name, holder.Tags.Was = cmp.Or(tags.Name, holder.Tags.Name), append(holder.Tags.Was, tags.Was...)
		f.Tags.Name = ""
	}
	if f.Tags.Sidecar && s.Kind == reflect.Pointer {
		f.Storage, f.Value = Sidecar, build(declared.Type.Elem(), false)
	}
	if f.Tags.Column && s.Kind == reflect.Pointer {
		f.Storage, f.Value = Column, build(declared.Type.Elem(), false)
	}
	if f.HoldsBase() { // then most words are about the type that embeds the base, and not about the field
		holder.Tags, f.Tags = f.Tags, Tags{Sidecar: f.Tags.Sidecar, Column: f.Tags.Column, NoQuery: f.Tags.NoQuery, Extern: f.Tags.Extern, Own: f.Tags.Own, Private: f.Tags.Private, Step: f.Tags.Step}
		holder.Tags.NoQuery, holder.Tags.Extern = false, false
		holder.Base = f.Offset + s.Base
	}
	f.Hidden, f.narrowest = f.Tags.NoQuery, f.Tags.narrowest()
	f.Private, f.Step = f.Tags.Private, f.Tags.Step
	return f
}

func (s *Shape) listFields() {
	for _, f := range appendAll(nil, s.Fields) {
		if f.Storage != Column {
			s.All = append(s.All, f)
			continue
		}
		f.Lane = len(s.Columns) + 1
		s.Columns, s.All = append(s.Columns, f), append(s.All, f)
		f.Shape, f.Offset = f.Value, 0 // so that it is looked into as an embedded struct is
		for _, inner := range appendAll(nil, f.contents()) {
			inner.Lane = f.Lane
			s.All = append(s.All, inner)
		}
	}
	s.Sidecars = slices.DeleteFunc(slices.Clone(s.All), func(f Field) bool { return f.Storage != Sidecar })
	s.listOwn(s.Fields)

	// Fields that share a name are all named by their paths, as in "Enemy.Speed" and
	// ".Speed", so that one which is added never takes over what was saved for another.
	// A field of package store keeps its name, since it was always there first.
	uses := map[string]int{}
	for _, f := range s.Own {
		uses[f.Name]++
	}
	for i := range s.Own {
		if f := &s.Own[i]; uses[f.Name] > 1 && !f.stock {
			f.Name = f.Path
			if !strings.Contains(f.Path, ".") {
				f.Name = "." + f.Path
			}
		}
	}
}

// contents returns the fields of the struct that f embeds, if any, as seen from outside f.
func (f *Field) contents() []Field {
	if !f.Embedded {
		return nil
	}
	fields := slices.Clone(f.Shape.Fields)
	for i := range fields {
		inner := &fields[i]
		inner.Path, inner.Offset = f.Path+"."+inner.Name, f.Offset+inner.Offset
		inner.Hidden, inner.narrowest = inner.Hidden || f.Hidden, min(inner.narrowest, f.narrowest)
		inner.Private, inner.Step = inner.Private || f.Private, cmp.Or(inner.Step, f.Step)
	}
	return fields
}

func appendAll(all, fields []Field) []Field {
	for _, f := range fields {
		all = appendAll(append(all, f), f.contents())
	}
	return all
}

// listOwn adds fields to Own. It leaves out blank ones, and puts the contents of
// an embedded struct in its place if that holds the base or a sidecar.
func (s *Shape) listOwn(fields []Field) {
	for _, f := range fields {
		holdsSidecar := slices.ContainsFunc(appendAll(nil, f.contents()), func(inner Field) bool { return inner.Storage == Sidecar })
		switch {
		case f.Name == "_":
		case f.HoldsBase(), holdsSidecar:
			s.Flattened = append(append(s.Flattened, f.Name), f.Tags.Was...)
			s.listOwn(f.contents())
		default:
			s.Own = append(s.Own, f)
		}
	}
}
