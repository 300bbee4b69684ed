package asset

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
)

// An Instance is snapshot.Instance, which says what its methods do. A nil one has no entities.
type Instance struct {
	world   *world.World
	edition *edition
	// members has in To the game's entity for each member of the edition. That may be dead, or zero if it was never
	// spawned. It is the list that Merge returned, so that a spawn need not copy it.
	members []ids.Pair
	era     world.Era // in which those IDs were good
}

// at returns the entity for a place, or the zero ID if there is none or a newcomer has its ID.
func (i *Instance) at(p place) ids.ID {
	if p == none || !i.era.StillNames(i.members[p].To) {
		return ids.ID{}
	}
	return i.members[p].To
}

// Root returns the entity for the only root.
func (i *Instance) Root() ids.ID {
	if i == nil || len(i.edition.roots) != 1 {
		return ids.ID{}
	}
	return i.at(i.edition.roots[0])
}

// ID returns the entity with a label.
func (i *Instance) ID(label string) ids.ID {
	if i != nil {
		if p, isKnown := i.edition.labels[label]; isKnown {
			return i.at(p)
		}
	}
	return ids.ID{}
}

// All yields the living entities.
func (i *Instance) All(yield func(ids.ID) bool) {
	if i == nil {
		return
	}
	era := i.era
	for _, m := range i.members {
		if era.Finds(m.To) && !yield(m.To) {
			return
		}
	}
}

func (i *Instance) hasLiving() bool {
	return slices.ContainsFunc(i.members, func(m ids.Pair) bool { return i.era.Finds(m.To) })
}

// isDead is false for an instance of an empty file, which the designer may yet fill.
func (i *Instance) isDead() bool { return len(i.members) > 0 && !i.hasLiving() }
