package client

import (
	"cmp"
	"math"
	"slices"

	"github.com/entities/entities/internal/net/wire"
)

// A clock chooses the moment that a client draws, in the server's ticks. It trails the server by enough that nearly
// every tick arrives before it is drawn.
//
// The clock keeps the client's own time, in own. A lead is the latest tick received minus the own time. The clock
// records the lead just before each new tick arrives, when the lead is at its lowest, and steers towards own plus one
// of the lowest recent leads.
type clock struct {
	moment, own float64

	latest    uint64
	arrivedAt float64 // the own time at which the tick in latest was first seen
	lead      float64 // the lead at the last call of advance
	leads     []float64
	oldest    int     // the index of the oldest entry in leads, once leads is full
	usualLead float64 // the low lead that the clock steers by
}

const (
	leadsKept = 128
	// lateShare sets how many ticks may arrive too late to be drawn: one in 48.
	lateShare = 48
	// outage is the limit of jitter, in ticks. A longer silence counts as an outage, and a larger error makes the clock
	// jump forward or measure afresh.
	outage = 10
	// maxSlew is the fraction by which the clock may run faster or slower than the client's own time.
	maxSlew = 0.1
	// margin is how many ticks the clock stays further behind than the leads require, for safety.
	margin = 0.25
	// defaultMaxLag is how far the clock of a client without a history may fall behind the latest tick.
	defaultMaxLag = 16
)

// shown returns the moment, rounded down to the resolution with which an input carries it.
func (k *clock) shown() float64 {
	return math.Floor(k.moment*wire.MomentsPerTick) / wire.MomentsPerTick
}

// advance moves the clock forward by ticks of the client's own time. latest is the newest tick received, or 0 before
// the first packet. reach is how many ticks the client's longest history keeps, or 0.
func (k *clock) advance(ticks float64, latest, reach uint64) {
	if latest == 0 {
		return
	}
	if !(ticks >= 0 && ticks < math.MaxInt32) { // negated, so that a NaN is caught too
		ticks = 0
	}
	k.own += ticks
	isFirst := k.latest == 0
	if latest != k.latest {
		k.noteArrival(latest)
	}
	k.lead = float64(latest) - k.own
	target := k.own + k.usualLead - margin
	if isFirst || target > k.moment+ticks+outage {
		k.moment = max(k.moment, target)
	} else {
		slew := float64(maxSlew * ticks)
		k.moment += ticks + min(max(target-k.moment-ticks, -slew), slew)
	}
	maxLag := cmp.Or(float64(reach)/2, defaultMaxLag)
	k.moment = min(max(k.moment, float64(latest)-maxLag), float64(latest))
}

func (k *clock) noteArrival(latest uint64) {
	now := float64(latest) - k.own
	switch {
	case k.latest == 0 || math.Abs(now-k.usualLead) > outage+k.spread():
		// This is the first tick, the latency has changed sharply, or one end has paused. So start measuring afresh.
		k.leads = append(k.leads[:0], now-1)
		k.oldest = 0
	case k.own-k.arrivedAt > outage:
	case len(k.leads) < leadsKept:
		k.leads = append(k.leads, k.lead)
	default:
		k.leads[k.oldest] = k.lead
		k.oldest = (k.oldest + 1) % leadsKept
	}
	k.latest = latest
	k.arrivedAt = k.own
	k.usualLead = lowest(k.leads, len(k.leads)/lateShare)
}

// spread returns how much the leads have varied.
func (k *clock) spread() float64 { return slices.Max(k.leads) - k.usualLead }

// lowest returns the number that would be at index n if numbers were sorted. With n = 0 that is the minimum.
func lowest(numbers []float64, n int) float64 {
	var low [leadsKept/lateShare + 1]float64
	for i := range low {
		low[i] = math.Inf(1)
	}
	for _, number := range numbers {
		for i := range n + 1 {
			if number < low[i] {
				number, low[i] = low[i], number
			}
		}
	}
	return low[n]
}
