package save

import (
	"maps"
	"slices"
	"strconv"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
)

// ownIDKey is what JSON calls an entity's own ID.
const ownIDKey = "ID"

// JSON returns a JSON save, in the memory of spare if that is enough.
func JSON(of Source, spare []byte) []byte {
	o := of.outline()
	defer o.release()
	j := &jsonWriter{
		outline: o,
		values:  codec.Encoder{Scope: plan.Saved, Prefer: plan.AsText, Enums: codec.Enums{}},
		schemas: map[string]*codec.Schema{},
	}
	j.transcoder = transcoder{in: new(codec.Reader), schemaOf: j.concreteSchema}
	j.Text = spare[:0]

	j.Open(jsonc.Object)
	j.number("version", Version)
	j.entities()
	j.versions() // after the values, which show what interfaces hold
	j.enums()
	j.children()
	j.idList("disabled", o.disabled)
	j.poolOrders()
	j.unusedSlots()
	j.Close(jsonc.Object)
	return append(j.Text, '\n')
}

type jsonWriter struct {
	transcoder
	outline *outline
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
			j.id(id)
		}
	})
}

func (j *jsonWriter) versions() {
	types := j.outline.types(j.values.Concretes)
	versioned := append(versionedEntities(types), versionedStructs(types)...)
	if len(versioned) == 0 {
		return
	}
	j.section("versions", jsonc.Object, func() {
		for _, t := range versioned {
			j.number(t.SavedName(), t.Version())
		}
	})
}

func (j *jsonWriter) enums() {
	notes := noteEnums(j.outline, &j.values)
	if len(notes) == 0 {
		return
	}
	j.section("enums", jsonc.Object, func() {
		for _, name := range slices.Sorted(maps.Keys(notes)) {
			j.section(name, jsonc.Object, func() {
				for _, key := range notes.keys(name) {
					j.Member(key)
					j.String(notes[name][key])
				}
			})
		}
	})
}

func (j *jsonWriter) entities() {
	j.section("entities", jsonc.Object, func() {
		for i := range j.outline.tables {
			t := &j.outline.tables[i]
			j.section(t.name, jsonc.List, func() { j.rows(t) })
		}
	})
}

func (j *jsonWriter) rows(t *table) {
	const sample = 64 // rows, by which to judge the size of the rest
	schema, start := j.values.EntitySchema(t.Plan()), len(j.Text)
	var encoded []byte
	var keys []string
	t.eachRow(func(row int) {
		if row == sample {
			const mostPerRow, mostRows = 1024, 1 << 20 // in case the first rows are not like the rest
			mean := (len(j.Text) - start) / sample
			perRow := min(mean+mean/8, mostPerRow)
			j.Text = slices.Grow(j.Text, perRow*min(t.Len()-sample, mostRows))
		}
		encoded = t.appendRow(encoded[:0], &j.values, row)
		j.in.Reset(encoded)
		j.Item()
		j.Open(jsonc.Object)
		j.Field(ownIDKey)
		j.id(t.Owners()[row])
		if row == 0 {
			keys = j.keysOf(schema)
		}
		for i, key := range keys {
			j.Word(key)
			j.value(schema.Fields[i].Schema)
		}
		j.Close(jsonc.Object)
	})
}

// keysOf returns the text before each field of an entity whose object is open. It is the same in every row.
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
	if len(j.outline.families) == 0 {
		return
	}
	j.section("children", jsonc.Object, func() {
		for _, f := range j.outline.families {
			j.idList(f.parent.String(), f.children)
		}
	})
}

// poolOrders writes the order of each pool that differs from that of the file's entities.
func (j *jsonWriter) poolOrders() {
	orders := j.outline.unusualOrders()
	if len(orders) == 0 {
		return
	}
	j.section("pools", jsonc.List, func() {
		for _, order := range orders {
			j.Item()
			j.Open(jsonc.Object)
			j.idList(order.field, order.owners)
			j.Close(jsonc.Object)
		}
	})
}

func (o *outline) unusualOrders() []poolOrder {
	if len(o.orders) == 0 {
		return nil
	}
	places := make([]int, o.slots) // of each entity in the file
	next := 0
	for _, t := range o.tables {
		for _, id := range t.Owners() {
			places[id.Index()] = next
			next++
		}
	}
	byPlace := func(a, b ids.ID) int { return places[a.Index()] - places[b.Index()] }
	isUsual := func(order poolOrder) bool { return slices.IsSortedFunc(order.owners, byPlace) }
	return slices.DeleteFunc(slices.Clone(o.orders), isUsual)
}

func (j *jsonWriter) unusedSlots() {
	j.section("slots", jsonc.Object, func() {
		j.number("count", j.outline.slots)
		if j.outline.compacted {
			j.Member("compacted")
			j.Word("true")
			j.section("free", jsonc.List, j.freeRanges)
		} else {
			j.idList("free", j.outline.free)
		}
		j.idList("retired", j.outline.retired)
	})
}

func (j *jsonWriter) freeRanges() {
	for first, n := range ids.Ranges(j.outline.free) {
		text := first.String()
		if n > 1 {
			last := ids.New(first.Index()-uint32(n-1), first.Generation())
			text += rangeMark + last.String()
		}
		j.Item()
		j.String(text)
	}
}

// rangeMark stands between the first and the last ID of a range of free slots.
const rangeMark = ".."
