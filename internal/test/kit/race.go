package kit

import (
	"runtime"
	"slices"
	"testing"
	"time"
)

// Race benchmarks library against baseline, each of which handles the given
// number of entities in a call. It alternates them in short bursts, so that both
// meet the same noise, and reports medians: ns/entity for the library, and x-baseline.
func Race(b *testing.B, entities int, baseline, library func()) {
	calls := max(1, 100_000/entities)
	burst := func(f func()) Side {
		return Side{Prepare: f, Run: func() { // the first call takes the caches back from the other side
			for range calls {
				f()
			}
		}}
	}
	RaceSides(b, calls*entities, burst(baseline), burst(library))
}

// A Side is work to time, and work to do before it each time.
type Side struct{ Prepare, Run func() }

// RaceSides is Race for work that needs preparing.
func RaceSides(b *testing.B, entities int, baseline, library Side) {
	measure := func(s Side) float64 {
		s.Prepare()
		start := time.Now()
		s.Run()
		return float64(time.Since(start)) / float64(entities)
	}
	runtime.GC()
	var times, ratios []float64
	for b.Loop() {
		base, own := measure(baseline), measure(library)
		times, ratios = append(times, own), append(ratios, own/base)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(Median(times), "ns/entity")
	b.ReportMetric(Median(ratios), "x-baseline")
}

// Median returns the middle of the values, which it sorts.
func Median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
