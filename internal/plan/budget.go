package plan

import (
	"fmt"
	"math"

	"github.com/entities/entities/internal/fault"
)

const (
	// memoryPerByte is how many bytes of memory are allowed for each byte of the input limit. A number that takes one
	// byte in a file can take eight in memory.
	memoryPerByte = 8
	// spareMemory lets a small limit still admit a few large values.
	spareMemory = 64 << 10
)

// A Budget limits the memory that reading one file or packet may take. A nil *Budget has no limit, and only Affords,
// Check and Spend may be called on it.
type Budget struct{ total, left int64 }

// NewBudget returns the budget for an input of at most maxBytes bytes.
func NewBudget(maxBytes int64) *Budget {
	total := memoryPerByte*min(maxBytes, math.MaxInt64/(4*memoryPerByte)) + spareMemory
	return &Budget{total: total, left: total}
}

// Reset starts the budget afresh, with a total of the given bytes.
func (b *Budget) Reset(bytes int64) { *b = Budget{total: bytes, left: bytes} }

// Spent returns the bytes that have been spent, less those that have been credited.
func (b *Budget) Spent() int64 { return b.total - b.left }

// Credit adds bytes to what is left. It is for memory that should not count against the input, such as the base that a
// diff is applied to.
func (b *Budget) Credit(bytes int64) { b.left += bytes }

// Affords reports whether there is memory left for n items of size bytes each.
func (b *Budget) Affords(n, size int64) bool { return b == nil || size == 0 || n <= b.left/size }

// Check returns an error that wraps fault.ErrTooLarge, unless there is memory left for n items of size bytes each.
func (b *Budget) Check(n, size int64) error {
	if b.Affords(n, size) {
		return nil
	}
	return fmt.Errorf("the data would take over %d bytes of memory, and so is %w", b.total, fault.ErrTooLarge)
}

// Spend is like Check, but if the memory is there it also deducts it from the budget.
func (b *Budget) Spend(n, size int64) error {
	err := b.Check(n, size)
	if err == nil && b != nil {
		b.left -= n * size
	}
	return err
}
