package replica

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/track"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// sight is what the game has asked a peer to see.
type sight struct {
	seen, owned grant
	revealed    []grant
	seesAll     bool

	isNew     bool // it has changed since the links were last made to agree
	isMissing bool // it names an entity that the encoded world lacks, or one that is off
	isAhead   bool // it is from after a load or a rollback that the encoded world has not seen
}

// A grant is one list of entities.
type grant struct {
	ids      []ids.ID
	rewinds  uint64 // of the world, when it was given
	audience string
}

// See replaces what the peer sees with exactly these entities, and not their children, from the next call of Next on.
// It copies the list, which may name dead entities, and entities that the next Update will find. A list that is as it
// was costs next to nothing.
//
// An entity that is off is out of sight, unless [Peer.Own] names it.
// If a later Load, Restore or Apply gives one of the IDs to another entity, that is not seen until the next call.
func (p *Peer) See(ids []store.ID) {
	p.isNew = p.isNew || p.seesAll
	p.seesAll = false
	p.grant(&p.seen, ids)
}

// SeeAll has the peer see every enabled entity, present and future, until the next See.
func (p *Peer) SeeAll() {
	p.isNew = p.isNew || !p.seesAll
	p.seesAll = true
}

// Own replaces the entities whose private fields the peer is sent, as See does. It sees these too, and is sent them
// first, as it is the news that it no longer owns one. One that is off arrives too, and is disabled on the client.
func (p *Peer) Own(ids ...store.ID) { p.grant(&p.owned, ids) }

// Reveal replaces the entities whose fields tagged private=audience the peer is sent, as See does. It gives no sight of
// them. It panics if the audience is empty.
func (p *Peer) Reveal(audience string, ids []store.ID) {
	if audience == "" {
		world.Panicf(`replica.Peer.Reveal: the audience is empty; pass "team" for the fields tagged private=team`)
	}
	i := slices.IndexFunc(p.revealed, func(g grant) bool { return g.audience == audience })
	if i < 0 {
		i = len(p.revealed)
		p.revealed = append(p.revealed, grant{audience: audience})
	}
	p.grant(&p.revealed[i], ids)
}

func (p *Peer) grant(g *grant, list []store.ID) {
	if p.server == nil {
		return
	}
	given := mem.Cast[ids.ID](list) // store.ID is declared from ids.ID
	rewinds := p.server.w.Rewinds()
	if rewinds != g.rewinds || len(given) != len(g.ids) || !mem.SameBytes(given, g.ids) {
		g.ids = track.Resized(g.ids, len(given))
		copy(g.ids, given)
		g.rewinds = rewinds
		p.isNew = true
	}
}

// covered returns the entity that a grant newly covers by an ID, or nil.
func (p *Peer) covered(g *grant, id ids.ID) *entity {
	switch e := p.server.find(id); {
	case g.rewinds > p.server.rewinds: // the ID may mean an entity that the encoded world has yet to find in this one's place
		p.isAhead = true
	case e == nil:
		p.isMissing = true
	case e.heldSince <= g.rewinds:
		return e
	}
	return nil
}

// look makes the links agree with the sight.
func (p *Peer) look(w *workspace) {
	p.isNew, p.isMissing, p.isAhead = false, p.seesAll, false
	if p.seesAll {
		p.markAll(w)
	} else {
		p.mark(w, &p.seen)
	}
	p.mark(w, &p.owned)
	w.audiences = mem.Lengthen(w.audiences[:0], len(p.all))
	p.admit(w, &p.owned)
	for i := range p.revealed {
		p.admit(w, &p.revealed[i])
	}
	for i := range p.all {
		switch l := &p.all[i]; {
		case l.state&(seen|marked) == seen:
			p.depart(w, linkID(i), 0)
		case l.audiences != w.audiences[i]:
			p.setAudiences(w, linkID(i), w.audiences[i])
		}
		p.all[i].state &^= marked
	}
}

// mark marks the links of what a grant covers, and adds those that are missing.
func (p *Peer) mark(w *workspace, g *grant) {
	next := 0 // lists change little, so the link after the last is a good guess
	for _, id := range g.ids {
		if g != &p.owned && p.server.hasOff && p.server.isOff(id) {
			p.isMissing = true
			continue
		}
		i := linkID(next)
		if next >= len(p.all) || p.all[next].id != id || p.all[next].state&seen == 0 {
			i = p.ofSeen(id)
		}
		if i < 0 {
			if p.covered(g, id) == nil {
				continue
			}
			i = p.enterSight(w, id)
		}
		p.all[i].state |= marked
		next = int(i) + 1
	}
}

func (p *Peer) markAll(w *workspace) {
	for slot := range p.server.entities {
		if id := p.server.entities[slot].id; !id.IsZero() && !p.server.entities[slot].isOff {
			i := p.ofSeen(id)
			if i < 0 {
				i = p.enterSight(w, id)
			}
			p.all[i].state |= marked
		}
	}
}

// admit adds the audience of a grant to those that the marked links are to have.
func (p *Peer) admit(w *workspace, g *grant) {
	for _, id := range g.ids {
		i := p.ofSeen(id)
		if i < 0 || p.all[i].state&marked == 0 {
			continue
		}
		audience := p.server.find(id).kind.audience(g.audience)
		if p.all[i].audiences&audience != 0 || p.covered(g, id) != nil {
			w.audiences[i] |= audience
		}
	}
}

func (p *Peer) enterSight(w *workspace, id ids.ID) linkID {
	i := p.inSlot(id.Index())
	if i < 0 {
		i = p.add(id)
	}
	l := &p.all[i]
	if l.state&leaving != 0 {
		p.leavers--
	}
	l.id = id
	l.state = l.state&^(leaving|died) | seen | fresh
	p.restart(i)
	w.flip(p, id)
	w.reviewLater(p, i)
	return i
}

// depart takes an entity out of sight. The reason is died, or 0.
func (p *Peer) depart(w *workspace, i linkID, reason linkState) {
	l := &p.all[i]
	w.flip(p, l.id)
	p.recent.add(l.id, uint32(p.server.tick-p.epoch))
	p.dropView(i)
	if int(i) < len(p.views) {
		p.views[i] = view{}
	}
	if l.audiences&owners != 0 {
		p.disown(i)
	}
	l.audiences = 0
	l.state &^= seen | fresh | isLarge
	if l.state&known == 0 {
		p.release(i)
		return
	}
	l.state |= leaving | reason
	p.leavers++
	p.restart(i)
}

func (p *Peer) setAudiences(w *workspace, i linkID, to audiences) {
	l := &p.all[i]
	changed := l.audiences ^ to
	l.audiences = to
	// Edits and pieces that are under way may tell of what is no longer the peer's to know.
	if changed&(owners|p.server.find(l.id).kind.gated) != 0 || l.state&hasExtras != 0 {
		p.dropView(i)
		p.restart(i)
	}
	if changed&to&owners != 0 {
		p.urgent.Push(i)
	} else if changed&owners != 0 {
		p.disown(i)
	}
	w.audienceChanges = append(w.audienceChanges, i)
}
