package names

import (
	"cmp"
	"maps"
	"slices"

	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// VersionedEntities returns the entity types among types whose version is above 1.
func VersionedEntities(types []*plan.Type) (versioned []*plan.Type) {
	for _, t := range types {
		if t.Bases > 0 && t.Version() > 1 {
			versioned = append(versioned, t)
		}
	}
	return versioned
}

// VersionedStructs returns the structs above version 1 that values of the given types can contain, sorted by name. A
// file identifies such a struct by its name alone, so VersionedStructs panics if the values can also contain a
// different struct with the same name.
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
