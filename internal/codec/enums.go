package codec

import (
	"maps"
	"slices"

	"github.com/entities/entities/internal/plan"
)

// Enums has the values that an Encoder has met, of each plan.Enum.
type Enums map[*plan.Type]*numberSet

// A numberSet has the bits of integers. Those of most enums are small, and need no lookup.
type numberSet struct {
	small [256]bool
	large map[uint64]bool
}

func (e Enums) add(v plan.Value) {
	set := e[v.Type]
	if set == nil {
		set = &numberSet{large: map[uint64]bool{}}
		e[v.Type] = set
	}
	if n := v.Uint(); n < uint64(len(set.small)) {
		set.small[n] = true
	} else {
		set.large[n] = true
	}
}

// Of returns the bits of the values of a type that were met, in no order.
func (e Enums) Of(t *plan.Type) []uint64 {
	set := e[t]
	if set == nil {
		return nil
	}
	numbers := slices.Collect(maps.Keys(set.large))
	for n, met := range set.small {
		if met {
			numbers = append(numbers, uint64(n))
		}
	}
	return numbers
}
