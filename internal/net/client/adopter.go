package client

import (
	"math"

	"github.com/entities/entities/internal/net/history"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/track"
)

// An adopter applies parsed records to the mirrors, and schedules the resulting changes to the world with the updater.
// It cannot fail, and runs none of the game's code.
type adopter struct {
	parser      *parser
	mirrors     *mirrors
	updater     *updater
	despawner   *despawner
	predictions *predictions
	histories   *history.Recorders
	stillUntil  uint64 // every entity is known to have had its mirror's values until this tick
}

// adopt applies a record that was made for the given packet and tick. It ignores the record if the slot already has a
// record from the same packet or a later one.
func (a *adopter) adopt(r *record, packet, tick uint64) {
	m := r.mirror
	if m == nil {
		m = a.mirrors.ensure(r.slot)
	}
	if packet <= m.packet {
		return
	}
	m.packet = packet
	switch r.kind {
	case wire.Whole:
		a.adoptIdentity(m, &a.parser.identities[r.identity], tick)
	case wire.Hidden, wire.Died:
		a.vacate(m, r.kind == wire.Died, tick)
	}
	var todo task
	if r.times.Changed > m.tick {
		todo = restoreAll
	}
	stillUntil := max(m.tick, a.stillUntil, r.times.Rested)
	m.span = uint8(min(tick-min(stillUntil, tick), math.MaxUint8))
	m.tick = max(m.tick, tick)
	if !m.isShown() {
		return
	}
	words := m.words()
	for _, w := range a.parser.words[r.firstWord:r.endWord] {
		if words[w.index] != w.bits {
			words[w.index] = w.bits
			todo = restoreAll
		}
	}
	for i := r.firstBlob; i < r.endBlob; i++ {
		todo |= a.adoptBlob(m, &a.parser.blobs[i])
	}
	if r.view != 0 || r.kind == wire.Whole {
		todo |= a.adoptView(m, &a.parser.views[r.view])
	}
	a.updater.schedule(m, todo)
}

func (a *adopter) adoptIdentity(m *mirror, e *identity, tick uint64) {
	if m.generation != 0 && (!m.is(&e.sent) || !e.shape.isShown()) {
		a.vacate(m, !m.is(&e.sent), tick)
	}
	if m.shape != e.shape || m.generation == 0 {
		a.mirrors.reshape(m, e.shape)
		a.updater.schedule(m, restoreAll)
	}
	m.generation, m.rest.alias = e.sent.Generation, e.sent.Alias
	a.mirrors.budget.hold(int64(len(e.label) - len(m.rest.label)))
	m.rest.label = e.label
	if e.sent.IsOwned != a.mirrors.owned[m] || e.sent.IsOff != m.isOff {
		m.isOff = e.sent.IsOff
		a.updater.schedule(m, restoreAll)
	}
	delete(a.mirrors.owned, m)
	if e.sent.IsOwned {
		a.mirrors.owned[m] = true
	}
	if e.sent.Ticket.N == 0 {
		return
	}
	if local := a.predictions.meet(m, e.sent.Ticket, a.mirrors, a.despawner); !local.IsZero() {
		a.updater.bind(m, local)
		a.updater.schedule(m, restoreAll|move)
	}
}

func (a *adopter) adoptBlob(m *mirror, news *newBlob) task {
	b := &m.rest.blobs[news.leaf.Index]
	b.data = track.Fitted(append(b.data[:0], news.data...), len(news.data))
	b.isStale = true
	if news.leaf.IsText {
		*m.text(news.leaf) = string(b.data)
	}
	a.mirrors.budget.hold(news.cost - b.cost)
	b.cost = news.cost
	if !news.leaf.IsPersonal {
		return restoreAll
	}
	a.mirrors.references.set(m, b, a.parser.references[news.firstReference:news.endReference])
	return refresh // adoptView adds restoreAll if the revision shows that the entity itself has changed
}

func (a *adopter) adoptView(m *mirror, view *wire.View) (todo task) {
	if view.Revision != m.rest.revision {
		m.rest.revision = view.Revision
		todo = restoreAll
	}
	if view.Parent != m.rest.parent.id || view.Rank != m.rest.rank {
		a.mirrors.references.setParent(m, view.Parent)
		m.rest.rank = view.Rank
		todo |= move
	}
	return todo
}

// vacate empties a mirror whose entity is gone at tick, and schedules the despawn of its local entity.
func (a *adopter) vacate(m *mirror, hasDied bool, tick uint64) {
	remote := m.remote()
	a.despawner.dismiss(a.mirrors.departureOf(m, hasDied))
	a.histories.End(m.local, tick)
	a.mirrors.empty(m, tick)
	a.updater.refreshReferrers(remote)
}

// sweep vacates every mirror whose last record is from before the given packet. See wire.Header.Sweep.
func (a *adopter) sweep(packet, tick uint64) {
	for _, m := range a.mirrors.bySlot.sorted() {
		if m.packet < packet && m.generation != 0 {
			a.vacate(m, false, tick)
		}
	}
}
