package store

import (
	"reflect"

	"github.com/entities/entities/internal/column"
)

// Stats describes the contents and the memory of a world at one moment.
type Stats struct {
	Entities int // alive
	Slots    int // ever used: alive, free or retired
	Retired  int // slots that ran out of generations
	Pending  int // dead rows plus overflow rows: the work of the next Flush
	Bytes    int // rows, spare capacity and bookkeeping, without what the rows point at

	Types []TypeStats // the entity types known to the world, by name
	Pools []TypeStats // the sidecar types, by name
}

// TypeStats describes the rows of one entity or sidecar type.
type TypeStats struct {
	Type    reflect.Type
	Len     int // live rows
	Cap     int // rows allocated
	Pending int // as in Stats
	Bytes   int // as in Stats, without the slots
}

// Stats returns the world's figures. Its cost follows the number of types, not of entities.
func (w *World) Stats() Stats {
	slots := &w.core.Slots
	stats := Stats{Entities: w.Len(), Slots: len(slots.All), Retired: len(slots.Retired), Bytes: slots.Bytes() + w.core.Tree.Bytes()}
	measure := func(c *column.Column, typ reflect.Type, extraBytes int) TypeStats {
		s := TypeStats{
			Type: typ, Len: c.Live(), Cap: cap(c.Owners),
			Pending: c.Holes + len(c.Owners) - c.Head.Len, Bytes: c.Bytes() + extraBytes,
		}
		stats.Pending += s.Pending
		stats.Bytes += s.Bytes
		return s
	}
	for _, t := range w.core.Known() {
		stats.Types = append(stats.Types, measure(&t.Column, t.Type, 0))
	}
	for _, p := range w.core.Pools() {
		stats.Pools = append(stats.Pools, measure(&p.Column, p.Type, 4*cap(p.Rows)))
	}
	return stats
}
