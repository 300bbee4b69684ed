package wire

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/track"
)

// A Blob is the encoding of a leaf that is not a scalar. A large blob also has a log of its recent changes.
type Blob struct {
	ChangedAt uint64 // the last tick at which Data changed
	Data      []byte
	edits     *editLog
}

const (
	// LargeBlob is the size in bytes above which a blob is sent, if possible, as edits to the client's copy.
	LargeBlob = 64
	maxEdits  = 64
)

// An editLog holds the recent changes of a blob, so that a small change in a large blob needs only a small record. The
// deltas never take more than half the size of the blob.
type editLog struct {
	since  uint64 // the log has every change after this tick
	edits  []edit
	deltas []byte
}

type edit struct {
	tick uint64
	size int // how many bytes of editLog.deltas belong to this edit
}

// Set replaces the data with a copy of data, which changed at the given tick. If logsEdits is set and both the old and
// the new data are large, Set logs the change. Otherwise it drops the log.
func (c *Blob) Set(data []byte, tick uint64, logsEdits bool) {
	if logsEdits && min(len(c.Data), len(data)) > LargeBlob {
		if c.edits == nil {
			c.edits = &editLog{since: c.ChangedAt}
		}
		c.edits.add(c.Data, data, tick)
	} else {
		c.edits = nil
	}
	c.Data = track.Fitted(append(c.Data[:0], data...), len(data))
	c.ChangedAt = tick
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

// AppendSince appends the blob to a record of the given tick, for a client whose copy is from the tick base or later.
// It appends the edits after base if the log goes back that far, and otherwise the whole blob.
func (c *Blob) AppendSince(b []byte, base, tick uint64) []byte {
	if c.edits == nil || base < c.edits.since {
		return AppendWholeBlob(b, c.Data)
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

// AppendWholeBlob appends a blob in full, for a client that may have no copy of it.
func AppendWholeBlob(b, data []byte) []byte {
	b = codec.AppendCount(b, len(data)<<1)
	return append(b, data...)
}

// A BlobReader reads blobs. A blob that it rebuilds from edits lies in the reader's buffer, and is valid until Restart.
type BlobReader struct{ patched []byte }

// Restart reuses the buffer, which invalidates the blobs that were rebuilt from edits.
func (p *BlobReader) Restart() {
	const spareBytes = 4 << 10 // spare capacity that is worth keeping for the next packet
	p.patched = track.Fitted(p.patched[:0], len(p.patched)+spareBytes)
}

// Read reads a blob from a record with the given kind and tick. old is the caller's copy of the blob, as of the tick
// asOf. If the record has edits, Read applies the edits that are newer than asOf to a copy of old.
func (p *BlobReader) Read(r *codec.Reader, kind RecordKind, tick uint64, old []byte, asOf uint64) []byte {
	head := r.Below(math.MaxInt32)
	if head&1 == 0 {
		return r.Take(head >> 1)
	}
	if kind == Whole || head>>1 > maxEdits {
		r.Damaged("a field has edits where there can be none, or too many")
	}
	data, start := old, len(p.patched)
	for range head >> 1 {
		editedAt, delta := channel.Before(r, tick), r.Bytes()
		if editedAt > asOf {
			end := len(p.patched)
			p.patched = codec.AppendPatched(p.patched, data, delta)
			p.patched = slices.Delete(p.patched, start, end)
			data = p.patched[start:]
		}
	}
	return data
}
