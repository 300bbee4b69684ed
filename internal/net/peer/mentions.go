package peer

import (
	"cmp"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/encoded"
	"github.com/entities/entities/internal/world"
)

// mentions translates the IDs in messages and inputs. There an entity goes by its alias, so that no ID can come to name a
// newcomer on its way. Only those can be named that the peer sees, or has seen in the last channel.MaxTicks.
type mentions struct {
	links   *links
	era     world.Era         // in which the IDs of the links and of the leavings name their entities
	aliases map[linkID]uint32 // of the seen links whose alias is not their generation

	leavings mem.Queue[leaving]
	// These have the latest leaving of each entity. They are made when they are first needed.
	byID, byMention map[ids.ID]leaving
}

// A leaving is an entity that has left sight.
type leaving struct {
	id    ids.ID
	alias uint32
	tick  uint32 // its low bits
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

// leaving returns what a seen link would be if it left at a tick.
func (m *mentions) leaving(i linkID, tick uint64) leaving {
	id := m.links.all[i].id
	return leaving{id, cmp.Or(m.aliases[i], id.Generation()), uint32(tick)}
}

// leave comes before a link leaves sight, in a sync with a world.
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

// follow ends a sync. It forgets the leavings that are too old, and those whose IDs may have passed to others.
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

// of returns what to send for an ID that the game gave in an era, or zero. It also returns the link, if that is seen.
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

// meant returns the ID of the entity that the client has mentioned. It is zero if that may by now be another's.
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
