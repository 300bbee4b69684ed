package read

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/bind"
	"github.com/entities/entities/internal/save/notes"
	"github.com/entities/entities/internal/save/outline"
)

// This file reads the entities in a binary file.

// A tableHead is what a file says of a table before its rows.
type tableHead struct {
	name      string
	described []byte
	owners    []ids.ID
}

func (r *binaryReader) tableHead() tableHead {
	name := string(r.Bytes())
	described := r.Bytes()
	return tableHead{name, described, r.list(nil)}
}

func (r *binaryReader) storedSchema(head tableHead) *codec.Schema {
	stored := codec.ParseSchema(head.described)
	if stored.Kind != codec.Struct {
		r.Damaged("a schema is not that of an entity")
	}
	return stored
}

func (r *binaryReader) newTable(head tableHead) {
	name, owners := head.name, head.owners
	t := r.loader.entityType(name, max(1, r.entityVersions[name]), r.Scope, AdviseProgrammer)
	note := r.binder.Notes.Entities.Part(name)
	hasSameSchema := t != nil && bytes.Equal(head.described, r.schemaEncoder().EntitySchema(t).Append(nil))
	if hasSameSchema && r.needsNoConversion(t, note) {
		table := r.addTable(t, owners, codec.MinSize(t, r.Scope))
		fault.Within(table.where, table.decodeAll)
		return
	}
	stored := r.storedSchema(head)
	if t != nil {
		table := r.addTable(t, owners, 1)
		r.binder.Note = note
		bindAll := func() { table.bindAll(stored) }
		fault.Within(table.where, func() { bind.AdviseMigration(bindAll) })
		return
	}
	r.Skip(stored, len(owners), r.concreteSchema)
	for _, id := range owners {
		r.builder.Skip(id)
	}
}

// needsNoConversion reports whether the stored entities of type t can be decoded directly. The caller has checked that
// the schema is unchanged. This checks that the values, including those in interfaces, also keep their meaning.
func (r *binaryReader) needsNoConversion(t *plan.Type, note *notes.Note) bool {
	return r.readsAsStored(t, note) && (r.concretesAreUnchanged || !t.Owns())
}

// readsAsStored reports whether stored values of type t, with the given note, need no migration and no renumbering.
func (r *binaryReader) readsAsStored(t *plan.Type, note *notes.Note) bool {
	return r.binder.Versions.AreCurrent(t) && r.binder.Notes.Change(t, note, r.Scope) == nil
}

func (r *binaryReader) checkConcretes() bool {
	for name := range r.concretes {
		types := r.loader.Concretes.Named(name)
		note := r.binder.Notes.Concretes.Part(name)
		hasChanged := func(t *plan.Type) bool { return !r.readsAsStored(t, note) }
		if len(types) == 0 || slices.ContainsFunc(types, hasChanged) {
			return false
		}
	}
	return true
}

// schemaEncoder returns an encoder for the file's format version, so that the schemas of today's types can be compared
// with the file's schemas byte for byte.
func (r *binaryReader) schemaEncoder() *codec.Encoder {
	return save.NewEncoder(r.formatVersion, r.Scope)
}

// transcode converts the next value of the file to JSON, and makes that JSON the binder's input.
func (r *binaryReader) transcode(stored *codec.Schema) {
	r.binder.Reset(r.transcoder.Compact(stored, r.maxText))
}

func (r *binaryReader) changedTable(base *outline.Table) {
	table := r.addTable(base.Plan(), r.list(base.Owners()), 0)
	table.copyFrom(base)
	fault.Within(table.where, table.decodeChanges)
}

// A tableReader fills the rows of one table, and knows where it is in case of a fault.
type tableReader struct {
	*binaryReader
	rows   *rows.List
	fields []*plan.Field
	row    int
	field  *plan.Field // the field being decoded, for errors; nil while the binder reads, which has its own path
}

// addTable adds a table with a new row for each owner. It raises a fault unless the remaining data has at least size
// bytes for each row.
func (r *binaryReader) addTable(t *plan.Type, owners []ids.ID, size int) *tableReader {
	if size > 0 && len(owners) > r.Left()/size {
		r.Damaged("it has more entities than data for them")
	}
	table := &tableReader{binaryReader: r, rows: r.builder.addAll(t, owners), fields: t.EntityFields(r.Scope)}
	for row := 0; r.Defaults != nil && row < len(owners); row++ {
		fault.Check(r.Defaults.Start(table.rows.Value(row)))
	}
	return table
}

func (t *tableReader) where() string {
	path := t.binder.Path()
	if t.field != nil {
		path = t.rows.Plan().SavedName() + "." + t.field.Name
	}
	if path == "" {
		return t.rows.Plan().SavedName()
	}
	return fmt.Sprintf("%s of %v", path, t.rows.Owners()[t.row])
}

func (t *tableReader) decodeAll() {
	for ; t.row < t.rows.Len(); t.row++ {
		entity := t.rows.Value(t.row)
		for _, t.field = range t.fields {
			t.Field(entity, t.field)
		}
	}
}

func (t *tableReader) bindAll(stored *codec.Schema) {
	for ; t.row < t.rows.Len(); t.row++ {
		t.transcode(stored)
		t.binder.Entity(t.rows.Value(t.row), nil)
	}
}

// copyFrom initialises each row from the same entity in the base, so that the world's own nosync fields keep their
// values.
func (t *tableReader) copyFrom(base *outline.Table) {
	inBase := &t.builder.positions
	inBase.Index(base.Owners())
	for row, id := range t.rows.Owners() {
		if baseRow := inBase.Of(id); baseRow >= 0 && !t.renewed[id] {
			t.rows.CopyRow(row, base.View, baseRow)
			t.base.Pools.Link(t.rows.Value(row), id)
		}
	}
}

func (t *tableReader) decodeChanges() {
	for lastRow := -1; ; lastRow = t.row {
		gap := t.Below(t.rows.Len() - lastRow)
		if gap == 0 {
			return
		}
		if lastRow < 0 {
			t.mustKeepNumbers()
		}
		t.row = lastRow + gap
		mask := save.FieldMask(t.Take(save.MaskSize(len(t.fields))))
		for i, f := range t.fields {
			if mask.Has(i) {
				t.field = f
				t.Field(t.rows.Value(t.row), f)
			}
		}
	}
}

// mustKeepNumbers raises a fault if a number that the diff has for the table means something else today.
func (t *tableReader) mustKeepNumbers() {
	typ, file := t.rows.Plan(), t.binder.Notes
	if change := file.Change(typ, file.Entities.Part(typ.SavedName()), t.Scope); change != nil {
		notes.RefuseDiff(change)
	}
}

// A storedConcrete is a type that an interface holds, as a file describes it.
type storedConcrete struct {
	described []byte
	schema    *codec.Schema       // parsed from described on first use
	unchanged map[*plan.Type]bool // caches the results of isUnchanged
}

func (r *binaryReader) concrete(name []byte) *storedConcrete {
	c := r.concretes[string(name)]
	if c == nil {
		r.Damaged("an interface holds a type that is not described")
	}
	if c.schema == nil {
		c.schema = codec.ParseSchema(c.described)
		c.unchanged = map[*plan.Type]bool{}
	}
	return c
}

func (r *binaryReader) concreteSchema(name []byte) *codec.Schema { return r.concrete(name).schema }

// held reads the value that an interface holds.
func (r *binaryReader) held(name []byte, into plan.Value, depth int) {
	stored := r.concrete(name)
	if t := r.loader.Concretes.Find(string(name), into.Type, r.Scope); t != nil && r.isUnchanged(name, stored, t) {
		r.Concrete(into, t, nil, depth)
		return
	}
	r.transcode(stored.schema)
	r.binder.Depth = depth
	r.binder.Note = r.binder.Notes.Concretes
	fault.Within(r.binder.Path, func() { r.binder.Concrete(string(name), into) })
	r.binder.Depth = 0
}

func (r *binaryReader) isUnchanged(name []byte, stored *storedConcrete, t *plan.Type) bool {
	unchanged, known := stored.unchanged[t]
	if !known {
		described := r.schemaEncoder().Schema(t).Append(nil)
		unchanged = bytes.Equal(stored.described, described) && r.readsAsStored(t, r.binder.Notes.Concretes.Part(string(name)))
		stored.unchanged[t] = unchanged
	}
	return unchanged
}
