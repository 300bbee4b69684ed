package stale

import (
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"

	. "game/types"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

func afterFlush(w *store.World, id store.ID) { // want afterFlush:"flushes"
	p, players := store.Get[Player](w, id), store.Of[Player](w)
	first, at, mount := players.First(), &p.Position, p.Mount
	attached, image := sidecar.Attach(w, id, Mount{}), p.Sprite.Image
	x := p.Position.X
	w.Flush()
	p.Position.X = x // want `p points into the world, and is used after the Flush on line 22; keep an ID or a Ref`
	use(first)       // want `first points into`
	at.X++           // want `at points into`
	mount.Speed++    // want `mount points into`
	attached.Speed++ // want `attached points into`
	image.Uses++
}

func use(...any) {}

func inALaterFrame(w *store.World, hero store.Ref[Player]) {
	p := hero.Get(w)
	for range 10 {
		p.Position.X++ // want `used after the Step, which flushes, on line`
		Step(w)
	}
}

func foundInALoop(w *store.World) { // want foundInALoop:"flushes"
	var best *Position
	for pos := range reflectq.Each[*Position](w) {
		best = pos
	}
	w.Flush()
	if best != nil {
		use(*best) // want `best points into`
	}
}

func afterLoads(w *store.World, r io.Reader, state *snapshot.State) error {
	p := store.Of[Player](w).First()
	if err := snapshot.Load(r, w); err != nil {
		use(p) // the world is as it was
		return err
	}
	use(p) // want `after the Load`
	p = store.Of[Player](w).First()
	if state.Restore(w) == nil {
		use(p) // want `after the Restore`
	}
	p = store.Of[Player](w).First()
	if errors.Is(snapshot.LoadFile("save", w), fs.ErrNotExist) {
		use(p)
	}
	return nil
}

type asserter struct{}

func (asserter) Error(error)   {}
func (asserter) NoError(error) {}

func inATest(w *store.World, r io.Reader, require asserter) {
	p := store.Of[Player](w).First()
	require.Error(snapshot.Load(r, w))
	use(p)
	p = store.Of[Player](w).First()
	require.NoError(snapshot.Load(r, w))
	use(p) // want `after the Load`
}

type game struct {
	w       *store.World
	preview *store.World
}

func (g *game) end() { g.w.Flush() } // want end:"flushes"

func (g *game) throughFields(id store.ID) { // want throughFields:"flushes"
	w := g.w
	p := reflectq.Get[Position](w, id)
	g.preview.Flush()
	p.X++
	g.end()
	p.X++ // want `p points into`
}

func views(w *store.World) {
	for v := range reflectq.EachView[struct {
		ID store.ID
		*Position
	}](w) {
		w.Flush()
		use(v.ID)
		v.X++ // want `v.X points into`
		break
	}
}

func right(w, other *store.World, hero store.Ref[Player], done bool) {
	for range 10 {
		p := hero.Get(w)
		p.Position.X++
		other.Flush()
		MaybeStep(w, true)
		if done {
			w.Flush()
			return
		}
		p.Position.X++
		copied := *p
		w.Flush()
		use(copied.ID, p != nil)
		p = hero.Get(w)
		p.Position.X++
	}
	p := hero.Get(w)
	defer w.Flush()
	use(func() { w.Flush() }, p)
	refresh := func() { p = hero.Get(w) }
	w.Flush()
	refresh()
	use(p)
}

func anotherWorldByTheSameName(w *store.World) {
	p := store.Of[Player](w).First()
	w = store.NewWorld()
	w.Flush()
	use(p)
}

func excused(w *store.World) { // want excused:"flushes"
	p := store.Of[Player](w).First()
	w.Flush()
	use(p) //entities:ok
}

func flushInside(w, other *store.World) {
	for p := range store.EachEntity[Player](w) {
		if p.Health.Empty() {
			w.Flush() // want `the Flush is inside a loop over store.EachEntity, which will panic`
		}
	}
	for range reflectq.Each[*Position](w) {
		other.Flush()
	}
	for range sidecar.Of[Mount](w).All() {
		Step(w) // want `the Step, which flushes, is inside a loop`
	}
	for p := range store.EachEntity[Player](w) {
		done := p.Health.Empty()
		if done {
			w.Flush()
		}
		if done {
			break
		}
	}
	reflectq.OnAdd(w, func(store.ID, *Mount) { w.Flush() }) // want `panics inside the function given to reflectq.OnAdd`
}

func sortAndGroupFlush(w *store.World, r *rand.Rand) { // want sortAndGroupFlush:"flushes"
	players := store.Of[Player](w)
	p := players.Random(r)
	players.Sort(func(a, b *Player) int { return 0 })
	p.Health.Sub(1) // want `Sort`
	for range store.EachEntity[Player](w) {
		sidecar.Of[Mount](w).Group() // want `the Group is inside a loop over store.EachEntity`
	}
}

var global = store.NewWorld()

func tick() { global.Flush() } // want tick:"flushes"

func hero() *Player { return store.Of[Player](global).First() } // want hero:"gets"

func throughHelpers() { // want throughHelpers:"flushes"
	p := hero()
	tick()
	use(p) // want `after the tick, which flushes,`
}

func correlated(w *store.World, paused, full bool) {
	p, flushed := store.Of[Player](w).First(), false
	if full {
		w.Flush()
		flushed = true
	}
	if flushed {
		p = store.Of[Player](w).First()
	}
	use(p)
	p = store.Of[Player](w).First()
	if !paused {
		w.Flush()
	}
	if paused {
		use(p)
	}
}

type buffers struct{ now, next *store.World }

func (b *buffers) swap() { b.now, b.next = b.next, b.now } // want swap:"writesReceiver"

func (b *buffers) swapped() { // want swapped:"flushes"
	p := store.Of[Player](b.now).First()
	b.swap()
	b.now.Flush()
	use(p)
}
