package schema

import (
	"fmt"

	"github.com/entities/entities/internal/mem"
)

// Int returns the signed integer of type t at p.
func (t *Type) Int(p mem.Addr) int64 {
	unused := 64 - 8*t.Go.Size
	return int64(t.Uint(p)) << unused >> unused
}

// Uint returns the unsigned integer of type t at p.
func (t *Type) Uint(p mem.Addr) uint64 {
	switch t.Go.Size {
	case 1:
		return uint64(*mem.As[uint8](p))
	case 2:
		return uint64(*mem.As[uint16](p))
	case 4:
		return uint64(*mem.As[uint32](p))
	default:
		return *mem.As[uint64](p)
	}
}

// SetInt stores n in the signed integer of type t at p, or raises a fault.
func (t *Type) SetInt(p mem.Addr, n int64) {
	if unused := 64 - 8*t.Go.Size; n<<unused>>unused != n {
		t.RefuseNumber(n)
	}
	t.put(p, uint64(n))
}

// SetUint stores n in the unsigned integer of type t at p, or raises a fault.
func (t *Type) SetUint(p mem.Addr, n uint64) {
	if n>>(8*t.Go.Size) != 0 {
		t.RefuseNumber(n)
	}
	t.put(p, n)
}

// RefuseNumber raises the fault for a number that t cannot hold.
func (t *Type) RefuseNumber(n any) {
	Raise("the number %.40s does not fit the type %v; change the number, or widen the field", fmt.Sprint(n), t.Go.Type)
}

func (t *Type) put(p mem.Addr, n uint64) {
	switch t.Go.Size {
	case 1:
		*mem.As[uint8](p) = uint8(n)
	case 2:
		*mem.As[uint16](p) = uint16(n)
	case 4:
		*mem.As[uint32](p) = uint32(n)
	default:
		*mem.As[uint64](p) = n
	}
}
