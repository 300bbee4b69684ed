package save

import (
	"slices"

	"github.com/entities/entities/internal/ids"
)

// KeptDisabled returns, by slot, the entities that are disabled once some are left out. What was off stays so: one that
// is left out passes being disabled on to its children.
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
