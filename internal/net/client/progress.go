package client

import (
	"slices"

	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/wire"
)

// progress tracks how much of the server's ticks has arrived. latest is the newest tick of which any packet has
// arrived, and complete is the newest tick of which everything has arrived. Neither ever decreases.
type progress struct {
	latest, complete uint64
	claims           []claim
	sweep            uint64 // see wire.Header
	piecesAt         uint64 // the number of the newest packet that had pieces
}

// A claim says that tick is complete once all packets from first to last have been taken.
type claim struct {
	tick        uint64
	first, last uint64
}

// isLate reports whether a packet is too old to use: more than channel.MaxTicks behind, or from before the last sweep.
func (p *progress) isLate(h *wire.Header) bool {
	return h.Tick+channel.MaxTicks < p.latest || h.Number < p.sweep
}

// note records the arrival of a packet. isTaken says whether its records have been applied.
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

// settle advances complete after a packet has arrived. All records of the packets in taken must have been applied.
func (p *progress) settle(h *wire.Header, taken channel.Runs) {
	if h.Sweep > p.sweep {
		return
	}
	p.complete = max(p.complete, h.Settled)
	// A later packet with pieces may end parcels that an earlier claim depends on, so it makes the claim void.
	isVoid := func(c claim) bool { return c.last < p.piecesAt }
	for _, c := range p.claims {
		if !isVoid(c) && taken.Has(c.first, c.last) {
			p.complete = max(p.complete, c.tick)
		}
	}
	p.claims = slices.DeleteFunc(p.claims, func(c claim) bool { return isVoid(c) || c.tick <= p.complete })
}
