package replica

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
)

// A chore is something that is to be done in the world for a mirror.
type chore uint16

const (
	rewrite      chore = 1 << iota // set all of its fields and its parent, and spawn it if need be
	rewriteStale                   // set its stale blobs
	move                           // set its parent and its place among the children
	reorder                        // sort its children
	toggle                         // disable or enable it
	newborn                        // its hooks are held back

	// It is in the list of that name.
	inDue
	inPostponed
	inUnplaced
	lists = inDue | inPostponed | inUnplaced
)

// chores is what is left to do in the world. If a hook panics, the next call goes on with it.
type chores struct {
	leaving     mem.Queue[ids.ID]
	departing   map[ids.ID]departure // of those
	due         mem.Queue[*mirror]
	postponed   []*mirror // until the end of a tick
	unsorted    []*mirror
	unplaced    []*mirror // their parents are their own descendants, until more news of those comes
	reshaping   mem.Queue[*mirror]
	unannounced mem.Queue[ids.ID]
	children    []ids.ID // working memory
}

// A departure is an entity that the client is to despawn.
type departure struct {
	local, remote ids.ID
	birth         world.Birth // of local
	hasDied       bool
}

func (m *mirror) departure(hasDied bool) departure {
	return departure{m.local, m.remote(), m.localBirth, hasDied}
}

func (c *Client) dismiss(d departure) {
	if c.isStillThere(d) {
		c.departing[d.local] = d
		c.leaving.Push(d.local)
	}
}

func (c *Client) isStillThere(d departure) bool {
	return c.w.Alive(d.local) && c.w.BirthOf(d.local) == d.birth
}

// schedule has apply do something for a mirror.
func (c *Client) schedule(m *mirror, todo chore) {
	if m.todo&inDue == 0 {
		c.due.Push(m)
	}
	m.todo |= todo | inDue
}

// postpone has the stale blobs of a mirror rewritten at the end of the tick, and any other chore that is given.
func (c *Client) postpone(m *mirror, todo chore) {
	if m.todo&inPostponed == 0 {
		c.postponed = append(c.postponed, m)
	}
	m.todo |= todo | inPostponed
}

// apply makes the world agree with the mirrors. Hooks may do anything meanwhile, so each step asks whether its entity
// is still alive. Apart from those of despawns they run last, when all that came in the packet is filled in and linked.
func (c *Client) apply(atTickBoundary bool) {
	c.liftBudget()
	if atTickBoundary {
		for _, m := range c.postponed {
			m.todo &^= inPostponed
			c.schedule(m, rewriteStale)
		}
		clear(c.postponed)
		c.postponed = c.postponed[:0]
	}
	c.despawnLeavers()
	for i := 0; i < c.due.Len(); i++ { //nolint:intrange // each newcomer lists those that refer to it
		if m := c.due.All()[i]; m.todo&rewrite != 0 && !c.w.Alive(m.local) && m.isShown() {
			c.spawn(m)
		}
	}
	for _, m := range c.due.All() {
		c.update(m)
	}
	c.due.Drop(c.due.Len())
	c.retryUnplaced()
	c.sortChildren(atTickBoundary)
	for ; c.reshaping.Len() > 0; c.reshaping.Pop() { // which a panic thus leaves for the next call
		if m := *c.reshaping.First(); c.w.Alive(m.local) {
			c.writer.writeWithHooks(m)
		}
	}
	for c.unannounced.Len() > 0 {
		c.w.Announce(c.unannounced.Pop())
	}
	if atTickBoundary && len(c.postponed) > 0 {
		c.apply(true)
	}
}

func (c *Client) despawnLeavers() {
	for _, local := range c.leaving.All() {
		if c.isStillThere(c.departing[local]) {
			c.releaseChildren(local)
		}
	}
	for _, local := range c.leaving.All() {
		if c.isStillThere(c.departing[local]) {
			c.w.Despawn(local)
		}
	}
	for c.leaving.Len() > 0 {
		delete(c.departing, c.leaving.Pop())
	}
}

func (c *Client) spawn(m *mirror) {
	if !m.local.IsZero() { // the game has despawned it, and with it its children
		delete(c.byLocal, m.local)
		c.recordEnd(m, m.tick)
		for reference := c.references[m.remote()]; reference != nil; reference = reference.next {
			if reference.blob == nil && !c.w.Alive(reference.owner.local) {
				c.revive(reference.owner)
			}
		}
	}
	c.bind(m, c.writer.spawn(m.layout))
	m.todo |= newborn | move
	c.unannounced.Push(m.local)
}

// revive has a mirror spawned, even if apply has passed it already.
func (c *Client) revive(m *mirror) {
	m.todo |= rewrite | inDue
	c.due.Push(m)
}

// bind makes a live entity the mirror's.
func (c *Client) bind(m *mirror, local ids.ID) {
	m.local = local
	m.localBirth = c.w.BirthOf(local)
	m.forgetRanks()
	for i := range m.blobs {
		m.blobs[i].isStale = true
	}
	c.byLocal[local] = m
	c.updateReferrers(m.remote())
}

// update does all for a mirror that runs no hook.
func (c *Client) update(m *mirror) {
	todo := m.todo
	m.todo &= inPostponed | inUnplaced
	table, row := c.w.Find(m.local)
	if table == nil {
		return
	}
	if c.recorders != nil {
		c.record(m)
	}
	if todo&move != 0 || todo&rewrite != 0 && (m.hasParent || !c.w.Parent(m.local).IsZero()) {
		c.place(m, todo&move != 0)
	}
	if todo&toggle != 0 || todo&newborn != 0 && m.isOff {
		c.w.SetDisabled("replica.Client.Receive", m.local, m.isOff)
	}
	if todo&reorder != 0 {
		c.unsorted = append(c.unsorted, m)
	}
	switch {
	case todo&newborn != 0:
		c.writer.writeWithHooks(m)
	case todo&(rewrite|rewriteStale) == 0:
	case table != m.layout.table:
		if todo&rewrite != 0 {
			c.reshaping.Push(m)
		}
	case c.writer.write(m, row, todo&rewrite != 0):
		c.reshaping.Push(m)
	}
}
