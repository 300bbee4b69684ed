package client

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/history"
	"github.com/entities/entities/internal/world"
)

// An updater makes the world agree with the mirrors.
//
// The game's hooks may do anything while the updater works, so each step checks that its entity is still alive. The
// hooks of despawns run first. All other hooks run last, once every entity of the packet has its values and its parent.
// If a hook panics, the next call of apply continues with the remaining work.
type updater struct {
	world     *world.World
	mirrors   *mirrors
	writer    *writer
	despawner *despawner
	histories *history.Recorders
	budget    *budget
	placer    placer

	due         mem.Queue[*mirror]
	postponed   []*mirror          // mirrors with work that waits for a tick boundary
	reshaping   mem.Queue[*mirror] // mirrors whose entities need a sidecar attached or detached, or a new type
	unannounced mem.Queue[ids.ID]
}

// A task is a set of flags for the work that is pending in the world for a mirror.
type task uint16

const (
	restoreAll task = 1 << iota // reset the entity to what the server last sent, and spawn it if necessary
	refresh                     // write the stale blobs to the entity
	move                        // set the entity's parent, and its position among its siblings
	reorder                     // sort the entity's children
	newborn                     // the entity has just been spawned, and its hooks have not run yet

	// The mirror is in updater.due, updater.postponed or placer.unplaced.
	inDue
	inPostponed
	inUnplaced
	inAnyList = inDue | inPostponed | inUnplaced
)

// manyReferences is the length above which a list of references or of children is updated only at tick boundaries.
// Updating a long list after each packet would take quadratic time.
const manyReferences = 256

func (u *updater) init(w *world.World, all *mirrors, writer *writer, d *despawner, histories *history.Recorders, b *budget) {
	*u = updater{world: w, mirrors: all, writer: writer, despawner: d, histories: histories, budget: b}
	u.placer = placer{world: w, mirrors: all}
}

// schedule adds tasks for a mirror, which the next apply carries out.
func (u *updater) schedule(m *mirror, todo task) {
	if m.pending&inDue == 0 {
		u.due.Push(m)
	}
	m.pending |= todo | inDue
}

// revert is like schedule, but lets the entity be respawned even if the game despawned it as a prediction.
func (u *updater) revert(m *mirror, todo task) {
	m.isPredicted = m.isPredicted && u.world.Alive(m.local)
	u.schedule(m, todo)
}

// postpone schedules a refresh of the mirror, and the tasks in todo, for the next tick boundary.
func (u *updater) postpone(m *mirror, todo task) {
	if m.pending&inPostponed == 0 {
		u.postponed = append(u.postponed, m)
	}
	m.pending |= todo | inPostponed
}

// refreshReferrers schedules an update of each mirror that refers to remote. Call it when that entity comes or goes.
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

// apply carries out all scheduled tasks. At a tick boundary, which is the first or the last packet of a tick, it also
// carries out the postponed tasks.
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
	for ; u.reshaping.Len() > 0; u.reshaping.Pop() { // pop last, so that after a panic the next call retries the mirror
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
	if !m.local.IsZero() { // the game has despawned the entity, and its children with it, so respawn the children too
		u.histories.End(m.local, m.tick)
		for r := u.mirrors.references[m.remote()]; r != nil; r = r.next {
			if r.blob == nil && !u.world.Alive(r.owner.local) {
				r.owner.pending |= restoreAll | inDue
				u.due.Push(r.owner) // even if the loop in apply has already passed this child
			}
		}
	}
	u.bind(m, u.writer.spawn(m.shape.layout))
	m.pending |= newborn | move
	u.unannounced.Push(m.local)
}

// bind makes local the entity of a mirror, and marks everything that depends on that ID as needing an update.
func (u *updater) bind(m *mirror, local ids.ID) {
	u.mirrors.bind(m, local)
	forgetRanks(m)
	for i := range m.rest.blobs {
		m.rest.blobs[i].isStale = true
	}
	u.refreshReferrers(m.remote())
}

// update carries out the tasks of a mirror that run no hooks, and queues the rest in reshaping. With restoreAll it is
// the only code that resets an entity to what the server last sent, whether the cause is a change on the server, a
// Revert, or the takeover of a predicted entity.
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

// A despawner holds the entities that the client has yet to despawn. It outlives the visit that they came from.
type despawner struct {
	world     *world.World
	queue     mem.Queue[ids.ID]
	departing map[ids.ID]departure // the entities in queue, kept until their despawn hooks have run
	children  []ids.ID             // working memory
}

type departure struct {
	local, remote ids.ID
	era           world.Era // the era to which local belongs
	hasDied       bool
}

func (d *despawner) dismiss(leaving departure) {
	if leaving.era.Finds(leaving.local) {
		d.departing[leaving.local] = leaving
		d.queue.Push(leaving.local)
	}
}

// despawn despawns the entities that have been dismissed. A child that has a mirror in staying is detached first, so
// that it outlives its parent.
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
