package option

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
)

// A Reading is one reader's account under a Set: how much memory it has taken, and what it has left out.
type Reading struct {
	*Set
	Budget *plan.Budget
	// Skipped has the paths of what was left out, once each.
	Skipped    []string
	wasSkipped map[string]bool
}

// NewReading begins a reading. A Set serves one at a time, since its Defaults are paid for from that one's Budget.
func NewReading(set *Set) *Reading {
	r := &Reading{Set: set, Budget: plan.NewBudget(set.MaxBytes), wasSkipped: map[string]bool{}}
	if set.Defaults != nil {
		set.Defaults.Budget = r.Budget
	}
	return r
}

// Skip notes something that the program does not know, or without SkipUnknown raises a fault with the given reason.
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

// NameBytes is about what it takes to keep a name from a file.
const NameBytes = 64

// Spend takes memory from the Budget, or raises a fault.
func (r *Reading) Spend(bytes int64) { fault.Check(r.Budget.Spend(1, bytes)) }
