package replica

import (
	"encoding/binary"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/track"
)

// A scalar is the encoding of a leaf that is a bool, an integer or a float, as of the last Update.
type scalar struct {
	changedAt uint64 // the last tick at which its encoding changed
	size      uint8
	data      [codec.MaxScalar]byte
}

func (s *scalar) bytes() []byte { return s.data[:s.size] }

// A cell is the encoding of a blob, as of the last Update.
type cell struct {
	changedAt uint64
	data      []byte
	edits     *editLog // only of a large one
	secret    *secret  // only if it holds an ID or a private part
}

// A secret is what it takes to encode a blob for one peer. The world cannot be asked, since it may be changing.
type secret struct {
	value      plan.Value // a copy
	references []ids.ID
}

const (
	// largeBlob is the size above which a blob is sent as edits where it can be.
	largeBlob = 64
	maxEdits  = 64
)

// An editLog has the last changes of a blob, so that a small change in a large one is a small record. It is never more
// than half as large as the blob.
type editLog struct {
	since  uint64 // it has all changes after this tick
	edits  []edit
	deltas []byte
}

type edit struct {
	tick uint64
	size int // in deltas
}

// set replaces the data, which has changed at a tick.
func (c *cell) set(data []byte, tick uint64, logsEdits bool) {
	if logsEdits && min(len(c.data), len(data)) > largeBlob {
		if c.edits == nil {
			c.edits = &editLog{since: c.changedAt}
		}
		c.edits.add(c.data, data, tick)
	} else {
		c.edits = nil
	}
	c.data = track.Fitted(append(c.data[:0], data...), len(data))
	c.changedAt = tick
}

func (l *editLog) add(before, after []byte, tick uint64) {
	start := len(l.deltas)
	l.deltas = codec.AppendDelta(l.deltas, before, after)
	l.edits = append(l.edits, edit{tick, len(l.deltas) - start})
	dropped, droppedBytes := 0, 0
	for len(l.edits)-dropped > maxEdits || len(l.deltas)-droppedBytes > len(after)/2 {
		l.since = l.edits[dropped].tick
		droppedBytes += l.edits[dropped].size
		dropped++
	}
	l.edits = slices.Delete(l.edits, 0, dropped)
	l.deltas = slices.Delete(l.deltas, 0, droppedBytes)
}

// appendSince appends the blob for a client that has it as of a base tick or later, in a record of the given tick.
func (c *cell) appendSince(b []byte, base, tick uint64) []byte {
	if c.edits == nil || base < c.edits.since {
		return appendWholeBlob(b, c.data)
	}
	edits, deltas := c.edits.edits, c.edits.deltas
	for len(edits) > 0 && edits[0].tick <= base {
		deltas = deltas[edits[0].size:]
		edits = edits[1:]
	}
	b = codec.AppendCount(b, len(edits)<<1|1)
	for _, e := range edits {
		b = binary.AppendUvarint(b, tick-e.tick)
		b = codec.AppendBytes(b, deltas[:e.size])
		deltas = deltas[e.size:]
	}
	return b
}

func appendWholeBlob(b, data []byte) []byte {
	b = codec.AppendCount(b, len(data)<<1)
	return append(b, data...)
}
