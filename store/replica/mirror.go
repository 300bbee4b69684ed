package replica

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/form"
	"github.com/entities/entities/internal/net/wire"
)

// A mirror is what a client knows of one of the server's slots.
type mirror struct {
	revision        uint64
	tick, changedAt uint64
	history         history   // empty if the slot is
	head            form.Head // of the last image
	local           ids.ID    // may be dead, if the game has despawned it
	slot            uint32

	// What is to be done in the world.
	listed, rewrite, newborn bool
	moved                    bool // it has another parent or rank
	relink                   form.Links

	*extras // the shared noExtras, until it needs some
}

// extras is what most mirrors lack. Without it a mirror fits two cache lines.
type extras struct {
	mentions   []mention
	assemblies []*assembly // by revision
	unplaced   bool        // it is in the client's list of that name
}

var noExtras = new(extras)

// ownExtras must come before any write to them.
func (m *mirror) ownExtras() {
	if m.extras == noExtras {
		m.extras = new(extras)
	}
}

// About what each of these costs, for MaxBytes.
const (
	mirrorSize  = 400
	mentionSize = 96
)

// A tombstone keeps an empty mirror for as long as a packet that is older than the news of that could come.
type tombstone struct {
	mirror         *mirror
	revision, tick uint64
}

// mirrorFor returns that of a slot, which it makes if need be.
func (c *Client) mirrorFor(slot uint32) *mirror {
	if m := c.mirrors.get(slot); m != nil {
		return m
	}
	c.mustHaveRoom(mirrorSize)
	m := &mirror{slot: slot, extras: noExtras}
	c.mirrors.add(m)
	c.held += mirrorSize
	c.inbox.created = append(c.inbox.created, m)
	return m
}

// remote returns the server's ID for the entity, or zero.
func (m *mirror) remote() ids.ID {
	if m.head.Generation == 0 {
		return ids.ID{}
	}
	return ids.New(m.slot, m.head.Generation)
}

// adopt makes an arrival the mirror's.
func (c *Client) adopt(a *arrival) {
	m, rec := a.mirror, &a.record
	if rec.Revision <= m.revision { // another of the same packet was newer
		return
	}
	m.revision, m.tick = rec.Revision, max(m.tick, rec.Tick)
	c.dropAssemblies(m, rec.Revision)
	if rec.Kind == wire.Gone {
		c.clear(m)
		c.tombstones.push(tombstone{m, rec.Revision, rec.Tick})
		c.held += tombstoneSize
		return
	}
	if m.head.Generation != a.head.Generation || a.head.Form == nil {
		c.vacate(m)
	}
	m.rewrite = m.rewrite || m.changedAt != rec.ChangedAt || m.head.Form != a.head.Form || m.head.ForOwner != a.head.ForOwner
	m.changedAt = rec.ChangedAt
	c.setHead(m, a.head)
	if a.endMention > a.firstMention || m.extras != noExtras {
		c.setMentions(m, c.decoder.Mentions[a.firstMention:a.endMention])
	}
	c.list(m)

	oldestNeeded, before := uint64(0), cap(m.history.data)
	if rec.Kind == wire.Changed {
		oldestNeeded = rec.Base
	}
	m.history.add(rec.Revision, a.image, oldestNeeded)
	c.held += int64(cap(m.history.data) - before)
}

// vacate has the mirror's entity despawned.
func (c *Client) vacate(m *mirror) {
	if !m.local.IsZero() {
		delete(c.byLocal, m.local)
		c.departing[m.local] = m.remote()
		c.leaving.push(m.local)
		c.relinkReferrers(m.remote())
	}
	c.setHead(m, form.Head{})
	c.setMentions(m, nil)
	m.local, m.rewrite, m.relink = ids.ID{}, false, 0
}

// clear is vacate for a slot that has no next entity.
func (c *Client) clear(m *mirror) {
	c.vacate(m)
	c.held -= int64(cap(m.history.data))
	m.history = history{}
}

const tombstoneSize = 48

// bury drops the empty mirrors that no packet can overtake any more.
func (c *Client) bury() {
	for c.tombstones.len() > 0 && c.tombstones.all()[0].tick+wire.MaxTicks <= c.newest {
		t := c.tombstones.pop()
		if c.held -= tombstoneSize; t.mirror.revision == t.revision && len(t.mirror.assemblies) == 0 {
			c.forget(t.mirror)
		}
	}
}

func (c *Client) forget(m *mirror) {
	c.mirrors.remove(m)
	c.held -= mirrorSize
}

// list has apply look at a mirror.
func (c *Client) list(m *mirror) {
	if !m.listed {
		m.listed = true
		c.due.push(m)
	}
}
