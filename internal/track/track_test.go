package track_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/internal/track"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

var someIDs = rapid.SliceOfDistinct(rapid.Map(rapid.Uint32Range(0, 40), func(slot uint32) ids.ID { return ids.New(slot, 1) }), rapid.ID)

func TestGroupsHoldWhatWasNotedInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var groups track.Groups[int]
		keyOf := map[ids.ID]int{} // 0 is none
		for _, moved := range rapid.SliceOf(someIDs).Draw(t, "rounds") {
			for _, id := range moved {
				if keyOf[id] != 0 {
					groups.Note(id, track.Leaves, keyOf[id])
				}
				if keyOf[id] = rapid.IntRange(0, 3).Draw(t, "key"); keyOf[id] != 0 {
					groups.Note(id, track.Joins, keyOf[id])
				}
			}
			groups.Apply()
			want, got := map[int][]ids.ID{}, map[int][]ids.ID{}
			for _, id := range slices.SortedFunc(maps.Keys(keyOf), ids.ID.Compare) {
				want[keyOf[id]] = append(want[keyOf[id]], id)
			}
			delete(want, 0)
			for i := range groups.Len() {
				key, members := groups.At(i)
				got[key] = members
			}
			require.Equal(t, want, got)
		}
	})
}

func TestAShadowKeepsEachEntitysValueThroughAnyChangeOfItsList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := store.NewWorld()
		kit.SpawnMany(w, 41, struct{ store.Entity }{})
		var shadow track.Shadow[ids.ID]
		var before []ids.ID
		for _, list := range rapid.SliceOf(someIDs).Draw(t, "lists") {
			shadow.Begin()
			shadow.Add(list)
			differs := shadow.Compare((*world.World)(w))
			require.Equal(t, !slices.Equal(before, list), differs)
			if differs {
				shadow.Commit()
			}
			for i, id := range list {
				require.Equal(t, !slices.Contains(before, id), shadow.Blank(i))
				if shadow.Blank(i) {
					shadow.Set(i, id)
				}
				require.Equal(t, id, shadow.Values[i])
			}
			before = list
		}
	})
}
