package write

import (
	"slices"
	"strconv"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/save/notes"
	"github.com/entities/entities/internal/save/outline"
)

// JSON returns a JSON save. It reuses the memory of spare if that is large enough.
func JSON(of Source, spare []byte) []byte {
	o := of.outline()
	defer o.Release()
	j := &jsonWriter{
		outline: o,
		values:  codec.Encoder{Scope: plan.Saved, Prefer: plan.AsText, Enums: codec.Enums{}},
		schemas: map[string]*codec.Schema{},
	}
	j.Transcoder = save.NewTranscoder(&j.in, j.concreteSchema)
	j.Text = spare[:0]

	j.Open(jsonc.Object)
	j.number("version", save.Version)
	j.entities()
	j.versions() // after the entities, since encoding them finds the concrete types in interfaces
	j.notes()
	j.children()
	j.idList("disabled", o.Disabled)
	j.poolOrders()
	j.unusedSlots()
	j.Close(jsonc.Object)
	return append(j.Text, '\n')
}

type jsonWriter struct {
	save.Transcoder
	in      codec.Reader // of the entity that is being transcoded
	outline *outline.Outline
	values  codec.Encoder
	schemas map[string]*codec.Schema // of the concrete types
}

func (j *jsonWriter) concreteSchema(name []byte) *codec.Schema {
	if j.schemas[string(name)] == nil {
		j.schemas[string(name)] = j.values.Schema(j.values.Concretes[string(name)])
	}
	return j.schemas[string(name)]
}

// section writes a member that is a list or an object.
func (j *jsonWriter) section(name string, form jsonc.Form, members func()) {
	j.Member(name)
	j.Open(form)
	members()
	j.Close(form)
}

func (j *jsonWriter) number(name string, n int) {
	j.Member(name)
	j.Word(strconv.Itoa(n))
}

// idList writes nothing for an empty list.
func (j *jsonWriter) idList(name string, list []ids.ID) {
	if len(list) == 0 {
		return
	}
	j.section(name, jsonc.List, func() {
		for _, id := range list {
			j.Item()
			j.ID(id)
		}
	})
}

func (j *jsonWriter) versions() {
	types := j.outline.Types(j.values.Concretes)
	versioned := append(names.VersionedEntities(types), names.VersionedStructs(types)...)
	if len(versioned) == 0 {
		return
	}
	j.section("versions", jsonc.Object, func() {
		for _, t := range versioned {
			j.number(t.SavedName(), t.Version())
		}
	})
}

func (j *jsonWriter) notes() {
	list := notes.Collect(j.outline.Types(j.values.Concretes), j.values.Enums)
	if len(list) == 0 {
		return
	}
	j.section("enums", jsonc.Object, func() {
		for _, note := range list {
			j.section(note.Name, jsonc.Object, func() {
				for _, entry := range note.Entries {
					j.Member(entry.Key)
					j.String(entry.Value)
				}
			})
		}
	})
}

func (j *jsonWriter) entities() {
	j.section("entities", jsonc.Object, func() {
		for i := range j.outline.Tables {
			t := &j.outline.Tables[i]
			j.section(t.Name, jsonc.List, func() { j.rows(t) })
		}
	})
}

func (j *jsonWriter) rows(t *outline.Table) {
	schema := j.values.EntitySchema(t.Plan())
	var encoded []byte
	var keys []string
	t.EachRow(func(row int) {
		encoded = t.AppendRow(encoded[:0], &j.values, row)
		j.in.Reset(encoded)
		j.Item()
		j.Open(jsonc.Object)
		j.Field(save.OwnIDKey)
		j.ID(t.Owners()[row])
		if row == 0 {
			keys = j.keysOf(schema)
		}
		for i, key := range keys {
			j.Word(key)
			j.Value(schema.Fields[i].Schema)
		}
		j.Close(jsonc.Object)
	})
}

// keysOf returns the text that precedes each field's value: the comma, the indentation and the key. The entity's object
// must be open. The text is the same in every row, so it is built only once.
func (j *jsonWriter) keysOf(entity *codec.Schema) (keys []string) {
	start := len(j.Text)
	for _, f := range entity.Fields {
		j.Field(f.Name)
		keys = append(keys, string(j.Text[start:]))
		j.Text = j.Text[:start]
	}
	return keys
}

func (j *jsonWriter) children() {
	if len(j.outline.Families) == 0 {
		return
	}
	j.section("children", jsonc.Object, func() {
		for _, f := range j.outline.Families {
			j.idList(f.Parent.String(), f.Children)
		}
	})
}

// poolOrders writes the order of each pool whose owners are not in the order in which the file lists the entities.
func (j *jsonWriter) poolOrders() {
	orders := unusualOrders(j.outline)
	if len(orders) == 0 {
		return
	}
	j.section("pools", jsonc.List, func() {
		for _, order := range orders {
			j.Item()
			j.Open(jsonc.Object)
			j.idList(order.Field, order.Owners)
			j.Close(jsonc.Object)
		}
	})
}

func unusualOrders(o *outline.Outline) []outline.PoolOrder {
	if len(o.Orders) == 0 {
		return nil
	}
	places := make([]int, o.Slots) // indexed by slot: the position of the entity in the file
	next := 0
	for _, t := range o.Tables {
		for _, id := range t.Owners() {
			places[id.Index()] = next
			next++
		}
	}
	byPlace := func(a, b ids.ID) int { return places[a.Index()] - places[b.Index()] }
	isUsual := func(order outline.PoolOrder) bool { return slices.IsSortedFunc(order.Owners, byPlace) }
	return slices.DeleteFunc(slices.Clone(o.Orders), isUsual)
}

func (j *jsonWriter) unusedSlots() {
	j.section("slots", jsonc.Object, func() {
		j.number("count", j.outline.Slots)
		if j.outline.Compacted {
			j.Member("compacted")
			j.Word("true")
			j.section("free", jsonc.List, j.freeRanges)
		} else {
			j.idList("free", j.outline.Free)
		}
		j.idList("retired", j.outline.Retired)
	})
}

func (j *jsonWriter) freeRanges() {
	for first, n := range ids.Ranges(j.outline.Free) {
		text := first.String()
		if n > 1 {
			last := ids.New(first.Index()-uint32(n-1), first.Generation())
			text += save.RangeMark + last.String()
		}
		j.Item()
		j.String(text)
	}
}
