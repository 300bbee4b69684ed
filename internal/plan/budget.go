package plan

import (
	"fmt"
	"math"

	"github.com/entities/entities/internal/fault"
)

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

// Reset starts the budget afresh, with so many bytes.
func (b *Budget) Reset(bytes int64) { *b = Budget{total: bytes, left: bytes} }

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
	return fmt.Errorf("the data would take over %d bytes of memory, and so is %w", b.total, fault.ErrTooLarge)
}

// Spend is Check, and takes that memory.
func (b *Budget) Spend(n, size int64) error {
	err := b.Check(n, size)
	if err == nil && b != nil {
		b.left -= n * size
	}
	return err
}
