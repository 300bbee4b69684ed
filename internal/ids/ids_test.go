package ids_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entities/entities/internal/ids"
)

func TestAnIDsTextGivesItBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id := ids.New(rapid.Uint32().Draw(t, "index"), rapid.Uint32().Draw(t, "generation"))
		parsed, err := ids.Parse(id.String())
		require.NoError(t, err)
		require.Equal(t, id, parsed)
	})
	for _, text := range []string{"12", "v3", "12v", "-1v1", "4294967296v1", "1v1 "} {
		_, err := ids.Parse(text)
		assert.Error(t, err, text)
	}
}

func TestSortAndPositionsAgreeWithPackageSlices(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var list []ids.ID
		for _, slot := range rapid.SliceOfNDistinct(rapid.Uint32Range(0, 100_000), 0, 600, rapid.ID).Draw(t, "slots") {
			list = append(list, ids.New(slot, 1))
		}
		var positions ids.Positions
		positions.Index(list)
		for i, id := range list {
			require.Equal(t, i, positions.Of(id))
			require.Equal(t, -1, positions.Of(ids.New(id.Index(), 2)))
		}
		want := slices.SortedFunc(slices.Values(list), ids.ID.Compare)
		ids.Sort(list, nil)
		require.Equal(t, want, list)
	})
}

func TestASlotAtItsLastGenerationRetires(t *testing.T) {
	var unused ids.Unused
	unused.Release(ids.New(4, ids.LastGeneration))
	unused.Release(ids.New(5, 7))
	assert.Equal(t, []uint32{4}, unused.Retired)
	assert.Equal(t, ids.New(5, 8), unused.Reuse())
	assert.Empty(t, unused.Free)
}

func TestATreeKeepsChildrenAsListsWould(t *testing.T) {
	member := rapid.Map(rapid.Uint32Range(0, 7), func(slot uint32) ids.ID { return ids.New(slot, 1) })
	rapid.Check(t, func(t *rapid.T) {
		var tree ids.Tree
		children := map[ids.ID][]ids.ID{}
		t.Repeat(map[string]func(*rapid.T){"move": func(t *rapid.T) {
			child, parent := member.Draw(t, "child"), member.Draw(t, "parent")
			old := tree.Parent(child)
			children[old] = slices.DeleteFunc(children[old], func(id ids.ID) bool { return id == child })
			tree.Unlink(child)
			if tree.Contains(child, parent) {
				return
			}
			at := rapid.IntRange(0, len(children[parent])).Draw(t, "place")
			if at < len(children[parent]) {
				tree.LinkBefore(child, children[parent][at])
			} else {
				tree.Link(child, parent)
			}
			children[parent] = slices.Insert(children[parent], at, child)
		}, "": func(t *rapid.T) {
			for parent, want := range children {
				require.True(t, slices.Equal(want, tree.AppendChildren(nil, parent, math.MaxInt)), "the children of %v", parent)
			}
		}})
	})
}

func TestSplicePutsChildrenInTheirParentsPlace(t *testing.T) {
	id := func(slot uint32) ids.ID { return ids.New(slot, 1) }
	families, children := ids.Splice(
		[]ids.Family{{Parent: id(1), Len: 3}, {Parent: id(3), Len: 2}}, []ids.ID{id(2), id(3), id(4), id(5), id(6)},
		func(member ids.ID) bool { return member == id(3) })
	assert.Equal(t, []ids.Family{{Parent: id(1), Len: 4}}, families)
	assert.Equal(t, []ids.ID{id(2), id(5), id(6), id(4)}, children)
}
