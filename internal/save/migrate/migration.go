// Package migrate keeps the migrations of a load, and finds the chain of them that leads from a stored type to one of
// today. It refuses a set in which a stored value could suit two chains, so that no load has to guess.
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

// Run returns what the migration makes of a value. That shares nothing, and has its columns.
func (m *Migration) Run(old plan.Value) plan.Value {
	return fault.Must(m.Call(old).Clone()).Standalone()
}

func refuseCycle(m *Migration) {
	fault.Raise("the migrations go round in a cycle, from %v to %v and back; drop one", m.Old.Go, m.New.Go)
}

// IsVersionStep reports whether a migration is chosen by the version of a stored struct, and not by its form.
func (m *Migration) IsVersionStep() bool {
	return m.Old.IsStruct() && m.New.IsStruct() && m.Old.Version() < m.New.Version()
}

// RefuseVersion raises the fault for a type whose migrations have reached a version that is not today's.
func RefuseVersion(name string, stored, reached int, today *plan.Type) {
	if stored > today.Version() {
		fault.RaiseAs(fault.ErrNewer, "%s was saved at version %d by a newer game, and this one has version %d",
			fault.Quote(name), stored, today.Version())
	}
	fault.Raise("%s was saved at version %d, and this game has version %d; "+
		"pass a snapshot.Migrate from version %d to %v", fault.Quote(name), stored, today.Version(), reached, today.Go)
}
