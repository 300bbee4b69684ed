package plan

import (
	"errors"
	"fmt"
	"math"
)

// ErrTooLarge is the reason given for input past its limit.
var ErrTooLarge = errors.New("larger than the limit; raise that with snapshot.MaxBytes")

const (
	// memoryPerByte is how much memory each byte of a limit allows. A one-byte number can take eight.
	memoryPerByte = 8
	// spareMemory lets a small limit still admit a few large values.
	spareMemory = 64 << 10
)

// A Budget is the memory that reading one file or packet may take. A nil one has no limit.
type Budget struct{ total, left int64 }

// NewBudget returns the budget that goes with a limit on the bytes of input.
func NewBudget(maxBytes int64) *Budget {
	total := memoryPerByte*min(maxBytes, math.MaxInt64/(4*memoryPerByte)) + spareMemory
	return &Budget{total: total, left: total}
}

// Limit starts the budget afresh, with so many bytes.
func (b *Budget) Limit(bytes int64) { *b = Budget{total: bytes, left: bytes} }

// Spent returns how much has been taken.
func (b *Budget) Spent() int64 { return b.total - b.left }

// Credit adds memory that the input is not to blame for.
func (b *Budget) Credit(bytes int64) { b.left += bytes }

// Affords reports whether there is memory left for n things of a size.
func (b *Budget) Affords(n, size int64) bool { return b == nil || size == 0 || n <= b.left/size }

// Check returns an error unless there is memory left for n things of a size.
func (b *Budget) Check(n, size int64) error {
	if b.Affords(n, size) {
		return nil
	}
	return fmt.Errorf("the data would take over %d bytes of memory, and so is %w", b.total, ErrTooLarge)
}

// Spend is Check, and takes that memory.
func (b *Budget) Spend(n, size int64) error {
	err := b.Check(n, size)
	if err == nil && b != nil {
		b.left -= n * size
	}
	return err
}

// Bytes returns the memory of a value of t and its columns, without what is behind its other pointers.
func (t *Type) Bytes() int64 {
	bytes := int64(t.Size)
	for i := range t.Columns {
		bytes += int64(t.Columns[i].Type.Size)
	}
	return bytes
}

// EntryBytes returns about the memory of one entry of a map.
func (t *Type) EntryBytes() int64 { return t.Key.Bytes() + t.Elem.Bytes() + 1 }

// MapBytes returns about the memory that a map takes to hold any entry at all, since those lie in groups.
func (t *Type) MapBytes() int64 {
	const header, group, largestInline = 48, 8, 2 * 128
	return header + group*min(t.EntryBytes(), largestInline)
}

// HeldBytes returns about the memory that a Clone of a value takes, beyond the Bytes of its type.
func (v Value) HeldBytes() int64 {
	var total scale
	for i := range v.Type.Sidecars {
		if sidecar := v.Field(&v.Type.Sidecars[i]); !sidecar.Absent() {
			total.bytes += sidecar.Type.Bytes()
		}
	}
	_ = walk{wants: aContainer, job: &total}.value(v, v) // what is too deep is refused when it is cloned
	return total.bytes
}

// A scale is the job of HeldBytes.
type scale struct{ bytes int64 }

func (s *scale) visit(w walk, v, _ Value) (descend bool, err error) {
	v = v.Structure()
	switch kind := v.Type.Kind; {
	case !v.Type.holds(w.scope, aContainer), kind.CanBeNil() && v.IsNil():
		return false, nil
	case kind == Slice:
		s.bytes += int64(v.List().Len) * v.Type.Elem.Bytes()
		return v.Type.Elem.holds(w.scope, aContainer), nil
	case kind == Map:
		s.bytes += v.Type.MapBytes() + int64(v.MapLen())*v.Type.EntryBytes()
		return false, w.deeper().mapValues(v)
	case kind.IsOwner():
		s.bytes += v.Held().Type.Bytes()
	}
	return true, nil
}
