package client

import (
	"slices"

	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/wire"
)

// progress knows how far the server's ticks have arrived. Neither latest nor complete ever falls.
type progress struct {
	latest, complete uint64
	claims           []claim
	sweep            uint64 // see wire.Header
	piecesAt         uint64 // the newest packet that had any
}

// A claim says that a tick is complete once some packets have been taken.
type claim struct {
	tick        uint64
	first, last uint64
}

// isLate reports whether a packet is from before what the client still remembers.
func (p *progress) isLate(h *wire.Header) bool {
	return h.Tick+channel.MaxTicks < p.latest || h.Number < p.sweep
}

// note notes a packet, whose records may have been taken.
func (p *progress) note(h *wire.Header, isTaken bool) {
	const maxClaims = 16
	p.latest = max(p.latest, h.Tick)
	if isTaken && h.IsLast {
		p.claims = slices.Delete(p.claims, 0, max(0, len(p.claims)-maxClaims))
		p.claims = append(p.claims, claim{h.Tick, h.Oldest, h.Number})
	}
	if h.Sections.Has(wire.HasPieces) {
		p.piecesAt = max(p.piecesAt, h.Number)
	}
}

// settle moves complete on, after a packet. All records of the packets that are taken must have been applied.
func (p *progress) settle(h *wire.Header, taken channel.Runs) {
	if h.Sweep > p.sweep {
		return
	}
	p.complete = max(p.complete, h.Settled)
	// A packet with pieces may end parcels that an earlier claim counts on.
	isVoid := func(c claim) bool { return c.last < p.piecesAt }
	for _, c := range p.claims {
		if !isVoid(c) && taken.Has(c.first, c.last) {
			p.complete = max(p.complete, c.tick)
		}
	}
	p.claims = slices.DeleteFunc(p.claims, func(c claim) bool { return isVoid(c) || c.tick <= p.complete })
}
