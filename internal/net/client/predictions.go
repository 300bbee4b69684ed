package client

import (
	"cmp"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/world"
)

// predictions tracks the entities that the game has given to Expect. Each waits to be taken over by the mirror of the
// server's entity with the same ticket. If the game despawns a predicted entity, before or after the takeover, the
// client does not respawn it until the server has had time to despawn it too.
type predictions struct {
	world    *world.World
	all      []*prediction // in the order of the calls of Expect
	expected map[wire.Ticket]*prediction
	last     wire.Ticket
}

type prediction struct {
	ticket wire.Ticket
	local  ids.ID
	era    world.Era // the era to which local belongs
	table  *world.Table
	mirror *mirror // the mirror that has taken the entity over, or nil
	// isSpent is set once the game has despawned the entity. spentInput and spentTick are the latest input and the
	// latest tick at that time.
	isSpent               bool
	spentInput, spentTick uint64
}

// graceTicks is how many ticks the server has to despawn a predicted entity. They count from when the server plays the
// input at which the client despawned the entity.
const graceTicks = 8

// expect adds a prediction for local, with the next ticket of the given input.
func (p *predictions) expect(local ids.ID, input uint64) {
	p.last = p.last.Next(input)
	table, _ := p.world.Find(local)
	if table == nil {
		return
	}
	if p.expected == nil {
		p.expected = map[wire.Ticket]*prediction{}
	}
	p.expected[p.last] = &prediction{ticket: p.last, local: local, era: p.world.Era(), table: table}
	p.all = append(p.all, p.expected[p.last])
}

// meet is called when a mirror's entity arrives with a ticket. It returns the predicted entity that the mirror should
// take over, which may be dead, or zero if there is none.
func (p *predictions) meet(m *mirror, t wire.Ticket, all *mirrors, d *despawner) ids.ID {
	e := p.expected[t]
	delete(p.expected, t)
	if e == nil || !e.era.StillNames(e.local) || all.byLocal[e.local] != nil {
		return ids.ID{}
	}
	table, _ := p.world.Find(e.local)
	if !m.isShown() || cmp.Or(table, e.table) != m.shape.layout.Table || !m.local.IsZero() {
		d.dismiss(departure{local: e.local, era: e.era})
		return ids.ID{}
	}
	e.mirror, m.isPredicted = m, true
	return e.local
}

// noteDespawns marks the predictions that the game has despawned. Call it just before the latest input or the latest
// tick changes.
func (p *predictions) noteDespawns(v *visit, latestInput uint64) {
	for _, e := range p.all {
		if !e.isSpent && !p.world.Alive(e.local) {
			e.isSpent, e.spentInput, e.spentTick = true, latestInput, v.progress.latest
			if e.mirror != nil && e.mirror.local == e.local {
				v.client.histories.End(e.local, e.mirror.tick)
			}
		}
	}
}

// review is called after each packet. It despawns the predicted entities that the server has not confirmed, and
// respawns the entities that the game despawned but the server has kept.
func (p *predictions) review(v *visit) {
	p.all = slices.DeleteFunc(p.all, func(e *prediction) bool {
		m, complete := e.mirror, v.progress.complete
		switch {
		case m != nil && m.local != e.local, m == nil && p.expected[e.ticket] == nil:
			return true
		case m != nil:
			asOf := max(m.tick, complete)
			isOverdue := e.isSpent && asOf >= e.spentTick+graceTicks && v.played.by(asOf-graceTicks) >= e.spentInput
			if isOverdue {
				v.updater.revert(m, restoreAll)
			}
			return isOverdue
		case e.ticket.Input > v.played.by(complete):
			return false
		case v.mirrors.byLocal[e.local] == nil:
			v.client.despawner.dismiss(departure{local: e.local, era: e.era})
		}
		delete(p.expected, e.ticket)
		return true
	})
}

// giveUpAll schedules the despawn of every entity that still waits for its ticket, and forgets all predictions.
func (p *predictions) giveUpAll(d *despawner) {
	for _, e := range p.all {
		if p.expected[e.ticket] != nil {
			d.dismiss(departure{local: e.local, era: e.era})
		}
	}
	*p = predictions{world: p.world}
}

// A playedLog records, for some recent ticks, how many inputs the server had played. The zero playedLog is empty.
type playedLog struct {
	counts  []playedAt // sorted by tick
	earlier uint64     // the count for the ticks before counts[0]
}

type playedAt struct{ tick, count uint64 }

// note notes how many inputs the server had played at a tick.
func (l *playedLog) note(tick, count uint64) {
	const kept = 2 * channel.MaxTicks
	at, isKnown := l.search(tick)
	if isKnown || count == 0 {
		return
	}
	l.counts = slices.Insert(l.counts, at, playedAt{tick, count})
	if len(l.counts) == 2*kept {
		l.earlier = l.counts[kept-1].count
		l.counts = slices.Delete(l.counts, 0, kept)
	}
}

func (l *playedLog) search(tick uint64) (at int, isKnown bool) {
	if n := len(l.counts); n == 0 || l.counts[n-1].tick < tick { // the usual case
		return n, false
	}
	return slices.BinarySearchFunc(l.counts, tick, func(p playedAt, tick uint64) int { return cmp.Compare(p.tick, tick) })
}

// by returns how many inputs the server had played at tick. If that tick is not in the log, it uses the last earlier
// tick that is.
func (l *playedLog) by(tick uint64) uint64 {
	if at, _ := l.search(tick + 1); at > 0 {
		return l.counts[at-1].count
	}
	return l.earlier
}
