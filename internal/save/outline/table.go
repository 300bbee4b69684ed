package outline

import (
	"cmp"
	"fmt"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
)

// A Table is the entities of one type.
type Table struct {
	*rows.View // without holes
	Name       string
	Fields     []*plan.Field
	pools      []*rows.View // parallel to Fields: the pool of each sidecar field, and nil for other fields
}

func (o *Outline) newTable(entities *rows.View) Table {
	typ := entities.Plan()
	fault.Check(typ.CheckEntity(o.Scope))
	t := Table{View: entities, Name: typ.SavedName(), Fields: typ.EntityFields(o.Scope)}
	t.pools = make([]*rows.View, len(t.Fields))
	for i, f := range t.Fields {
		if f.Storage == plan.Sidecar {
			t.pools[i] = cmp.Or(o.Pools[f.Type], rows.Empty)
		}
	}
	return t
}

// Field returns the value of the i'th field in a row. It looks a sidecar up in its pool, and does not trust the pointer
// in the entity.
func (t *Table) Field(row, i int) plan.Value {
	if pool := t.pools[i]; pool != nil {
		return t.Fields[i].Type.At(pool.Find(t.Owners()[row]))
	}
	return t.Value(row).Field(t.Fields[i])
}

// EachRow calls f for every row, and names the entity in any fault.
func (t *Table) EachRow(f func(row int)) {
	row := 0
	where := func() string { return fmt.Sprint(t.Plan().Go, " ", t.Owners()[row]) }
	fault.Within(where, func() {
		for ; row < t.Len(); row++ {
			f(row)
		}
	})
}

// AppendRow appends the binary form of an entity's fields.
func (t *Table) AppendRow(b []byte, values *codec.Encoder, row int) []byte {
	entity := t.Value(row)
	for i, f := range t.Fields {
		if f.Plain {
			b = values.Value(b, entity.Field(f))
		} else {
			b = values.Field(b, f, t.Field(row, i))
		}
	}
	return b
}
