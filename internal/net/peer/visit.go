package peer

import (
	"math"
	"slices"
	"sync"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/encoded"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/world"
)

// A visit is a peer's state for one world. It ties the parts together, and keeps them in step with the world. After a
// sync, exactly the entities that the sight covers have a seen link, and every link with news for the client is due.
type visit struct {
	world *encoded.World
	stamp wire.Stamp
	// epoch is a tick of the world from just before the visit, and origin is the time on the sender's clock at that
	// tick.
	epoch, origin uint64
	synced        uint64 // the tick of the world up to which the links are up to date
	sentTick      uint64 // the tick of the last packet

	sight     Sight
	links     links
	ledger    ledger
	queue     queue
	transfers transfers
	views     views
	path      path
	mentions  mentions
	tickets   tickets

	sender    *channel.Sender
	isAcked   bool            // an ack has arrived that the client wrote during this visit
	catalog   *wire.Catalog   // the world's catalog at the time of the first packet
	described map[uint32]bool // the checksums whose descriptions have been posted
}

// newVisit begins a visit to w. now is the current time on the sender's clock.
func newVisit(w *encoded.World, c *connection, now uint64) *visit {
	sender := &c.sender
	epoch := max(w.Tick(), 1) - 1
	v := &visit{world: w, stamp: wire.StampOf(c.id, c.moves), epoch: epoch, origin: now, synced: epoch, sender: sender}
	v.sight = Sight{world: w, links: &v.links}
	v.queue = queue{links: &v.links}
	v.transfers = transfers{links: &v.links, sender: sender}
	v.ledger = ledger{links: &v.links, queue: &v.queue, transfers: &v.transfers, sender: sender}
	v.ledger.epoch, v.ledger.oldest = epoch, sender.Newest()+1
	v.mentions = mentions{links: &v.links, era: w.Era()}
	v.views = views{world: w, links: &v.links, ledger: &v.ledger}
	v.path = path{links: &v.links, transfers: &v.transfers}
	return v
}

// now returns the time by the sender's clock, which counts the ticks of the connection.
func (v *visit) now() uint64 { return v.origin + v.world.Tick() - v.epoch }

// isWornOut reports whether ticks or packet numbers have outgrown the 32-bit fields of a link.
func (v *visit) isWornOut() bool {
	return max(v.world.Tick()-v.epoch, v.sender.Newest()) >= math.MaxUint32-1
}

// isDone reports whether there is nothing more to send in this tick.
func (v *visit) isDone() bool {
	hasReady := v.queue.firstUrgent() != none || v.queue.firstOther() != none
	return v.sentTick == v.world.Tick() && !hasReady && !v.sender.HasPieces()
}

func (v *visit) needsSync() bool {
	return v.synced != v.world.Tick() || v.sight.isNew || v.ledger.hasLoss
}

// sync brings the links up to date with the acks, the encoded world and the sight. On the first sync of a tick it also
// posts the outgoing messages, unless mail is nil.
//
// Changes are judged by the old sight, before the new sight is applied. That way a client cannot tell from a record
// that a reference has changed from one hidden entity to another.
func (v *visit) sync(w *workspace, mail *mail) {
	tick := v.world.Tick()
	w.isNewTick = v.synced != tick
	if v.catalog == nil {
		v.catalog = v.world.Types().Catalog()
	}
	v.path.restart()
	w.changed = v.ledger.settle(w.changed[:0], v.world, v.synced, v.origin)
	v.noticeChanges(w)
	if v.sight.needsSurvey(v.synced) {
		v.followSight(w)
	}
	v.views.reviewAll(w)
	v.ledger.forgetLeavers(v.now() - max(v.sender.HeardAt, v.origin))
	v.mentions.follow(v.world)
	v.synced = tick
	v.queue.unpark()
	if !w.isNewTick {
		return
	}
	v.tickets.expire(&v.links, v.world, v.ledger.settledTick())
	if mail != nil {
		mail.post(v)
	}
	v.queue.beginTick(w)
}

func (v *visit) noticeChanges(w *workspace) {
	w.reshaped, w.withSecrets = w.reshaped[:0], w.withSecrets[:0]
	synced := v.synced
	for _, i := range w.changed {
		l := &v.links.all[i]
		s := v.world.Summary(l.id.Index())
		if s.ShapedAt > synced {
			w.reshaped = append(w.reshaped, i)
			continue
		}
		if s.PublicAt > synced {
			v.ledger.markDirty(i)
		}
		if s.HasSecrets && v.world.Entities()[l.id.Index()].SecretAt > synced {
			w.withSecrets = append(w.withSecrets, i)
		}
	}
	for _, i := range w.withSecrets {
		v.noticeSecrets(w, i)
	}
	for _, i := range w.reshaped {
		v.reshape(w, i)
	}
}

// noticeSecrets handles a link whose entity has a change that not every peer may see.
func (v *visit) noticeSecrets(w *workspace, i linkID) {
	l := &v.links.all[i]
	e := v.world.Find(l.id)
	for b, f := range e.Kind.Blobs {
		if !f.IsPersonal && !e.Kind.Withholds(f, l.audiences) && e.Cells[b].ChangedAt > v.synced {
			v.ledger.markDirty(i)
		}
	}
	v.views.review(w, i, true)
}

// reshape handles a link whose entity has died, gone off or on, or changed type.
func (v *visit) reshape(w *workspace, i linkID) {
	l := &v.links.all[i]
	e := v.world.Find(l.id)
	if e == nil || e.BornAt > v.synced {
		v.sight.noteReshaped(nil)
		v.leave(w, i, dead)
		return
	}
	v.sight.noteReshaped(e)
	l.audiences &= encoded.Owners // the other bits stood for audiences of the entity's former kind
	v.views.drop(i)
	v.views.noteOwnChange(i)
	v.ledger.restart(i)
	v.views.reviewLater(w, i)
}

func (v *visit) followSight(w *workspace) {
	w.wishes = v.sight.survey(w.wishes, func(id ids.ID) linkID {
		i := v.ledger.enter(id)
		v.mentions.enter(i, v.world.Find(id))
		v.views.noteFlip(w, id)
		v.views.reviewLater(w, i)
		return i
	})
	for i, wish := range w.wishes {
		switch l := &v.links.all[i]; {
		case l.isSeen() && !wish.isSeen:
			v.leave(w, linkID(i), hidden)
		case l.audiences != wish.audiences:
			v.setAudiences(w, linkID(i), wish.audiences)
		}
	}
}

func (v *visit) leave(w *workspace, i linkID, reason linkState) {
	l := &v.links.all[i]
	v.views.noteFlip(w, l.id)
	v.views.forget(i)
	v.mentions.leave(i, v.world)
	v.transfers.forget(i)
	if l.audiences&encoded.Owners != 0 {
		v.queue.noteOwner(i, false)
	}
	l.audiences = 0
	v.ledger.leave(i, reason)
}

func (v *visit) setAudiences(w *workspace, i linkID, to encoded.Audiences) {
	l := &v.links.all[i]
	changed := l.audiences ^ to
	l.audiences = to
	// Edits and pieces that are in flight may reveal data that the peer may no longer see.
	hasLargeParts := v.transfers.has(i) || v.views.hasLargeBlobs(i)
	if changed&(encoded.Owners|v.world.Find(l.id).Kind.Gated) != 0 || hasLargeParts {
		v.views.drop(i)
		v.ledger.restart(i)
	}
	if changed&encoded.Owners != 0 {
		v.queue.noteOwner(i, to&encoded.Owners != 0)
	}
	w.newAudiences = append(w.newAudiences, i)
}

// mention translates an ID for a message to the client. era is the era in which the game supplied the ID.
func (v *visit) mention(id ids.ID, era world.Era, isReliable bool) ids.ID {
	mention, i := v.mentions.of(id, era)
	if i != none && isReliable {
		v.ledger.markDirty(i) // the client holds the message until it has a record of this tick, even an empty one
	}
	return mention
}

// describe answers a request from the client. It sends the descriptions of the types with the given checksum, and of
// the whole catalog if that has the checksum. Each checksum is answered only once.
func (v *visit) describe(checksum uint32) {
	types := v.world.Types().With(checksum)
	isCatalog := v.catalog != nil && checksum == v.catalog.Sums.Checksum()
	if isCatalog {
		types = slices.Concat(types, v.catalog.Types)
	}
	if v.described[checksum] || types == nil && !isCatalog {
		return
	}
	if v.described == nil {
		v.described = map[uint32]bool{}
	}
	v.described[checksum] = true
	v.sender.Post(wire.DescriptionsParcel(wire.DescriptionParcel, checksum, types), channel.Urgent, channel.Reliable)
}

// A workspace is the working memory of one call of Next. Peers share a pool of workspaces, to save memory.
type workspace struct {
	isNewTick                      bool     // this is the peer's first sync in the tick
	changed, reshaped, withSecrets []linkID // links, by the sort of change in the encoded world
	wishes                         []wish
	weights                        []float32
	// The views of these links have yet to be reviewed. So have the views that refer to an entity in flipped, which
	// holds the entities that have entered or left sight.
	unreviewed, newAudiences []linkID
	flipped                  map[ids.ID]bool

	viewer viewer
	packer packer
}

var workspaces = sync.Pool{New: func() any {
	w := &workspace{flipped: map[ids.ID]bool{}}
	w.viewer.init()
	w.packer.records.viewer = &w.viewer
	return w
}}

// release returns the workspace to the pool. It first clears the viewer's pointers, so that the pool keeps no peer
// alive.
func (w *workspace) release() {
	w.viewer.turnAway()
	workspaces.Put(w)
}
