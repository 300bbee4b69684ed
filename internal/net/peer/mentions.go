package peer

import (
	"cmp"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/encoded"
	"github.com/entities/entities/internal/world"
)

// mentions translates the IDs in messages and inputs. A mention is an ID with the entity's alias in place of its
// generation (see wire.Identity), so that an ID in transit cannot come to name a different entity. An entity can be
// mentioned only if the peer sees it, or has seen it in the last channel.MaxTicks ticks.
type mentions struct {
	links   *links
	era     world.Era         // the era to which the IDs in links and leavings belong
	aliases map[linkID]uint32 // only for the seen links whose alias differs from their generation

	leavings mem.Queue[leaving]
	// These index the latest leaving of each entity. They are built when they are first needed.
	byID, byMention map[ids.ID]leaving
}

// A leaving is an entity that has left sight.
type leaving struct {
	id    ids.ID
	alias uint32
	tick  uint32 // the low 32 bits of the tick at which the entity left
}

func (l leaving) mention() ids.ID { return ids.New(l.id.Index(), l.alias) }

// enter notes the entity of a link that has come into sight.
func (m *mentions) enter(i linkID, e *encoded.Entity) {
	if e.Alias == e.ID.Generation() {
		return
	}
	if m.aliases == nil {
		m.aliases = map[linkID]uint32{}
	}
	m.aliases[i] = e.Alias
}

// leaving returns the leaving that a seen link would have if it left sight at tick.
func (m *mentions) leaving(i linkID, tick uint64) leaving {
	id := m.links.all[i].id
	return leaving{id, cmp.Or(m.aliases[i], id.Generation()), uint32(tick)}
}

// leave remembers the entity of a link. Call it during a sync with w, just before the link leaves sight.
func (m *mentions) leave(i linkID, w *encoded.World) {
	l := m.leaving(i, w.Tick())
	delete(m.aliases, i)
	if !m.era.Agrees(w.Era(), l.id) {
		return
	}
	m.leavings.Push(l)
	if m.byID != nil {
		m.byID[l.id], m.byMention[l.mention()] = l, l
	}
}

// follow is called at the end of a sync. It forgets the leavings that are too old, and the leavings whose IDs a load or
// a rollback may have given to other entities.
func (m *mentions) follow(w *encoded.World) {
	tick := w.Tick()
	if m.era != w.Era() {
		m.leavings.DeleteFunc(func(l leaving) bool { return !m.era.Agrees(w.Era(), l.id) })
		m.era, m.byID, m.byMention = w.Era(), nil, nil
	}
	for m.leavings.Len() > 0 && uint32(tick)-m.leavings.First().tick >= channel.MaxTicks {
		old := m.leavings.Pop()
		if m.byID[old.id] == old {
			delete(m.byID, old.id)
		}
		if m.byMention[old.mention()] == old {
			delete(m.byMention, old.mention())
		}
	}
}

func (m *mentions) index() {
	if m.byID != nil {
		return
	}
	m.byID, m.byMention = map[ids.ID]leaving{}, map[ids.ID]leaving{}
	for _, l := range m.leavings.All() {
		m.byID[l.id], m.byMention[l.mention()] = l, l
	}
}

// of returns the mention to send for an ID that the game supplied in the given era, or zero if the entity cannot be
// mentioned. It also returns the entity's link if the entity is in sight, and otherwise none.
func (m *mentions) of(id ids.ID, era world.Era) (ids.ID, linkID) {
	if !era.Agrees(m.era, id) {
		return ids.ID{}, none
	}
	if i := m.links.ofSeen(id); i != none {
		return m.leaving(i, 0).mention(), i
	}
	m.index()
	return m.byID[id].mention(), none
}

// meant returns the ID of the entity that the client has mentioned. It returns zero if the mention is unknown, or if
// the ID may by now name a different entity.
func (m *mentions) meant(mention ids.ID) ids.ID {
	var l leaving
	if i := m.links.inSlot(mention.Index()); i != none && m.links.all[i].isSeen() {
		l = m.leaving(i, 0)
	}
	if l.mention() != mention {
		m.index()
		l = m.byMention[mention]
	}
	if !m.era.StillNames(l.id) {
		return ids.ID{}
	}
	return l.id
}
