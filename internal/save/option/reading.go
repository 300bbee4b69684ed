package option

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
)

// A Reading is the state of one read under a Set of options: how much memory the read has used, and what it has
// skipped.
type Reading struct {
	*Set
	Budget *plan.Budget
	// Skipped has the paths of what was left out, once each.
	Skipped    []string
	wasSkipped map[string]bool
}

// NewReading begins a reading. A Set can serve only one reading at a time, because copies of its Defaults are charged
// to that reading's Budget.
func NewReading(set *Set) *Reading {
	r := &Reading{Set: set, Budget: plan.NewBudget(set.MaxBytes), wasSkipped: map[string]bool{}}
	if set.Defaults != nil {
		set.Defaults.Budget = r.Budget
	}
	return r
}

// Skip records the path of something in the file that the program does not know. If SkipUnknown is not set, it instead
// raises a fault with the given reason.
func (r *Reading) Skip(path string, reason func() string) {
	if !r.SkipUnknown {
		fault.Raise("%s, or pass snapshot.SkipUnknown", reason())
	}
	r.NoteSkipped(path)
}

// WithoutSkipping returns a reading with the same Budget that refuses whatever is unknown.
func (r *Reading) WithoutSkipping() *Reading {
	set := *r.Set
	set.SkipUnknown = false
	return &Reading{Set: &set, Budget: r.Budget}
}

// NoteSkipped adds a path to Skipped, unless it is there.
func (r *Reading) NoteSkipped(path string) {
	if !r.wasSkipped[path] {
		r.wasSkipped[path] = true
		r.Skipped = append(r.Skipped, path)
	}
}

// NameBytes is the approximate memory that it takes to keep one name from a file.
const NameBytes = 64

// Spend takes memory from the Budget, or raises a fault.
func (r *Reading) Spend(bytes int64) { fault.Check(r.Budget.Spend(1, bytes)) }
