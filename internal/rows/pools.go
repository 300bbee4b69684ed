package rows

import (
	"cmp"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
)

// Pools finds the sets of sidecars by the type of their values.
type Pools map[*plan.Type]*View

// Link points the sidecar fields of a copy of an entity at its values in the pools.
func (p Pools) Link(entity plan.Value, id ids.ID) {
	for i := range entity.Type.Sidecars {
		f := &entity.Type.Sidecars[i]
		pool := cmp.Or(p[f.Type], Empty)
		entity.Declared(f).Point(f.Type.At(pool.Find(id)))
	}
}
