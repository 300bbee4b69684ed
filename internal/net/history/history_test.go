package history

import (
	"maps"
	"slices"
	"sort"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entities/entities/internal/ids"
)

// A note is what the plain model keeps of one tick of one entity.
type note struct {
	value  float64
	span   uint32
	exists bool
}

// plainAt is what trails.around must give, from a list of all that was ever recorded.
func plainAt(notes map[uint64]note, moment float64) (value float64, ok bool) {
	ticks := slices.Sorted(maps.Keys(notes))
	later := sort.Search(len(ticks), func(i int) bool { return float64(ticks[i]) > moment })
	if later == 0 || !notes[ticks[later-1]].exists {
		return 0, false
	}
	value = notes[ticks[later-1]].value
	if later < len(ticks) && notes[ticks[later]].exists {
		next := notes[ticks[later]]
		value += (next.value - value) * max(0, 1-(float64(ticks[later])-moment)/float64(next.span))
	}
	return value, true
}

func TestTrailsAnswerAsAListOfEverythingWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		reach := rapid.Uint64Range(1, 20).Draw(t, "reach")
		h, tick := newTrails[float64](reach), uint64(0)
		model := map[ids.ID]map[uint64]note{}
		living := []ids.ID{ids.New(0, 1), ids.New(1, 1), ids.New(5, 1)}
		for range rapid.IntRange(1, 80).Draw(t, "ticks") {
			gap := rapid.Uint64Range(1, 3).Draw(t, "gap")
			tick += gap
			h.advance(tick)
			for i, id := range living {
				if model[id] == nil {
					model[id] = map[uint64]note{}
				}
				switch rapid.SampledFrom([]string{"rest", "move", "move", "move", "pause", "end"}).Draw(t, "step") {
				case "move":
					n := note{float64(rapid.IntRange(0, 99).Draw(t, "value")), rapid.Uint32Range(1, uint32(gap)).Draw(t, "span"), true}
					h.set(id, tick, n.span, &n.value)
					model[id][tick] = n
				case "pause":
					h.pause(id, tick)
					model[id][tick] = note{}
				case "end":
					h.end(id, tick)
					model[id][tick] = note{}
					living[i] = ids.New(id.Index(), id.Generation()+1)
				}
			}
			moment := float64(tick) - float64(rapid.Uint64Range(0, 4*reach+4).Draw(t, "quarters back"))/4
			for id, notes := range model {
				want, wantOK := plainAt(notes, moment)
				var at, next float64
				share, ok := h.around(id, moment, &at, &next)
				require.Equal(t, wantOK && moment >= float64(tick)-float64(reach), ok, "%v at %v", id, moment)
				if ok {
					require.InDelta(t, want, at+(next-at)*max(0, share), 1e-9)
				}
			}
			require.LessOrEqual(t, len(h.past), len(living)*int(reach+3))
			require.LessOrEqual(t, h.next-h.first, uint64(len(living))*(reach+3))
		}
	})
}
