package client

import (
	"cmp"
	"math"
	"slices"

	"github.com/entities/entities/internal/net/wire"
)

// A clock is the moment that a client draws, in the server's ticks.
//
// It keeps the client's own time, and how far ahead of that the latest tick was just before each of the last ticks
// came. A moment that is nearly as far behind as the least of those leads will nearly always have its next tick.
type clock struct {
	moment, own float64

	latest    uint64
	arrivedAt float64 // the own time at which that was first seen
	lead      float64 // at the last call
	leads     []float64
	oldest    int     // of those, once there are enough
	usualLead float64 // the low one that the clock steers by
}

const (
	leadsKept = 128
	// lateShare is one in how many ticks may come too late.
	lateShare = 48
	// outage is how many ticks of silence, or of error, are no longer taken for jitter.
	outage = 10
	// maxSlew is how much faster or slower than the client's own time the clock may run.
	maxSlew = 0.1
	// margin is how many ticks further back it stays.
	margin = 0.25
	// defaultMaxLag is how far the clock of a client without a history may fall behind the latest tick.
	defaultMaxLag = 16
)

// shown returns the moment as an input carries it.
func (k *clock) shown() float64 {
	return math.Floor(k.moment*wire.MomentsPerTick) / wire.MomentsPerTick
}

// advance moves the clock on by so many of the client's ticks. The latest tick is 0 before the first packet, and
// reach is that of the client's histories.
func (k *clock) advance(ticks float64, latest, reach uint64) {
	if latest == 0 {
		return
	}
	if !(ticks >= 0 && ticks < math.MaxInt32) { // which a NaN is not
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
		// The line has become another, or one of the ends has stood still.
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

// lowest returns the number in a list that has n others below it.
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
