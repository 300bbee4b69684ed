package wire

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
)

// A Body holds the addresses of one entity's struct and columns, so that its leaves can be read and written. The entity
// may be in a world, or outside any world.
type Body struct {
	id    ids.ID     // zero outside a world, where sidecars are found through the entity's pointer fields
	lanes []mem.Addr // the address of the struct, and then of the entity's value in each column
}

// ID returns the entity's ID, or zero if the entity is outside a world.
func (b *Body) ID() ids.ID { return b.id }

// InRow makes b the body of the entity id, which is in a live row of view.
func (b *Body) InRow(view *rows.View, row int, id ids.ID) {
	b.id = id
	b.lanes = append(b.lanes[:0], view.At(row))
	if !view.HasColumns() {
		return
	}
	for lane := range view.Plan().Columns {
		b.lanes = append(b.lanes, view.Cell(lane+1, row))
	}
}

// Outside makes b the body of an entity that is in no world.
func (b *Body) Outside(entity plan.Value) {
	b.id = ids.ID{}
	b.lanes = append(b.lanes[:0], entity.Addr())
	for i := range entity.Type.Columns {
		b.lanes = append(b.lanes, entity.Field(&entity.Type.Columns[i]).Addr())
	}
}

// Inline returns the value of a leaf, which must not be a sidecar.
func (b *Body) Inline(f *Leaf) plan.Value { return f.Type.At(mem.Add(b.lanes[f.Lane], f.Offset)) }

// SetBits sets a scalar leaf. It does nothing if this end has no such field.
//
// The unsafe write is sound: the offset and the size come from this end's own field, whatever the server has described,
// and a scalar holds no pointer.
func (b *Body) SetBits(f *Leaf, bits uint64) {
	switch at := b.lanes[f.Lane]; f.Size {
	case 1:
		*mem.Field[uint8](at, f.Offset) = uint8(bits)
	case 2:
		*mem.Field[uint16](at, f.Offset) = uint16(bits)
	case 4:
		*mem.Field[uint32](at, f.Offset) = uint32(bits)
	case 8:
		*mem.Field[uint64](at, f.Offset) = bits
	}
}

// Value returns the value of any leaf. For a sidecar that is not attached, the value's Absent method reports true.
func (b *Body) Value(f *Leaf) plan.Value {
	switch {
	case f.Pool == nil:
		return b.Inline(f)
	case b.id.IsZero():
		return f.Type.At(*mem.Field[mem.Addr](b.lanes[0], f.Offset))
	}
	return f.Type.At(f.Pool.Rows().Find(b.id))
}

// sidecarField returns the pointer field of a sidecar leaf, in an entity that is outside a world.
func (b *Body) sidecarField(f *Leaf) plan.Value {
	return f.Field.Declared.At(mem.Add(b.lanes[0], f.Offset))
}

// Part returns the address of a fragment in an entity that is outside a world, or nil if the entity lacks the fragment.
func (b *Body) Part(p *Part) mem.Addr {
	switch p.Place.Origin {
	case world.InRow:
		return mem.Add(b.lanes[p.Place.Lane], p.Place.Offset)
	case world.InPool:
		return *mem.Field[mem.Addr](b.lanes[0], p.Place.Offset)
	}
	return nil
}

// BitsIn returns the bits of a scalar leaf in a live row. It is the inverse of Body.SetBits, and its unsafe read is
// sound for the same reasons.
func (f *Leaf) BitsIn(view *rows.View, row int) uint64 {
	switch at := view.Cell(f.Lane, row); f.Size {
	case 1:
		return uint64(*mem.Field[uint8](at, f.Offset))
	case 2:
		return uint64(*mem.Field[uint16](at, f.Offset))
	case 4:
		return uint64(*mem.Field[uint32](at, f.Offset))
	default:
		return *mem.Field[uint64](at, f.Offset)
	}
}
