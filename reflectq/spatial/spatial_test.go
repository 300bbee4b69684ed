package spatial_test

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/reflectq/spatial"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

func TestMain(m *testing.M) {
	// A fixed seed keeps CI reproducible; -rapid.seed=0 picks a random one.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

type thing struct {
	store.Entity
	Box spatial.Box
}

func slot(id store.ID) uint32 { return ids.ID(id).Index() }

func itself(b *spatial.Box) spatial.Box { return *b }

func populate(boxes []spatial.Box) (*store.World, *spatial.Index) {
	w := store.NewWorld()
	store.Of[thing](w).SpawnN(len(boxes), func(i int, t *thing) { t.Box = boxes[i] })
	w.Flush()
	return w, spatial.New(w, itself)
}

var inf = math.Inf(1)

// A town is a part of a scene. Its coordinates are whole steps, so that edges touch and distances tie.
type town struct {
	x, y, step            float64
	width, height, sizeOf int
}

func drawTown(t *rapid.T) town {
	place := rapid.SampledFrom([]float64{0, 0, 0, -30, 1e6, -1e12, 1e17, 1e140})
	spread := rapid.SampledFrom([]int{1, 3, 40, 40, 1000})
	return town{
		x: place.Draw(t, "x"), y: place.Draw(t, "y"),
		step:  rapid.SampledFrom([]float64{1, 1, 0.1, 1e-7, 1e-120, 1e5}).Draw(t, "step"),
		width: spread.Draw(t, "width"), height: spread.Draw(t, "height"),
		sizeOf: rapid.SampledFrom([]int{1, 1, 3, 10, 500}).Draw(t, "size"),
	}
}

func (c town) box(random *rand.Rand) spatial.Box {
	steps := func(n int) float64 { return float64(random.IntN(n)) * c.step }
	x, y := c.x+steps(c.width), c.y+steps(c.height)
	return spatial.Box{MinX: x, MinY: y, MaxX: x + steps(c.sizeOf), MaxY: y + steps(c.sizeOf)}
}

func spoil(b spatial.Box, random *rand.Rand) spatial.Box {
	edges := []*float64{&b.MinX, &b.MinY, &b.MaxX, &b.MaxY}
	for range 1 + random.IntN(3) {
		*edges[random.IntN(4)] = []float64{inf, -inf, math.NaN(), 1e9, -1e9, 1e152, -1e152}[random.IntN(7)]
	}
	return b
}

// A scene answers by looking at every item.
type scene []spatial.Item

func touch(a, b spatial.Box) bool {
	return max(a.MinX, b.MinX) <= min(a.MaxX, b.MaxX) && max(a.MinY, b.MinY) <= min(a.MaxY, b.MaxY)
}

func squaredDistance(b spatial.Box, x, y float64) float64 {
	dx, dy := max(b.MinX-x, x-b.MaxX, 0), max(b.MinY-y, y-b.MaxY, 0)
	return float64(dx*dx) + float64(dy*dy)
}

func (s scene) where(keep func(spatial.Item) bool) (found []store.ID) {
	for _, item := range s {
		if keep(item) {
			found = append(found, item.ID)
		}
	}
	return found
}

func (s scene) nearest(x, y, reach float64, accept func(*spatial.Item) bool) (best *spatial.Item) {
	for _, item := range s {
		d := squaredDistance(item.Box, x, y)
		if d <= reach*reach && accept(&item) && (best == nil || d < squaredDistance(best.Box, x, y)) {
			best = &item
		}
	}
	return best
}

type hit struct {
	id    store.ID
	along float64
}

func (s scene) along(x0, y0, x1, y1 float64) (hits []hit) {
	for _, item := range s {
		b, from, to := item.Box, 0.0, 1.0
		for _, axis := range [][4]float64{{x0, x1 - x0, b.MinX, b.MaxX}, {y0, y1 - y0, b.MinY, b.MaxY}} {
			if start, change := axis[0], axis[1]; change != 0 {
				low, high := (axis[2]-start)/change, (axis[3]-start)/change
				from, to = max(from, min(low, high)), min(to, max(low, high))
			}
		}
		if from <= to && touch(b, spatial.Box{MinX: min(x0, x1), MinY: min(y0, y1), MaxX: max(x0, x1), MaxY: max(y0, y1)}) {
			hits = append(hits, hit{item.ID, from})
		}
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(a.along, b.along) })
	return hits
}

func (s scene) pairs() (pairs [][2]store.ID) {
	for i, a := range s {
		for _, b := range s[i+1:] {
			if touch(a.Box, b.Box) {
				pairs = append(pairs, [2]store.ID{a.ID, b.ID})
			}
		}
	}
	return pairs
}

func idsOf(items func(func(*spatial.Item) bool)) (list []store.ID) {
	for item := range items {
		list = append(list, item.ID)
	}
	return list
}

func sorted(list []store.ID) []store.ID {
	slices.SortFunc(list, store.ID.Compare)
	return list
}

func pairsOf(index *spatial.Index) (pairs [][2]store.ID) {
	for a, b := range index.Pairs() {
		pairs = append(pairs, [2]store.ID{a.ID, b.ID})
	}
	return pairs
}

func TestSearchesAgreeWithAPlainScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		towns := rapid.SliceOfN(rapid.Custom(drawTown), 1, 4).Draw(t, "towns")
		boxes := make([]spatial.Box, rapid.SampledFrom([]int{0, 1, 7, 120, 400, 400}).Draw(t, "boxes"))
		someBox := func() spatial.Box { return towns[random.IntN(len(towns))].box(random) }
		for i := range boxes {
			boxes[i] = someBox()
		}
		for range min(len(boxes), rapid.SampledFrom([]int{0, 0, 3, 200}).Draw(t, "spoilt")) {
			boxes[random.IntN(len(boxes))] = spoil(someBox(), random)
		}
		w, index := populate(boxes)
		var all scene
		for e := range store.EachEntity[thing](w) {
			if touch(e.Box, e.Box) {
				all = append(all, spatial.Item{ID: e.ID, Box: e.Box})
			}
		}
		require.Equal(t, len(all), index.Len())

		pairs := pairsOf(index)
		slices.SortFunc(pairs, func(a, b [2]store.ID) int { return cmp.Or(a[0].Compare(b[0]), a[1].Compare(b[1])) })
		require.True(t, slices.Equal(all.pairs(), pairs), "pairs")
		for range 30 {
			compareSearches(t, all, index, someBox(), someBox(), random)
		}
	})
}

func compareSearches(t *rapid.T, all scene, index *spatial.Index, a, b spatial.Box, random *rand.Rand) {
	for _, box := range []spatial.Box{a, spoil(a, random), {MinX: a.MinX, MinY: a.MinY, MaxX: b.MaxX, MaxY: b.MaxY}} {
		want := all.where(func(item spatial.Item) bool { return touch(item.Box, box) })
		require.Equal(t, want, sorted(idsOf(index.InBox(box))), "in %v", box)
	}
	x, y := a.MaxX, a.MinY
	for _, radius := range []float64{0, 5, b.MaxX - b.MinX, math.Abs(b.MinX - x), inf} {
		want := all.where(func(item spatial.Item) bool { return squaredDistance(item.Box, x, y) <= radius*radius })
		require.Equal(t, want, sorted(idsOf(index.Within(x, y, radius))), "within %v of %v, %v", radius, x, y)

		every := []uint32{1, 2, 50}[random.IntN(3)]
		accept := func(item *spatial.Item) bool { return slot(item.ID)%every == every-1 }
		require.Equal(t, all.nearest(x, y, radius, accept), index.Nearest(x, y, radius, accept), "nearest to %v, %v", x, y)
	}
	for _, to := range [][2]float64{{b.MinX, b.MaxY}, {x, b.MinY}, {b.MaxX, y}, {x, y}} {
		var hits []hit
		for item, along := range index.Along(x, y, to[0], to[1]) {
			hits = append(hits, hit{item.ID, along})
		}
		require.Equal(t, all.along(x, y, to[0], to[1]), hits, "from %v, %v to %v", x, y, to)
	}
}

// scatter gives each box 36 square units.
func scatter(n int, size float64) []spatial.Box {
	random, side, boxes := rand.New(rand.NewPCG(1, 2)), 6*math.Sqrt(float64(n)), make([]spatial.Box, n)
	for i := range boxes {
		x, y := float64(random.Float64()*side), float64(random.Float64()*side)
		boxes[i] = spatial.Box{MinX: x, MinY: y, MaxX: x + size, MaxY: y + size}
	}
	return boxes
}

func TestSearchesThatMakeNoSenseFindNothing(t *testing.T) {
	_, index := populate(append(scatter(100, 3), spatial.Box{MinX: -inf, MinY: -inf, MaxX: inf, MaxY: inf}))
	nan := math.NaN()
	for _, circle := range [][3]float64{{5, 5, -1}, {5, 5, nan}, {nan, 5, 10}, {5, nan, inf}} {
		require.Empty(t, idsOf(index.Within(circle[0], circle[1], circle[2])))
		require.Nil(t, index.Nearest(circle[0], circle[1], circle[2], nil))
	}
	for _, end := range []float64{nan, inf} {
		for range index.Along(0, 0, end, 5) {
			require.Fail(t, "a segment that is not finite has met something")
		}
	}
}

func TestOrderFollowsFromTheWorldAlone(t *testing.T) {
	w, index := populate(scatter(3000, 3))
	for e := range store.EachEntity[thing](w) {
		if slot(e.ID)%3 == 0 {
			w.Despawn(e.ID)
		}
	}
	w.Flush()
	index.Update()

	var state snapshot.State
	restored := store.NewWorld()
	require.NoError(t, state.Capture(w))
	require.NoError(t, state.Restore(restored))
	fresh := spatial.New(restored, itself)
	require.Equal(t, pairsOf(fresh), pairsOf(index))
	require.Equal(t, idsOf(fresh.Within(100, 100, 50)), idsOf(index.Within(100, 100, 50)))

	var digest uint32 // the same on every processor
	for _, pair := range pairsOf(index) {
		digest = 31*digest + slot(pair[0])
	}
	require.Equal(t, uint32(0x8d802c8), digest)
}

func TestIndexShowsTheWorldAsOfItsUpdate(t *testing.T) {
	w := store.NewWorld()
	near := store.Spawn(w, thing{Entity: store.Entity{Flags: 1}}).ID()
	far := store.Spawn(w, thing{Box: spatial.Point(9, 0)}).ID()
	index, withOff := spatial.New(w, itself), spatial.New(w, itself, reflectq.IncludeDisabled(), reflectq.HasFlags(1))

	w.Disable(near)
	require.Equal(t, &spatial.Item{ID: near, Flags: 1}, index.Nearest(0, 0, inf, nil))
	index.Update()
	withOff.Update()
	require.Equal(t, far, index.Nearest(0, 0, inf, nil).ID)
	require.Equal(t, []store.ID{near}, idsOf(withOff.Within(0, 0, inf)))
}

func TestMisuseIsRefused(t *testing.T) {
	w, index := populate(scatter(100, 30))
	const wentOn = "spatial.Index: a search went on after its body called Update, which replaces the items; call Update before or after"
	for _, search := range []func(body func() bool){
		func(body func() bool) { index.Within(9, 9, 50)(func(*spatial.Item) bool { return body() }) },
		func(body func() bool) { index.InBox(spatial.Point(40, 40))(func(*spatial.Item) bool { return body() }) },
		func(body func() bool) { index.Pairs()(func(_, _ *spatial.Item) bool { return body() }) },
		func(body func() bool) { index.Along(0, 0, 50, 50)(func(*spatial.Item, float64) bool { return body() }) },
	} {
		require.PanicsWithError(t, wentOn, func() { search(func() bool { index.Update(); return true }) })
		require.NotPanics(t, func() { search(func() bool { index.Update(); return false }) })
	}
	require.PanicsWithError(t, wentOn, func() { index.Nearest(0, 0, inf, func(*spatial.Item) bool { index.Update(); return true }) })
	require.PanicsWithError(t, "spatial.New[spatial.Box]: the bounds function is nil; pass one", func() { spatial.New[spatial.Box](w, nil) })
}

func searchAllWays(index *spatial.Index) (found int) {
	for item := range index.Within(50, 50, 20) {
		for range index.InBox(item.Box) {
			found++
		}
	}
	for range index.Along(0, 0, 100, 90) {
		found++
	}
	for range index.Pairs() {
		found++
	}
	return found + int(slot(index.Nearest(3, 3, inf, func(*spatial.Item) bool { return found > 0 }).ID))
}

func TestSearchesRunSideBySide(t *testing.T) {
	_, index := populate(scatter(2000, 3))
	var found [4]int
	var searchers sync.WaitGroup
	for i := range found {
		searchers.Go(func() { found[i] = searchAllWays(index) })
	}
	searchers.Wait()
	want := searchAllWays(index)
	require.Equal(t, [4]int{want, want, want, want}, found)
}

func TestAWarmIndexDoesNotAllocate(t *testing.T) {
	_, index := populate(append(scatter(2000, 3), spatial.Point(1e9, 0), spatial.Box{MaxX: 200, MaxY: 200}, spatial.Box{MaxX: inf}))
	kit.NoAllocs(t, func() {
		index.Update()
		searchAllWays(index)
	})
}
