package client

import (
	"cmp"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/world"
)

// predictions has the entities that the game has spawned ahead of the server, until the server's take them over.
type predictions struct {
	world     *world.World
	despawner *despawner
	expected  map[wire.Ticket]departure
	tickets   mem.Queue[wire.Ticket] // in order, also those that have been met
	last      wire.Ticket
}

// expect adds the next entity of an input.
func (p *predictions) expect(local ids.ID, input uint64) {
	p.last = p.last.Next(input)
	if !p.world.Alive(local) {
		return
	}
	if p.expected == nil {
		p.expected = map[wire.Ticket]departure{}
	}
	p.expected[p.last] = departure{local: local, era: p.world.Era()}
	p.tickets.Push(p.last)
}

// meet is for a mirror whose entity has just come with a ticket. It returns the entity that the mirror is to take over,
// or zero.
func (p *predictions) meet(m *mirror, t wire.Ticket, all *mirrors) ids.ID {
	d, isExpected := p.expected[t]
	delete(p.expected, t)
	if !isExpected || !d.era.Finds(d.local) || all.byLocal[d.local] != nil {
		return ids.ID{}
	}
	if table, _ := p.world.Find(d.local); m.isShown() && table == m.shape.layout.Table && m.local.IsZero() {
		return d.local
	}
	p.despawner.dismiss(d)
	return ids.ID{}
}

// giveUp despawns what is still expected of the inputs that the server had played by a tick that has fully arrived.
func (p *predictions) giveUp(played *playedLog, complete uint64, all *mirrors) {
	for p.tickets.Len() > 0 && p.tickets.First().Input <= played.by(complete) {
		t := p.tickets.Pop()
		if d, isExpected := p.expected[t]; isExpected && all.byLocal[d.local] == nil {
			p.despawner.dismiss(d)
		}
		delete(p.expected, t)
	}
}

// giveUpAll despawns all that is expected.
func (p *predictions) giveUpAll() {
	for _, t := range p.tickets.All() {
		if d, isExpected := p.expected[t]; isExpected {
			p.despawner.dismiss(d)
		}
	}
	*p = predictions{world: p.world, despawner: p.despawner}
}

// A playedLog has for some of the last ticks how many inputs the server had played. The zero playedLog has none.
type playedLog struct {
	counts  []playedAt // by tick
	earlier uint64     // the count before the first of those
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
	if n := len(l.counts); n == 0 || l.counts[n-1].tick < tick { // nearly always
		return n, false
	}
	return slices.BinarySearchFunc(l.counts, tick, func(p playedAt, tick uint64) int { return cmp.Compare(p.tick, tick) })
}

// by returns that count for a tick, or for the last one before it that is known.
func (l *playedLog) by(tick uint64) uint64 {
	if at, _ := l.search(tick + 1); at > 0 {
		return l.counts[at-1].count
	}
	return l.earlier
}
