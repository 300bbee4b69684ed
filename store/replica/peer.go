package replica

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/form"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/store"
)

// A Peer is the server's side of one client: what that may see, and what it is known to have.
// It is for one goroutine at a time. Its time and memory follow what it sees and what changes there.
type Peer struct {
	census *form.Census // nil once it has left
	id     uint32

	// What the game has asked for.
	seen, owned []ids.ID
	seesAll     bool
	newSight    bool // one of those has changed since the last sync
	missing     bool // they name an entity that the census lacks

	links     []link
	slots     []uint32 // beside links: the slot of the entity, or unseen
	marks     []mark   // beside links
	guess     linkID   // the one after the last that was asked for, which is often the next
	index     map[uint32]linkID
	freeLinks []linkID
	unsettled []linkID // those with a since, and some that have just lost it

	synced  uint64 // the tick of the last sync
	round   uint64 // counts the syncs
	since   uint64 // the earliest tick of which this round may have news
	settled uint64
	touched []linkID // working memory of a sync
	flipped bool     // in this round, something has entered or left sight

	// The links that have something to send, the owned ones first.
	urgent, others queue[linkID]
	promoted       bool // one of the others has become owned
	neglected      int  // ticks for which the others have waited without a turn

	flight   flight
	lastTick uint64 // of the last packet
	heard    bool   // an ack has come

	filtered, delta, record []byte // working memory
	runs                    []wire.Run
}

// See replaces what the peer sees with exactly these entities, and not their children, from the next call of Next on. It copies
// the list, which may name dead entities, and entities that the next Update will find. A list that is as it was costs next to nothing.
func (p *Peer) See(ids []store.ID) {
	p.newSight, p.seesAll = p.newSight || p.seesAll, false
	p.replace(&p.seen, ids)
}

// SeeAll has the peer see every entity, present and future, until the next See.
func (p *Peer) SeeAll() { p.newSight, p.seesAll = p.newSight || !p.seesAll, true }

// Own replaces the entities whose private fields the peer is sent, as See does. It sees these too, and is sent them first.
func (p *Peer) Own(ids ...store.ID) { p.replace(&p.owned, ids) }

func (p *Peer) replace(old *[]ids.ID, list []store.ID) {
	if given := mem.Cast[ids.ID](list); !slices.Equal(*old, given) {
		*old, p.newSight = append((*old)[:0], given...), true
	}
}

// Leave gives the peer's memory back. From then on Next has nothing to send, and Ack ignores what it is given.
func (p *Peer) Leave() {
	for p.flight.packets.len() > 0 {
		p.flight.drop()
	}
	for i := range p.links {
		l := &p.links[i]
		l.abandon()
		l.image.Release()
		l.base.Release()
	}
	*p = Peer{}
}
