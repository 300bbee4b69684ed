package replica

import (
	"cmp"
	"slices"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/store"
)

// Prioritize gives each entity a weight, for the ticks whose packets cannot hold all the news. An entity's share of the
// records then follows its weight, though one with a weight of 0 or NaN still does not starve. Owned entities go first.
//
// Next calls the function once in a tick for each entity with news. It may run beside the game's systems only if the
// function can. A nil function gives each entity 1.
func (p *Peer) Prioritize(weight func(store.ID) float32) { p.weight = weight }

// sortByCredit adds each link's weight to its credit, and puts those with the most first.
func (p *Peer) sortByCredit(w *workspace) {
	p.others.DeleteFunc(func(i linkID) bool {
		if !p.isReady(i) {
			p.all[i].state &^= listed
		}
		return !p.isReady(i)
	})
	queue := p.others.All()
	p.credits = mem.Lengthen(p.credits, len(p.all))
	w.weights = p.appendWeights(w.weights[:0], queue)
	for n, i := range queue {
		p.credits[i] += w.weights[n]
	}
	slices.SortStableFunc(queue, func(a, b linkID) int { return cmp.Compare(p.credits[b], p.credits[a]) })
}

// appendWeights appends the weights of some links, within bounds that let none starve.
func (p *Peer) appendWeights(weights []float32, links []linkID) []float32 {
	const (
		heaviest    = 1e30 // so that credits stay finite
		widestRatio = 1024 // between two weights above 0
		zeroRatio   = 8    // between the lightest of those and 0
	)
	lightest, most := float32(heaviest), float32(0)
	for _, i := range links {
		weight := float32(-1) // for one that is leaving, whose record is tiny
		if p.all[i].state&seen != 0 {
			weight = p.weight(store.ID(p.all[i].id))
			if weight > 0 {
				weight = min(weight, heaviest)
				lightest, most = min(lightest, weight), max(most, weight)
			} else {
				weight = 0
			}
		}
		weights = append(weights, weight)
	}
	if most == 0 {
		lightest, most = 1, 1
	}
	lightest = max(lightest, most/widestRatio)
	for n, weight := range weights {
		switch {
		case weight < 0:
			weights[n] = most
		case weight == 0:
			weights[n] = lightest / zeroRatio
		default:
			weights[n] = max(weight, lightest)
		}
	}
	return weights
}
