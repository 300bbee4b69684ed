package save

import (
	"slices"

	"github.com/entities/entities/internal/ids"
)

// KeptDisabled returns the entities to list as disabled when some entities are left out of a file or a load. A disabled
// entity that is left out is replaced by its children, and so on downwards, so that its descendants stay switched off.
// The result is sorted by slot if disabled is.
func KeptDisabled(disabled []ids.ID, families []ids.Family, children []ids.ID, isLeftOut func(ids.ID) bool) []ids.ID {
	if !slices.ContainsFunc(disabled, isLeftOut) {
		return disabled
	}
	below := map[ids.ID][]ids.ID{}
	for _, f := range families {
		below[f.Parent] = children[:f.Len]
		children = children[f.Len:]
	}
	all := slices.Clone(disabled)
	for i := 0; i < len(all); i++ { //nolint:intrange // the list grows
		if id := all[i]; isLeftOut(id) {
			all = append(all, below[id]...)
			delete(below, id)
		}
	}
	all = slices.DeleteFunc(all, isLeftOut)
	slices.SortFunc(all, ids.ID.Compare)
	return slices.Compact(all)
}
