package peer

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/encoded"
	"github.com/entities/entities/internal/track"
	"github.com/entities/entities/internal/world"
)

// A Sight is what the game has asked a peer to see. It works out which links there should be, and their audiences.
type Sight struct {
	world                *encoded.World
	links                *links
	seen, seenOff, owned grant
	revealed             []grant
	seesAll              bool

	isNew     bool // it has changed since the last survey
	isMissing bool // it names an entity that the encoded world lacks, or one that is off
	isAhead   bool // it is from after a load or a rollback that the encoded world has not seen
}

// A grant is one list of entities.
type grant struct {
	ids      []ids.ID
	era      world.Era // in which it was given
	audience string
}

// A wish is what a sight says of one link.
type wish struct {
	isSeen    bool
	audiences encoded.Audiences
}

// See is replica.Peer.See. Like those that follow, it does nothing for a nil Sight.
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

// needsSurvey reports whether links that agreed with the sight at a tick may no longer do so.
func (s *Sight) needsSurvey(synced uint64) bool {
	hasCaughtUp := s.isAhead && s.world.Tick() != synced
	mayCoverMore := s.world.WidenedAt() > synced && (s.isMissing || s.revealed != nil)
	return s.isNew || hasCaughtUp || mayCoverMore
}

// noteReshaped notes that an entity in sight has been switched or become another type. If it has died, e is nil.
func (s *Sight) noteReshaped(e *encoded.Entity) {
	s.isMissing = s.isMissing || e == nil
	s.isNew = s.isNew || e != nil && (s.revealed != nil || e.IsOff)
}

// survey returns a wish for each link, in the memory of the given ones. It calls enter for each entity that is to be
// seen and has no link yet.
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

// covers reports whether a grant names the entity that has an ID in the encoded world.
func (s *Sight) covers(g *grant, id ids.ID) bool {
	switch e := s.world.Find(id); {
	case s.world.Era().Before(g.era): // the ID may mean an entity that the encoded world has yet to find in this one's place
		s.isAhead = true
	case e == nil:
		s.isMissing = true
	default:
		return !g.era.Before(e.HeldSince)
	}
	return false
}

func (s *Sight) mark(wishes []wish, g *grant, enter func(ids.ID) linkID) []wish {
	next := 0 // lists change little, so the link after the last is a good guess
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

// admit adds the audience of a grant to the wishes for those of its entities that are seen.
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
