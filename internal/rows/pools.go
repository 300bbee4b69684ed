package rows

import (
	"cmp"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
)

// Pools maps each sidecar type to the Set that holds its values.
type Pools map[*plan.Type]*View

// Link points each sidecar field of entity at the value that id has in the pools, or sets the field to nil if id has
// none. It is for a copy of an entity, outside the world.
func (p Pools) Link(entity plan.Value, id ids.ID) {
	for i := range entity.Type.Sidecars {
		f := &entity.Type.Sidecars[i]
		pool := cmp.Or(p[f.Type], Empty)
		entity.Declared(f).Point(f.Type.At(pool.Find(id)))
	}
}
