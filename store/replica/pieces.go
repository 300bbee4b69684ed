package replica

import (
	"cmp"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/net/wire"
)

// An assembly is the pieces of a long record that have come so far. Its memory follows those, and not the length that they claim.
type assembly struct {
	revision uint64
	total    int
	start    []byte  // up to the first gap
	loose    []loose // past it, by offset
	size     int64
}

type loose struct {
	offset int
	data   []byte
}

const pieceSize = 96 // about what one costs besides its bytes

// addPiece keeps a piece, and accepts the records that it completes.
func (c *Client) addPiece(m *mirror, rec *wire.Record) {
	size := pieceSize + 2*int64(len(rec.Data))
	c.mustHaveRoom(size)
	m.ownExtras()
	i, found := slices.BinarySearchFunc(m.assemblies, rec.Revision, func(a *assembly, revision uint64) int { return cmp.Compare(a.revision, revision) })
	if !found {
		m.assemblies = slices.Insert(m.assemblies, i, &assembly{revision: rec.Revision, total: rec.Total})
	}
	a := m.assemblies[i]
	if a.total != rec.Total {
		fault.Raise("the data is damaged: two pieces disagree on the length of their record")
	}
	if a.add(rec.Offset, rec.Data) {
		a.size, c.held = a.size+size, c.held+size
	}
	if len(m.assemblies) > wire.MaxRevisions { // the server has given up on any more than that
		c.dropAssemblies(m, m.assemblies[0].revision)
	}
	if len(a.start) == a.total {
		c.acceptAssemblies(m)
	}
}

// add reports whether a piece had anything new.
func (a *assembly) add(offset int, data []byte) bool {
	i, found := slices.BinarySearchFunc(a.loose, offset, func(l loose, offset int) int { return cmp.Compare(l.offset, offset) })
	switch {
	case offset+len(data) <= len(a.start), found && len(data) <= len(a.loose[i].data):
		return false
	case offset > len(a.start):
		a.loose = slices.Insert(a.loose, i, loose{offset, slices.Clone(data)})
		return true
	}
	a.start = append(a.start, data[len(a.start)-offset:]...)
	for ; len(a.loose) > 0 && a.loose[0].offset <= len(a.start); a.loose = a.loose[1:] {
		next := a.loose[0]
		a.start, a.loose[0] = append(a.start, next.data[min(len(next.data), len(a.start)-next.offset):]...), loose{}
	}
	return true
}

// acceptAssemblies accepts each that is whole, unless it is chained to one that is not.
func (c *Client) acceptAssemblies(m *mirror) {
	for _, a := range m.assemblies {
		if len(a.start) < a.total || c.inbox.find(m, a.revision) != nil {
			continue
		}
		rec := wire.ReadLong(a.start, m.slot, a.revision)
		var base []byte
		if rec.Kind != wire.Whole {
			if base = c.inbox.find(m, rec.Base); base == nil {
				base = m.history.at(rec.Base)
			}
		}
		if base != nil || rec.Kind != wire.Chained {
			c.acceptDelta(m, &rec, base)
		}
	}
}

// find returns the image of an arrival, or nil.
func (in *inbox) find(m *mirror, revision uint64) []byte {
	for i := range in.arrivals {
		if a := &in.arrivals[i]; a.mirror == m && a.record.Revision == revision {
			return a.image
		}
	}
	return nil
}

// dropAssemblies drops those up to a revision.
func (c *Client) dropAssemblies(m *mirror, upTo uint64) {
	for len(m.assemblies) > 0 && m.assemblies[0].revision <= upTo {
		c.held -= m.assemblies[0].size
		m.assemblies = slices.Delete(m.assemblies, 0, 1)
	}
}
