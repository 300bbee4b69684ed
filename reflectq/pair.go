package reflectq

import (
	"math"
	"unsafe"

	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/term"
)

// A pairCursor is a cursor for a loop that keeps up to two terms in registers.
type pairCursor struct {
	cursor
	a, b lane
	gate gate // the run's only gate, if it has one
	// gateRows bounds the rows of the gate's pool that let a loop go straight on:
	// those of its first block, or none if the gate is against the sidecar.
	gateRows uint32
}

// A lane is one term along a run. A loop adds stride only when there is a next
// row, so the address never leaves its block.
type lane struct {
	at     unsafe.Pointer
	stride uintptr // 0 for a sidecar
	itab   unsafe.Pointer
}

// more is next, but spares the last call.
func (c *pairCursor) more() bool { return inline(func() bool { return !c.finished() && c.next() }) }

func (c *pairCursor) next() bool {
	// Most runs are a whole packed table with nothing to test. Sparing those the
	// general way matters in a small world, and in one of many types.
	if c.begun < len(c.tables) && c.row+c.used == c.limit && !c.flagged && !c.shared && c.w.Flushes == c.flushes {
		m := c.tables[c.begun]
		if t := m.table; m.simple && t.Holes == 0 && t.Head.Len > 0 && t.Unchanged(c.began) && !t.Overflowed() {
			n, a, b := t.Head.Len, &m.sources[0], &m.sources[len(m.sources)-1]
			c.begun, c.row, c.limit, c.len, c.sure = c.begun+1, 0, n, n, n
			c.match, c.entity, c.stride, c.descriptor = m, t.Head.Addr, t.Size, m.descriptor
			c.a, c.b = lane{unsafe.Add(c.entity, a.Offset), t.Size, a.Itab}, lane{unsafe.Add(c.entity, b.Offset), t.Size, b.Itab}
			return true
		}
	}
	if !c.cursor.next() {
		return false
	}
	sources := c.match.sources
	if c.a, c.b = c.lane(&sources[0]), c.lane(&sources[len(sources)-1]); c.picky {
		c.chooseGate()
	}
	return true
}

func (c *pairCursor) lane(s *term.Source) lane {
	at, stride := c.address(s, 0)
	return lane{at, stride, s.Itab}
}

func (c *pairCursor) chooseGate() {
	switch c.gate, c.gateRows = (gate{}), 0; len(c.match.gates) {
	case 0:
	case 1:
		if c.gate = c.match.gates[0]; c.gate.want {
			c.gateRows = uint32(c.gate.pool.Head.Cap)
		}
	default:
		c.len = 1 // too much to test inline
	}
}

const absent = math.MaxUint32

// sidecarRow returns the row of pool that belongs to the run's i'th entity, or absent.
func (c *pairCursor) sidecarRow(pool *core.Pool, i int) uint32 {
	return uint32(pool.Row(c.id(i).Index()))
}

// follow returns the address that the loop's next stride starts from, given a row in the pool's first block.
func (l *lane) follow(at unsafe.Pointer, pool *core.Pool, row uint32) unsafe.Pointer {
	if l.stride == 0 {
		return unsafe.Add(pool.Head.Addr, uintptr(row)*pool.Size)
	}
	return at
}
