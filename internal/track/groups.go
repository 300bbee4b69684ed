package track

import (
	"maps"
	"slices"

	"github.com/entities/entities/internal/ids"
)

// Groups maps each key to a sorted list of IDs. A move is an ID leaving or joining a group. Moves are recorded by Note
// and then made together by Apply, so that a large group is rewritten once, however many IDs leave and join it.
//
// Its memory is proportional to the number of members. The zero Groups is empty.
type Groups[K comparable] struct {
	byKey   map[K]*group[K] // has no empty group
	peak    int             // the greatest length of byKey since that map was made
	members int

	moves   []move[K]
	touched []*group[K]
	spare   []*group[K] // emptied groups, kept so that entities that move between grid cells cause no allocation
	sorted  []*group[K] // the groups in the order of their first IDs; empty until At needs it

	moved, sorting []ids.ID // working memory
}

type group[K comparable] struct {
	key K
	ids []ids.ID
	// count is indexed by Way, and is zero outside Apply. At first it has the number of IDs that leave and that join.
	// After sortMovesByGroup it has the positions in Groups.moved at which those two lists end.
	count [2]int32
}

type move[K comparable] struct {
	key   K
	id    ids.ID
	way   Way
	group *group[K]
}

// A Way says whether an entity leaves a group or joins it.
type Way uint8

// The ways.
const (
	Leaves Way = iota
	Joins
)

// Get returns the group with a key, with no spare capacity.
func (g *Groups[K]) Get(key K) []ids.ID {
	if found := g.byKey[key]; found != nil {
		return slices.Clip(found.ids)
	}
	return nil
}

// Len returns the number of groups.
func (g *Groups[K]) Len() int { return len(g.byKey) }

// At returns the key and the members of the i'th group. Groups are ordered by their first IDs.
func (g *Groups[K]) At(i int) (K, []ids.ID) {
	if len(g.sorted) == 0 {
		for _, each := range g.byKey {
			g.sorted = append(g.sorted, each)
		}
		slices.SortFunc(g.sorted, func(a, b *group[K]) int { return a.ids[0].Compare(b.ids[0]) })
	}
	return g.sorted[i].key, slices.Clip(g.sorted[i].ids)
}

// Note records a move for Apply. It ignores a key that is not equal to itself, such as NaN, so that key has no group. A
// key that cannot be compared, such as an interface that holds a slice, panics here rather than in Apply.
func (g *Groups[K]) Note(id ids.ID, way Way, key K) {
	if key == key { //nolint:gocritic,staticcheck // false for NaN
		g.moves = append(g.moves, move[K]{key: key, id: id, way: way})
	}
}

// NoteAllLeave discards the moves noted so far, and notes that every member leaves its group.
func (g *Groups[K]) NoteAllLeave() {
	clear(g.moves)
	g.moves = g.moves[:0]
	for key, each := range g.byKey {
		for _, id := range each.ids {
			g.Note(id, Leaves, key)
		}
	}
}

// Apply makes the moves that were noted. In each group, IDs leave before any join.
func (g *Groups[K]) Apply() {
	if len(g.moves) == 0 {
		return
	}
	g.sortMovesByGroup()
	start := int32(0)
	for _, each := range g.touched {
		leaving, joining := g.moved[start:each.count[Leaves]], g.moved[each.count[Leaves]:each.count[Joins]]
		g.sorting = ids.Sort(joining, ids.Sort(leaving, g.sorting))
		each.ids = merge(remove(each.ids, leaving), joining)
		if cap(each.ids) > 4*len(each.ids)+8 {
			each.ids = append([]ids.ID(nil), each.ids...)
		}
		start, each.count, g.members = each.count[Joins], [2]int32{}, g.members+len(joining)-len(leaving)
		if len(each.ids) == 0 {
			delete(g.byKey, each.key)
			each.key, g.spare = *new(K), append(g.spare, each)
		}
	}
	g.giveBack()
}

// sortMovesByGroup fills moved with the IDs of the moves, by a counting sort. The IDs of each group lie together, with
// those that leave before those that join.
func (g *Groups[K]) sortMovesByGroup() {
	for i := range g.moves {
		m := &g.moves[i]
		m.group = g.ensure(m.key)
		if m.group.count == [2]int32{} {
			g.touched = append(g.touched, m.group)
		}
		m.group.count[m.way]++
	}
	total := int32(0)
	for _, each := range g.touched {
		each.count, total = [2]int32{total, total + each.count[Leaves]}, total+each.count[Leaves]+each.count[Joins]
	}
	g.moved = slices.Grow(g.moved[:0], len(g.moves))[:len(g.moves)]
	for _, m := range g.moves {
		g.moved[m.group.count[m.way]] = m.id
		m.group.count[m.way]++
	}
}

func (g *Groups[K]) ensure(key K) *group[K] {
	found := g.byKey[key]
	if found != nil {
		return found
	}
	if last := len(g.spare) - 1; last >= 0 {
		found, g.spare[last], g.spare = g.spare[last], nil, g.spare[:last]
	} else {
		found = new(group[K])
	}
	if g.byKey == nil {
		g.byKey = map[K]*group[K]{}
	}
	found.key, g.byKey[key] = key, found
	g.peak = max(g.peak, len(g.byKey))
	return found
}

// giveBack empties the working memory, and frees any buffer that is far larger than the members need.
func (g *Groups[K]) giveBack() {
	clear(g.moves)
	clear(g.touched)
	clear(g.sorted)
	g.moves = Fitted(g.moves[:0], g.members)
	g.touched = Fitted(g.touched[:0], g.members)
	g.sorted = Fitted(g.sorted[:0], len(g.byKey))
	g.moved, g.sorting = Fitted(g.moved[:0], g.members), Fitted(g.sorting[:0], g.members)
	if tooLarge(len(g.spare), len(g.byKey)) {
		g.spare = nil
	}
	if tooLarge(g.peak, len(g.byKey)) { // rebuild, since a map never shrinks, and maps.Clone keeps its size
		g.byKey, g.peak = maps.Collect(maps.All(g.byKey)), len(g.byKey)
	}
}

// remove deletes the IDs in leaving from list, which must have them all. Both slices are sorted.
func remove(list, leaving []ids.ID) []ids.ID {
	kept, rest := list[:0], list
	for _, id := range leaving {
		at := 0
		if rest[0] != id {
			at, _ = slices.BinarySearchFunc(rest, id, ids.ID.Compare)
		}
		kept, rest = append(kept, rest[:at]...), rest[at+1:]
	}
	return append(kept, rest...)
}

// merge inserts the IDs in joining into list, working backwards from the end. Both slices are sorted.
func merge(list, joining []ids.ID) []ids.ID {
	end := len(list) // the IDs in list[:end] have not moved yet
	list = append(list, joining...)
	for i, id := range slices.Backward(joining) {
		at := end
		if end > 0 && id.Compare(list[end-1]) < 0 {
			at, _ = slices.BinarySearchFunc(list[:end], id, ids.ID.Compare)
		}
		copy(list[at+i+1:], list[at:end])
		list[at+i], end = id, at
	}
	return list
}
