package asset

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
)

// An Instance implements snapshot.Instance. See that type for what the methods do. A nil Instance has no entities.
type Instance struct {
	world   *world.World
	edition *edition
	// members[p].To is the game's entity for the member at place p. That ID may be dead, or zero if the member was
	// never spawned. The slice has this type because it is the list that Merge returned, which saves a copy in each
	// spawn.
	members []ids.Pair
	era     world.Era // the era in which the IDs in members were valid
}

// at returns the game's entity for a place. It returns the zero ID if there is none, or if a load or a rollback may
// have given the ID to a different entity.
func (i *Instance) at(p place) ids.ID {
	if p == none || !i.era.StillNames(i.members[p].To) {
		return ids.ID{}
	}
	return i.members[p].To
}

// Root returns the game's entity for the edition's root, or the zero ID unless there is exactly one root.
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

// isDead reports whether all the instance's entities are dead. It is false for an instance of an empty file, since the
// designer may still add entities to the file.
func (i *Instance) isDead() bool { return len(i.members) > 0 && !i.hasLiving() }
