package model

import (
	"maps"
	"math"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/reflectq/spatial"
	"github.com/entities/entities/store"
)

// A mirror knows the world only through a watcher.
type mirror[F comparable] struct {
	watcher *reflectq.Watcher[F]
	values  map[store.ID]F
	lives   map[store.ID]int
	want    func(record) (F, bool)
}

// trackers are kept for as long as the game stays in one world, through whatever happens to it.
type trackers struct {
	values mirror[Value]
	gear   mirror[Gear]
	groups *reflectq.Groups[Value]
	places *spatial.Index
}

func groupValues(w *store.World) *reflectq.Groups[Value] {
	return reflectq.GroupBy(w, func(v *Value) Value { return *v % 7 }, reflectq.Without[Mark]())
}

func newTrackers(w *store.World) *trackers {
	return &trackers{
		mirror[Value]{reflectq.Watch[Value](w, reflectq.NoFlags(2)), map[store.ID]Value{}, map[store.ID]int{}, func(r record) (Value, bool) { return r.value, r.flags&2 == 0 }},
		mirror[Gear]{reflectq.Watch[Gear](w), map[store.ID]Gear{}, map[store.ID]int{}, func(r record) (Gear, bool) { return Gear{r.gear}, r.gear != "" }},
		groupValues(w),
		spatial.New(w, func(v *Value) spatial.Box { return spatial.Point(float64(*v%7), float64(*v)) }, reflectq.Without[Mark]()),
	}
}

// follow takes in changes for as long as goOn says.
func (m *mirror[F]) follow(g *game, goOn func() bool) {
	for c := range m.watcher.Changes() {
		old, had := m.values[c.ID]
		g.must(had == (c.Old != nil) && (!had || old == *c.Old), "Old is not what was last reported", c.ID)
		_, matches := m.want(g.live[c.ID])
		isSame := had && g.alive(c.ID) && m.lives[c.ID] == g.live[c.ID].life
		g.must(!had || (c.New != nil) == (isSame && matches && g.isOn(c.ID)), "a newcomer is not told from the one before", c.ID)
		m.lives[c.ID] = g.live[c.ID].life
		if delete(m.values, c.ID); c.New != nil {
			g.must(c.New == reflectq.Get[F](g.w, c.ID) && (!had || old != *c.New), "New is no change, or not in the world", c.ID)
			m.values[c.ID] = *c.New
		}
		if !goOn() {
			return
		}
	}
}

func (m *mirror[F]) catchUp(g *game) {
	m.follow(g, func() bool { return true })
	want := map[store.ID]F{}
	for id, r := range g.live {
		if value, matches := m.want(r); matches && g.isOn(id) {
			want[id] = value
			g.must(m.lives[id] == r.life, "a newcomer was not reported", id)
		}
	}
	require.Equal(g.t, want, m.values)
}

// track brings the trackers up to date, at times after a call that meddles and is left early.
func (g *game) track() {
	// What a watcher reports follows from its own history, which ends with its world; so no choice may depend on it.
	meddle, left := g.choose(2) == 0, g.choose(6)
	if meddle {
		g.trackers.values.follow(g, func() bool {
			if left--; left == 3 {
				g.trackers.values.catchUp(g)
			}
			return left > 0
		})
	}
	g.trackers.values.catchUp(g)
	g.trackers.gear.catchUp(g)

	g.trackers.groups.Update()
	want := map[Value][]store.ID{}
	for _, id := range slices.SortedFunc(maps.Keys(g.live), store.ID.Compare) {
		if r := g.live[id]; !r.marked && g.isOn(id) {
			want[r.value%7] = append(want[r.value%7], id)
		}
	}
	require.Equal(g.t, want, maps.Collect(g.trackers.groups.All()))
	require.Equal(g.t, want, maps.Collect(groupValues(g.w).All()))

	g.trackers.places.Update()
	for key := range Value(7) {
		var found []store.ID
		for item := range g.trackers.places.InBox(spatial.Box{MinX: float64(key), MaxX: float64(key), MaxY: math.Inf(1)}) {
			found = append(found, item.ID)
		}
		slices.SortFunc(found, store.ID.Compare)
		require.Equal(g.t, want[key], found)
	}
}

// watchAndAct changes the world from the body of a new watcher, which reports the same in any world.
func (g *game) watchAndAct() {
	m, turns := newTrackers(g.w).values, 0
	m.follow(g, func() bool {
		if turns++; turns < 8 {
			g.nest()
		}
		return true
	})
	m.catchUp(g)
}
