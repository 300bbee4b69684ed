package replica

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
)

// A body is where the parts of one entity lie, in a world or outside any.
type body struct {
	id    ids.ID     // zero outside a world, where the entity's own fields lead to its sidecars
	lanes []mem.Addr // the struct, and then each column
}

// inRow makes b the body of a live row.
func (b *body) inRow(view *rows.View, row int) {
	b.id = view.Owners()[row]
	b.lanes = append(b.lanes[:0], view.At(row))
	if !view.HasColumns() {
		return
	}
	for lane := range view.Plan().Columns {
		b.lanes = append(b.lanes, view.Cell(lane+1, row))
	}
}

// outside makes b the body of an entity that is in no world.
func (b *body) outside(entity plan.Value) {
	b.id = ids.ID{}
	b.lanes = append(b.lanes[:0], entity.Addr())
	for i := range entity.Type.Columns {
		b.lanes = append(b.lanes, entity.Field(&entity.Type.Columns[i]).Addr())
	}
}

// inline returns a leaf that is no sidecar.
func (b *body) inline(f *leaf) plan.Value { return f.typ.At(mem.Add(b.lanes[f.lane], f.offset)) }

// setBits sets a scalar, unless this end has no such field. The offset and the size are those of this end's own field,
// whatever the server has described, and a scalar holds no pointer.
func (b *body) setBits(f *leaf, bits uint64) {
	switch at := b.lanes[f.lane]; f.size {
	case 1:
		*mem.Field[uint8](at, f.offset) = uint8(bits)
	case 2:
		*mem.Field[uint16](at, f.offset) = uint16(bits)
	case 4:
		*mem.Field[uint32](at, f.offset) = uint32(bits)
	case 8:
		*mem.Field[uint64](at, f.offset) = bits
	}
}

// value returns any leaf, which for a sidecar may be Absent.
func (b *body) value(f *leaf) plan.Value {
	switch {
	case f.pool == nil:
		return b.inline(f)
	case b.id.IsZero():
		return f.typ.At(*mem.Field[mem.Addr](b.lanes[0], f.offset))
	}
	return f.typ.At(f.pool.Rows().Find(b.id))
}

// sidecarField returns the pointer that leads to a leaf, outside a world.
func (b *body) sidecarField(f *leaf) plan.Value {
	return f.field.Declared.At(mem.Add(b.lanes[0], f.offset))
}
