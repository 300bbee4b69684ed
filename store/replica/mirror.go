package replica

import (
	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
)

// A mirror is what a client knows of one of the server's slots: the entity there, as it was last sent.
type mirror struct {
	// What most records need fits one cache line.
	slot       uint32
	generation uint32  // 0 if the slot is empty
	layout     *layout // nil too for a skipped type that has not been described yet
	packet     uint64  // the packet that the last record was made for
	tick       uint64  // of that record
	local      ids.ID  // may be dead, if the game has despawned it
	localBirth world.Birth
	row        int32  // in the slabs of its layout
	parsedIn   uint32 // the last packet with a record of it, by the client's count
	todo       chore
	hasParent  bool
	span       uint8 // for how many ticks before its own the entity may have been changing
	*details
}

// details is the rest of a mirror.
type details struct {
	blobs    []blob
	shapedAt uint64 // the packet from which it has had its layout

	birth        world.Birth // on the server
	viewRevision uint8
	isOff        bool
	label        string // while it has no layout

	parent reference // whose id is zero for none
	rank   int64
	// No child in the world has a rank outside these.
	bottomRank, topRank int64
}

func (m *mirror) words() []uint64   { return m.layout.words.Row(m.row) }
func (m *mirror) strings() []string { return m.layout.strings.Row(m.row) }

// A blob is the last received encoding of a leaf that is not a scalar.
type blob struct {
	data       []byte
	references []reference
	cost       int64 // about what it takes, here and in the world
	isStale    bool  // it has changed since it was last written to the world, or an entity that it names has come or gone
}

// About what each of these takes, for MaxBytes.
const (
	mirrorBytes    = 320
	blobBytes      = 64
	referenceBytes = 96
	tombstoneBytes = 48
)

// bytes returns about what an entity takes besides its mirror and the contents of its blobs.
func (l *layout) bytes() int64 {
	if l == nil || l.table == nil {
		return 0
	}
	return l.table.Plan().Bytes() + 8*int64(len(l.scalars)) + 16*int64(len(l.texts)) + blobBytes*int64(len(l.blobs))
}

// remote returns the server's ID for the entity, or zero.
func (m *mirror) remote() ids.ID {
	if m.generation == 0 {
		return ids.ID{}
	}
	return ids.New(m.slot, m.generation)
}

// isShown reports whether the mirror is of an entity that belongs in the world.
func (m *mirror) isShown() bool { return m.layout != nil && m.layout.table != nil }

// A tombstone keeps an empty mirror for as long as a packet that is older than the news of that could come.
type tombstone struct {
	mirror       *mirror
	packet, tick uint64
	local        ids.ID
	localBirth   world.Birth
}

// vacate empties a mirror at a tick, and has its entity despawned.
func (c *Client) vacate(m *mirror, hasDied bool, tick uint64) {
	c.tombstones.Push(tombstone{m, m.packet, tick, m.local, m.localBirth})
	c.held += tombstoneBytes - int64(len(m.label))
	c.dismiss(m.departure(hasDied))
	c.recordEnd(m, tick)
	if !m.local.IsZero() && len(c.options.Concretes.All()) > 0 { // or else there are no messages
		c.departed.add(formerEntity{m.local, m.remote(), tick})
	}
	delete(c.byLocal, m.local)
	delete(c.owned, m)
	c.dropValues(m)
	c.setParent(m, ids.ID{})
	c.updateReferrers(m.remote())
	*m.details = details{shapedAt: m.packet}
	*m = mirror{slot: m.slot, packet: m.packet, tick: m.tick, todo: m.todo & lists, details: m.details}
}

func (c *Client) dropValues(m *mirror) {
	c.held -= m.layout.bytes()
	for i := range m.blobs {
		c.held -= m.blobs[i].cost
		c.setReferences(m, &m.blobs[i], nil)
	}
	if m.isShown() {
		m.layout.words.Put(m.row)
		m.layout.strings.Put(m.row)
	}
	m.layout, m.blobs = nil, nil
}

// bury drops the empty mirrors that no packet can overtake any more.
func (c *Client) bury() {
	for c.tombstones.Len() > 0 && c.tombstones.First().tick+channel.MaxTicks < c.latest {
		t := c.tombstones.Pop()
		c.held -= tombstoneBytes
		if m := t.mirror; m.packet == t.packet && m.generation == 0 && c.mirrors.get(m.slot) == m && m.todo == 0 {
			c.mirrors.remove(m)
			c.held -= mirrorBytes
		}
	}
}
