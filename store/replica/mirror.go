package replica

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/form"
	"github.com/entities/entities/internal/net/wire"
)

// A mirror is what a client knows of one of the server's slots.
type mirror struct {
	revision        uint64
	tick, changedAt uint64
	images          []kept    // oldest first, and the last is the entity's; none if the slot is empty
	firstImages     [2]kept   // the memory of those, while the acks come quickly
	head            form.Head // of the last image
	local           ids.ID    // may be dead, if the game has despawned it
	slot            uint32

	// What is to be done in the world.
	listed, rewrite, newborn bool
	moved, unplaced          bool // it has another parent or rank; it is in the client's list of that name
	relink                   form.Links

	mentions   []mention
	assemblies []*assembly // by revision
}

type kept struct {
	*wire.Blob
	revision uint64
}

// About what each of these costs, for MaxBytes.
const (
	mirrorSize  = 400
	mentionSize = 96
)

func imageSize(length int) int64 { return 80 + 2*int64(length) }

// A tombstone keeps an empty mirror for as long as a packet that is older than the news of that could come.
type tombstone struct {
	mirror         *mirror
	revision, tick uint64
}

func (c *Client) newMirror(slot uint32) *mirror {
	c.mustHaveRoom(mirrorSize)
	m := &mirror{slot: slot}
	m.images, c.mirrors[slot], c.held = m.firstImages[:0], m, c.held+mirrorSize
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

func (m *mirror) image() []byte { return m.images[len(m.images)-1].Data }

func (m *mirror) imageAt(revision uint64) *wire.Blob {
	for _, image := range m.images {
		if image.revision == revision {
			return image.Blob
		}
	}
	return nil
}

// adopt makes an arrival the mirror's.
func (c *Client) adopt(a *arrival) {
	m, rec := a.mirror, &a.record
	if rec.Revision <= m.revision { // another of the same packet was newer
		a.image.Release()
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
	c.setMentions(m, c.decoder.Mentions[a.firstMention:a.endMention])
	c.list(m)

	outdated := max(0, len(m.images)+1-wire.MaxRevisions)
	for rec.Kind == wire.Changed && outdated < len(m.images) && m.images[outdated].revision < rec.Base {
		outdated++
	}
	c.dropImages(m, outdated)
	m.images, c.held = append(m.images, kept{a.image, rec.Revision}), c.held+imageSize(len(a.image.Data))
}

func (c *Client) dropImages(m *mirror, n int) {
	for _, image := range m.images[:n] {
		c.held -= imageSize(len(image.Data))
		image.Release()
	}
	m.images = slices.Delete(m.images, 0, n)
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
	c.dropImages(m, len(m.images))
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
	delete(c.mirrors, m.slot)
	c.held -= mirrorSize
}

// list has apply look at a mirror.
func (c *Client) list(m *mirror) {
	if !m.listed {
		m.listed = true
		c.due.push(m)
	}
}
