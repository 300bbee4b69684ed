// Package migrate holds the migrations of a load, and finds the chain of migrations that leads from a stored type to a
// type of the running program. It refuses a set of migrations in which one stored value could fit two chains, so that a
// load never has to guess.
package migrate

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
)

// A Migration turns values of one type into another.
type Migration struct {
	Old, New *plan.Type
	Call     func(old plan.Value) plan.Value
}

// Run migrates a value. The result is a deep copy, so it shares no memory with what Call returned, and its column
// fields point at values of their own.
func (m *Migration) Run(old plan.Value) plan.Value {
	return fault.Must(m.Call(old).Clone()).Standalone()
}

func refuseCycle(m *Migration) {
	fault.Raise("the migrations go round in a cycle, from %v to %v and back; drop one", m.Old.Go, m.New.Go)
}

// IsVersionStep reports whether m leads from a struct to a struct of a higher version. Such a migration is chosen by
// the version that the file lists. Any other migration is chosen by the form of the stored value.
func (m *Migration) IsVersionStep() bool {
	return m.Old.IsStruct() && m.New.IsStruct() && m.Old.Version() < m.New.Version()
}

// RefuseVersion raises the fault for a type that was saved at the version stored, and whose migrations end at the
// version reached, which is not today's version.
func RefuseVersion(name string, stored, reached int, today *plan.Type) {
	if stored > today.Version() {
		fault.RaiseAs(fault.ErrNewer, "%s was saved at version %d by a newer game, and this one has version %d",
			fault.Quote(name), stored, today.Version())
	}
	fault.Raise("%s was saved at version %d, and this game has version %d; "+
		"pass a snapshot.Migrate from version %d to %v", fault.Quote(name), stored, today.Version(), reached, today.Go)
}
