package plan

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

// A Field is one field of a struct.
type Field struct {
	Type    *Type // the type of the field's value; for a sidecar or a column, what the pointer points at
	Offset  uintptr
	Storage Storage
	// Private, ByNumber and Step come from the field's own tags, or else are inherited from a struct that the field is
	// embedded through.
	Private  bool
	ByNumber bool
	Step     float64
	// Plain is set if the field is not a sidecar, is not ByNumber and, in the scope Sent, is not Private and has no
	// Step. Most fields are plain, and an encoder can go straight to their values. Only the results of Stored and
	// Leaves have Plain set.
	Plain bool

	// Audience says who gets a Private field besides the entity's owners. If it is empty, only the owners do.
	Audience              string
	Name                  string
	Path                  string // such as Actor.Position
	JSONName              string // in its json tag, if any
	JSONOmits, JSONQuotes bool   // whether encoding/json leaves the field out, or writes it inside a string
	Declared              *Type  // the type as declared; for a sidecar or a column, the pointer type
	Embedded              bool
	// Lane is set for a column, and for a field inside an embedded column. It is the column's position in Type.Columns,
	// counted from 1. It is 0 for any other field. For a field inside a column, Offset counts from the start of the
	// column's value. Only the fields in Type.All and Type.Columns have Lane set.
	Lane   int
	Tags   Tags
	TagErr error
	Hidden bool // hidden from queries, by noquery on the field or on a struct that it is embedded through
	OwnID  bool // the field is the ID in store.Entity

	narrowest   Scope // the narrowest scope that has the field
	isFromStore bool  // it is declared in package store
}

// HoldsBase reports whether f is a base: an embedded field that is store.Entity, or through which its struct gets
// store.Entity.
func (f *Field) HoldsBase() bool { return f.Embedded && f.Declared.Bases > 0 }

// IsFragment reports whether queries see the field: it is not hidden, padding or a plain pointer.
func (f *Field) IsFragment() bool {
	isPadding := f.Name == "_" && f.Declared.Size > 0
	return !f.Hidden && !isPadding && f.Type.Go.Kind() != reflect.Pointer
}

// buildField returns the plan of a field of the struct outer. If the field's tag has words that describe the whole
// struct, such as name=, it stores those in outer.Tags.
func (b *builder) buildField(outer *Type, declared reflect.StructField) Field {
	tags, tagErr := parseTags(declared.Tag)
	t := b.build(declared.Type, tags.Own)
	f := Field{
		Type:        t,
		Offset:      declared.Offset,
		Name:        declared.Name,
		Path:        declared.Name,
		Declared:    t,
		Embedded:    declared.Anonymous,
		Tags:        tags,
		TagErr:      tagErr,
		OwnID:       outer.Role == StoreEntity && t.Role == StoreID,
		isFromStore: outer.Go.PkgPath() == storePath,
	}
	tag := declared.Tag.Get("json")
	f.JSONOmits = tag == "-" || !declared.IsExported()
	if words := strings.Split(tag, ","); tag != "-" {
		f.JSONName = words[0]
		f.JSONQuotes = slices.Contains(words[1:], "string")
	}
	if declared.Type.Kind() == reflect.Pointer && (tags.Sidecar || tags.Column) {
		f.Type = b.build(declared.Type.Elem(), false)
		f.Storage = Sidecar
		if tags.Column {
			f.Storage = Column
		}
	}
	switch {
	case f.HoldsBase():
		outer.Tags, f.Tags = tags.splitAtBase()
		outer.BaseOffset = f.Offset + t.BaseOffset
	case f.Name == "_" && outer.Bases == 0:
		outer.Tags.Name = cmp.Or(tags.Name, outer.Tags.Name)
		outer.Tags.Was = append(outer.Tags.Was, tags.Was...)
		outer.Tags.Version = cmp.Or(tags.Version, outer.Tags.Version)
		f.Tags.Name = ""
		f.Tags.Version = 0
	}
	f.Hidden = f.Tags.NoQuery
	f.Private = f.Tags.Private
	f.Audience = f.Tags.Audience
	f.Step = f.Tags.Step
	f.ByNumber = f.Tags.ByNumber
	f.narrowest = f.Tags.narrowest()
	return f
}

// listFields fills in the lists that are made from Fields.
func (t *Type) listFields() {
	for _, f := range appendAll(nil, t.Fields) {
		switch f.Storage {
		case Inline:
			t.All = append(t.All, f)
		case Sidecar:
			t.All = append(t.All, f)
			t.Sidecars = append(t.Sidecars, f)
		case Column:
			t.addColumn(f)
		}
	}
	t.listMembers(t.Fields)
	t.nameMembersApart()
}

func (t *Type) addColumn(f Field) {
	f.Lane = len(t.Columns) + 1
	t.Columns = append(t.Columns, f)
	t.All = append(t.All, f)

	value := f // list the fields of the column's value, as for an embedded struct
	value.Declared = f.Type
	value.Offset = 0
	for _, inner := range appendAll(nil, value.contents()) {
		inner.Lane = f.Lane
		t.All = append(t.All, inner)
	}
}

// contents returns the fields of the struct that f embeds, with their paths, offsets and tags as seen from the struct
// that has f. It returns nil if f is not embedded.
func (f *Field) contents() []Field {
	if !f.Embedded {
		return nil
	}
	fields := slices.Clone(f.Declared.Fields)
	for i := range fields {
		fields[i].moveInto(f)
	}
	return fields
}

// moveInto rewrites f, a field of the struct in the field outer, as a field of the struct that has outer. It extends
// the path and the offset of f, and has f inherit the tags of outer.
func (f *Field) moveInto(outer *Field) {
	f.Path = outer.Path + "." + f.Path
	f.Offset += outer.Offset
	f.Hidden = f.Hidden || outer.Hidden
	if !f.Private {
		f.Audience = outer.Audience
	} else if outer.Private && outer.Audience != f.Audience { // only the owners are in both audiences
		f.Audience = ""
	}
	f.Private = f.Private || outer.Private
	f.Step = cmp.Or(f.Step, outer.Step)
	f.ByNumber = f.ByNumber || outer.ByNumber
	f.narrowest = min(f.narrowest, outer.narrowest)
}

func appendAll(all, fields []Field) []Field {
	for _, f := range fields {
		all = append(all, f)
		all = appendAll(all, f.contents())
	}
	return all
}

// listMembers adds fields to Members, except those named _. An embedded struct that holds store.Entity or a sidecar is
// flattened: its fields are added in its place.
func (t *Type) listMembers(fields []Field) {
	isSidecar := func(f Field) bool { return f.Storage == Sidecar }
	for _, f := range fields {
		switch {
		case f.Name == "_":
		case f.HoldsBase(), slices.ContainsFunc(appendAll(nil, f.contents()), isSidecar):
			t.Flattened = append(t.Flattened, f.Name)
			t.Flattened = append(t.Flattened, f.Tags.Was...)
			t.listMembers(f.contents())
		default:
			t.Members = append(t.Members, f)
		}
	}
}

// nameMembersApart renames the members that share a name to their paths, as in "Enemy.Speed" and ".Speed". That way a
// field that is added to a type never loads what was saved for another field of the same name. A field of package store
// keeps its name, since it was always there first.
func (t *Type) nameMembersApart() {
	uses := map[string]int{}
	for _, f := range t.Members {
		uses[f.Name]++
	}
	for i := range t.Members {
		f := &t.Members[i]
		if uses[f.Name] == 1 || f.isFromStore {
			continue
		}
		f.Name = f.Path
		if !strings.Contains(f.Path, ".") {
			f.Name = "." + f.Path
		}
	}
}
