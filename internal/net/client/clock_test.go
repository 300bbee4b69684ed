package client

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestTheClockNeverGoesBackAndStaysWithinHalfItsReachOfTheLatestTick(t *testing.T) {
	frames := rapid.OneOf(rapid.Float64Range(0, 3), rapid.SampledFrom([]float64{1, -1, 200, math.NaN(), math.Inf(1)}))
	rapid.Check(t, func(t *rapid.T) {
		var k clock
		var latest uint64
		reach := rapid.Uint64Range(1, 64).Draw(t, "reach")
		for range rapid.IntRange(1, 400).Draw(t, "frames") {
			latest += rapid.SampledFrom([]uint64{0, 0, 1, 1, 1, 2, 60}).Draw(t, "ticks that came")
			before := k.shown()
			k.advance(frames.Draw(t, "frame"), latest, reach)
			require.GreaterOrEqual(t, k.shown(), max(before, float64(latest)-float64(reach)/2))
			require.LessOrEqual(t, k.shown(), float64(latest))
		}
	})
}

func TestTheClockTrailsASteadyLineByAboutItsJitter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		jitter, framesPerTick := rapid.IntRange(0, 6).Draw(t, "jitter"), rapid.IntRange(1, 4).Draw(t, "frames in a tick")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 1))
		arrivals := map[int]uint64{} // by frame: the newest tick that comes
		for tick := range 1000 {
			arrivals[tick*framesPerTick+random.IntN(jitter*framesPerTick+1)] = uint64(tick + 1)
		}
		var k clock
		var latest uint64
		stalls := 0
		for frame := range 1000 * framesPerTick {
			latest = max(latest, arrivals[frame])
			k.advance(1/float64(framesPerTick), latest, 0)
			if frame < 300*framesPerTick {
				continue
			}
			require.Less(t, float64(latest)-k.shown(), float64(jitter)+2.5)
			if k.shown() == float64(latest) {
				stalls++
			}
		}
		require.Less(t, stalls, 700*framesPerTick/20, "the next tick has nearly always come")
	})
}
