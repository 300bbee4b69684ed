package names

import (
	"cmp"
	"maps"
	"slices"

	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// VersionedEntities returns those of some types that are entities above version 1.
func VersionedEntities(types []*plan.Type) (versioned []*plan.Type) {
	for _, t := range types {
		if t.Bases > 0 && t.Version() > 1 {
			versioned = append(versioned, t)
		}
	}
	return versioned
}

// VersionedStructs returns those above version 1 that values of some types can hold, by name. A file tells them by
// their names alone, so it raises a fault if another type there has one of those.
func VersionedStructs(types []*plan.Type) []*plan.Type {
	byName := map[string]*plan.Type{}
	for _, t := range types {
		for _, inner := range t.Versioned() {
			byName[inner.SavedName()] = inner
		}
	}
	if len(byName) == 0 {
		return nil
	}
	for _, t := range types {
		for _, inner := range t.Reachable(plan.Saved) {
			if other := byName[inner.SavedName()]; other != nil && other.Go != inner.Go && inner.IsStruct() {
				refuseVersionedNamesakes(other, inner)
			}
		}
	}
	byNames := func(a, b *plan.Type) int { return cmp.Compare(a.SavedName(), b.SavedName()) }
	return slices.SortedFunc(maps.Values(byName), byNames)
}

// refuseVersionedNamesakes panics, since the mistake is in the program and not in any data.
func refuseVersionedNamesakes(a, b *plan.Type) {
	world.Panicf("snapshot: %v and %v are both saved as %s, which has a version, so a file could not tell them apart; "+
		"give one a field _ struct{} `entity:\"name=…\"`", a.Go, b.Go, a.SavedName())
}
