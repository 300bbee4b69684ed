package client

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/history"
	"github.com/entities/entities/internal/world"
)

// An updater makes the world agree with the mirrors. Hooks may do anything meanwhile, so each step asks whether its
// entity is still alive. Apart from those of despawns they run last, when all that came in a packet is filled in and
// linked. If one panics, the next call of apply goes on with what is left.
type updater struct {
	world     *world.World
	mirrors   *mirrors
	writer    *writer
	despawner *despawner
	histories *history.Recorders
	budget    *budget
	placer    placer

	due         mem.Queue[*mirror]
	postponed   []*mirror          // until the end of a tick
	reshaping   mem.Queue[*mirror] // they need sidecars attached or detached, or another type
	unannounced mem.Queue[ids.ID]
}

// A task is something that is to be done in the world for a mirror.
type task uint16

const (
	restoreAll task = 1 << iota // make its entity what the server last sent, and spawn that if need be
	refresh                     // set its stale blobs
	move                        // set its parent and its place among the children
	reorder                     // sort its children
	newborn                     // its hooks are held back

	// It is in the list of that name.
	inDue
	inPostponed
	inUnplaced
	inAnyList = inDue | inPostponed | inUnplaced
)

// manyReferences is the length above which a list of references, or of children, is put right once in a tick. To do
// that after each packet would be quadratic.
const manyReferences = 256

func (u *updater) init(w *world.World, all *mirrors, writer *writer, d *despawner, histories *history.Recorders, b *budget) {
	*u = updater{world: w, mirrors: all, writer: writer, despawner: d, histories: histories, budget: b}
	u.placer = placer{world: w, mirrors: all}
}

// schedule has apply do something for a mirror.
func (u *updater) schedule(m *mirror, todo task) {
	if m.pending&inDue == 0 {
		u.due.Push(m)
	}
	m.pending |= todo | inDue
}

// revert is schedule, for an entity that is to come back even if its despawning was a prediction.
func (u *updater) revert(m *mirror, todo task) {
	m.isPredicted = m.isPredicted && u.world.Alive(m.local)
	u.schedule(m, todo)
}

// postpone has the stale blobs of a mirror set at the end of the tick, and any other task that is given.
func (u *updater) postpone(m *mirror, todo task) {
	if m.pending&inPostponed == 0 {
		u.postponed = append(u.postponed, m)
	}
	m.pending |= todo | inPostponed
}

// refreshReferrers follows the coming or going of an entity.
func (u *updater) refreshReferrers(remote ids.ID) {
	for r := u.mirrors.references[remote]; r != nil; r = r.next {
		switch {
		case r.blob == nil:
			u.schedule(r.owner, move)
		case len(r.blob.references) <= manyReferences:
			r.blob.isStale = true
			u.schedule(r.owner, refresh)
		default:
			r.blob.isStale = true
			u.postpone(r.owner, 0)
		}
	}
}

// apply does all that has been scheduled. At the start or the end of a tick it also does what has been postponed.
func (u *updater) apply(atTickBoundary bool) {
	u.budget.lift()
	if atTickBoundary {
		for _, m := range u.postponed {
			m.pending &^= inPostponed
			u.schedule(m, refresh)
		}
		clear(u.postponed)
		u.postponed = u.postponed[:0]
	}
	u.despawner.despawn(u.mirrors)
	for i := 0; i < u.due.Len(); i++ { //nolint:intrange // each newcomer lists those that refer to it
		if m := u.due.All()[i]; m.pending&restoreAll != 0 && !u.world.Alive(m.local) && m.isShown() && !m.isPredicted {
			u.spawn(m)
		}
	}
	for _, m := range u.due.All() {
		u.update(m)
	}
	u.due.Drop(u.due.Len())
	u.placer.finish(atTickBoundary, u.postpone)
	for ; u.reshaping.Len() > 0; u.reshaping.Pop() { // which a panic thus leaves for the next call
		if m := *u.reshaping.First(); u.world.Alive(m.local) {
			u.writer.writeWithHooks(m)
		}
	}
	for u.unannounced.Len() > 0 {
		u.world.Announce(u.unannounced.Pop())
	}
	if atTickBoundary && len(u.postponed) > 0 {
		u.apply(true)
	}
}

func (u *updater) spawn(m *mirror) {
	if !m.local.IsZero() { // the game has despawned it, and with it its children
		u.histories.End(m.local, m.tick)
		for r := u.mirrors.references[m.remote()]; r != nil; r = r.next {
			if r.blob == nil && !u.world.Alive(r.owner.local) {
				r.owner.pending |= restoreAll | inDue
				u.due.Push(r.owner) // even if apply has passed it already
			}
		}
	}
	u.bind(m, u.writer.spawn(m.shape.layout))
	m.pending |= newborn | move
	u.unannounced.Push(m.local)
}

// bind makes a live entity the mirror's.
func (u *updater) bind(m *mirror, local ids.ID) {
	u.mirrors.bind(m, local)
	forgetRanks(m)
	for i := range m.rest.blobs {
		m.rest.blobs[i].isStale = true
	}
	u.refreshReferrers(m.remote())
}

// update does all for a mirror that runs no hook. With restoreAll it is the one place that makes an entity what the
// server last sent, whether for a change there, a Revert, or the taking over of an expected entity.
func (u *updater) update(m *mirror) {
	todo := m.pending
	m.pending &= inPostponed | inUnplaced
	table, row := u.world.Find(m.local)
	if table == nil {
		return
	}
	for r := range u.histories.All() {
		r.Record(u.writer.newsOf(m))
	}
	if todo&move != 0 || todo&restoreAll != 0 && (m.hasParent || !u.world.Parent(m.local).IsZero()) {
		u.placer.place(m, todo&move != 0)
	}
	if todo&restoreAll != 0 && u.world.IsDisabled(m.local) != m.isOff {
		u.world.SetDisabled("replica.Client.Receive", m.local, m.isOff)
	}
	if todo&reorder != 0 {
		u.placer.sortLater(m)
	}
	switch {
	case todo&newborn != 0:
		u.writer.writeWithHooks(m)
	case todo&(restoreAll|refresh) == 0:
	case table != m.shape.layout.Table:
		if todo&restoreAll != 0 {
			u.reshaping.Push(m)
		}
	case u.writer.write(m, row, todo&restoreAll != 0):
		u.reshaping.Push(m)
	}
}

// A despawner has the entities that a client is to despawn. It outlasts the visit that they came from.
type despawner struct {
	world     *world.World
	queue     mem.Queue[ids.ID]
	departing map[ids.ID]departure // of those, until their hooks have run
	children  []ids.ID             // working memory
}

type departure struct {
	local, remote ids.ID
	era           world.Era // in which local named it
	hasDied       bool
}

func (d *despawner) dismiss(leaving departure) {
	if leaving.era.Finds(leaving.local) {
		d.departing[leaving.local] = leaving
		d.queue.Push(leaving.local)
	}
}

// despawn despawns those that have been dismissed. Their children outlive them if they are among the given mirrors.
func (d *despawner) despawn(staying *mirrors) {
	for _, local := range d.queue.All() {
		if !d.departing[local].era.Finds(local) {
			continue
		}
		d.children = d.world.AppendChildren(d.children[:0], local, ids.MaxSlots)
		for _, child := range d.children {
			if staying.byLocal[child] != nil {
				_ = d.world.SetParent(child, ids.ID{}) // which cannot fail
			}
		}
	}
	for _, local := range d.queue.All() {
		if d.departing[local].era.Finds(local) {
			d.world.Despawn(local)
		}
	}
	for d.queue.Len() > 0 {
		delete(d.departing, d.queue.Pop())
	}
}
