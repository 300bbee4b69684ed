package peer

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/encoded"
	"github.com/entities/entities/internal/track"
	"github.com/entities/entities/internal/world"
)

// A Sight is what the game has asked a peer to see. From that, a survey works out which links should exist, and which
// audiences the peer belongs to for each.
type Sight struct {
	world                *encoded.World
	links                *links
	seen, seenOff, owned grant
	revealed             []grant
	seesAll              bool

	isNew     bool // the sight has changed since the last survey
	isMissing bool // the sight names an entity that the encoded world lacks, or that is off
	isAhead   bool // a list was given after a load or a rollback that the encoded world has not yet seen
}

// A grant is one list of entities that the game has given to See, SeeDisabled, Own or Reveal.
type grant struct {
	ids      []ids.ID
	era      world.Era // the era in which the game gave the list
	audience string
}

// A wish is the state that the sight wants one link to have.
type wish struct {
	isSeen    bool
	audiences encoded.Audiences
}

// See is replica.Peer.See. Like the other exported methods, it does nothing if s is nil.
func (s *Sight) See(list []ids.ID) {
	if s != nil {
		s.isNew = s.isNew || s.seesAll
		s.seesAll = false
		s.give(&s.seen, list)
	}
}

// SeeAll is replica.Peer.SeeAll.
func (s *Sight) SeeAll() {
	if s != nil {
		s.isNew = s.isNew || !s.seesAll
		s.seesAll = true
	}
}

// SeeDisabled is replica.Peer.SeeDisabled.
func (s *Sight) SeeDisabled(list []ids.ID) {
	if s != nil {
		s.give(&s.seenOff, list)
	}
}

// Own is replica.Peer.Own.
func (s *Sight) Own(list []ids.ID) {
	if s != nil {
		s.give(&s.owned, list)
	}
}

// Reveal is replica.Peer.Reveal.
func (s *Sight) Reveal(audience string, list []ids.ID) {
	if s == nil {
		return
	}
	i := slices.IndexFunc(s.revealed, func(g grant) bool { return g.audience == audience })
	if i < 0 {
		i = len(s.revealed)
		s.revealed = append(s.revealed, grant{audience: audience})
	}
	s.give(&s.revealed[i], list)
}

func (s *Sight) give(g *grant, list []ids.ID) {
	if era := s.world.Source().Era(); era != g.era || len(list) != len(g.ids) || !mem.SameBytes(list, g.ids) {
		g.ids = track.Fitted(append(g.ids[:0], list...), len(list))
		g.era = era
		s.isNew = true
	}
}

// needsSurvey reports whether the links, which agreed with the sight at the tick synced, may no longer agree with it.
func (s *Sight) needsSurvey(synced uint64) bool {
	hasCaughtUp := s.isAhead && s.world.Tick() != synced
	mayCoverMore := s.world.WidenedAt() > synced && (s.isMissing || s.revealed != nil)
	return s.isNew || hasCaughtUp || mayCoverMore
}

// noteReshaped notes that an entity in sight has gone off or on, or has changed type. e is nil if the entity has died.
func (s *Sight) noteReshaped(e *encoded.Entity) {
	s.isMissing = s.isMissing || e == nil
	s.isNew = s.isNew || e != nil && (s.revealed != nil || e.IsOff)
}

// survey returns a wish for each link, indexed by linkID, and reuses the memory of wishes. It calls enter for each
// entity that should be seen and is not in sight yet.
func (s *Sight) survey(wishes []wish, enter func(ids.ID) linkID) []wish {
	s.isNew, s.isMissing, s.isAhead = false, s.seesAll, false
	wishes = mem.Lengthen(wishes[:0], len(s.links.all))
	if s.seesAll {
		wishes = s.markAll(wishes, enter)
	} else {
		wishes = s.mark(wishes, &s.seen, enter)
	}
	wishes = s.mark(wishes, &s.seenOff, enter)
	wishes = s.mark(wishes, &s.owned, enter)
	s.admit(wishes, &s.owned)
	for i := range s.revealed {
		s.admit(wishes, &s.revealed[i])
	}
	return wishes
}

// covers reports whether id, as listed in the grant, means the entity that has this ID in the encoded world. After a
// load or a rollback, the same ID may mean two different entities.
func (s *Sight) covers(g *grant, id ids.ID) bool {
	switch e := s.world.Find(id); {
	case s.world.Era().Before(g.era): // the ID may mean an entity that the next Update will find in e's place
		s.isAhead = true
	case e == nil:
		s.isMissing = true
	default:
		return !g.era.Before(e.HeldSince)
	}
	return false
}

func (s *Sight) mark(wishes []wish, g *grant, enter func(ids.ID) linkID) []wish {
	next := 0 // lists change little between ticks, so the link after the previous one is a good guess
	for _, id := range g.ids {
		if g == &s.seen && s.world.IsOff(id) {
			s.isMissing = true
			continue
		}
		i, all := linkID(next), s.links.all
		if next >= len(all) || all[next].id != id || !all[next].isSeen() {
			i = s.links.ofSeen(id)
		}
		if i == none {
			if !s.covers(g, id) {
				continue
			}
			i = enter(id)
			wishes = mem.Lengthen(wishes, len(s.links.all))
		}
		wishes[i].isSeen = true
		next = int(i) + 1
	}
	return wishes
}

func (s *Sight) markAll(wishes []wish, enter func(ids.ID) linkID) []wish {
	entities := s.world.Entities()
	for slot := range entities {
		if id := entities[slot].ID; !id.IsZero() && !entities[slot].IsOff {
			i := s.links.ofSeen(id)
			if i == none {
				i = enter(id)
				wishes = mem.Lengthen(wishes, len(s.links.all))
			}
			wishes[i].isSeen = true
		}
	}
	return wishes
}

// admit adds the grant's audience to the wish of each entity that is in the grant and is to be seen.
func (s *Sight) admit(wishes []wish, g *grant) {
	for _, id := range g.ids {
		i := s.links.ofSeen(id)
		if i == none || !wishes[i].isSeen {
			continue
		}
		audience := s.world.Find(id).Kind.Audience(g.audience)
		if s.links.all[i].audiences&audience != 0 || s.covers(g, id) {
			wishes[i].audiences |= audience
		}
	}
}
