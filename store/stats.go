package store

import (
	"reflect"
	"slices"

	"github.com/entities/entities/internal/rows"
)

// Stats describes the contents and the memory of a world at one moment.
type Stats struct {
	Entities int // live entities
	Slots    int // ID slots ever used: alive, free or retired
	Retired  int // slots that ran out of generations, and are never used again
	Pending  int // dead rows plus overflow rows: the work of the next Flush
	Bytes    int // rows, spare capacity and bookkeeping, without what the rows point at

	Types []TypeStats // the entity types known to the world, sorted by name
	Pools []TypeStats // the sidecar types, sorted by name
}

// TypeStats describes the rows of one entity or sidecar type.
type TypeStats struct {
	Type    reflect.Type
	Len     int // live rows
	Cap     int // rows allocated
	Pending int // as Stats.Pending, for this type
	Bytes   int // as Stats.Bytes, for this type; the world's ID slots are not included
}

// Stats returns the world's current statistics. It takes time in proportion to the number of types, not of entities.
func (w *World) Stats() Stats {
	stats := Stats{Entities: w.Len()}
	stats.Slots, stats.Retired, stats.Bytes = w.in().Usage()
	measure := func(v *rows.View, bytes int) TypeStats {
		stats.Pending += v.Pending()
		stats.Bytes += bytes
		return TypeStats{Type: v.Plan().Go, Len: v.Live(), Cap: cap(v.Owners()), Pending: v.Pending(), Bytes: bytes}
	}
	stats.Types = slices.Grow(stats.Types, len(w.in().Known()))
	for _, t := range w.in().Known() {
		stats.Types = append(stats.Types, measure(t.Rows(), t.Rows().Bytes()))
	}
	for _, p := range w.in().Pools() {
		stats.Pools = append(stats.Pools, measure(p.Rows(), p.Bytes()))
	}
	return stats
}
