package reflectq

import (
	"unsafe"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
)

// A pairCursor is a cursor for a loop that keeps up to two terms in registers.
type pairCursor struct {
	cursor
	a, b        lane
	gate        gate // the run's only gate, if it has one
	lastByFlags int  // the run's last row, if flags alone decide which match; otherwise 0
}

// A lane is one term along a run. A loop adds stride only when there is a next
// row, so the address never leaves its block.
type lane struct {
	at     unsafe.Pointer
	stride uintptr // 0 for a sidecar, and for a column of empty values, which may be anywhere
	itab   unsafe.Pointer
}

// more is next, but spares the last call, which would find nothing (benchmark QuerySmall, with 16 entities).
func (c *pairCursor) more() bool {
	return mem.Inline(func() bool {
		return (c.begun < len(c.tables) || c.row+c.used < c.limit || c.list != nil || c.w.Flushes() != c.flushes) && c.next()
	})
}

func (c *pairCursor) next() bool {
	// Most runs are a whole packed table with nothing to test. Sparing those the
	// general way matters in a small world, and in one of many types.
	if c.begun < len(c.tables) && c.row+c.used == c.limit && !c.flagged && c.division == nil && c.w.Flushes() == c.flushes {
		m := c.tables[c.begun]
		if first := m.rows.First(); m.simple && first.Len > 0 && m.rows.Pending() == 0 && !m.rows.HasOff() && m.table.Unchanged(c.began) {
			n, size, a, b := first.Len, m.rows.Size(), &m.sources[0], &m.sources[len(m.sources)-1]
			c.begun, c.row, c.limit, c.len, c.sure, c.lastByFlags = c.begun+1, 0, n, n, n, 0
			c.match, c.entity, c.stride, c.descriptor = m, first.Addr, size, m.descriptor
			c.a = lane{unsafe.Add(m.rows.FirstIn(a.Lane), a.Offset), a.Stride, a.Itab}
			c.b = lane{unsafe.Add(m.rows.FirstIn(b.Lane), b.Offset), b.Stride, b.Itab}
			return true
		}
	}
	if !c.cursor.next() {
		return false
	}
	sources := c.match.sources
	c.a, c.b, c.gate = c.lane(&sources[0]), c.lane(&sources[len(sources)-1]), gate{}
	c.lastByFlags = 0
	if gates := c.match.gates; len(gates) == 0 {
		c.lastByFlags = c.len - 1
	} else if len(gates) == 1 {
		c.gate = gates[0]
	} else if len(gates) > 1 {
		c.len = 1 // too much for seek to test
	}
	return true
}

func (c *pairCursor) lane(p *world.Place) lane { return lane{c.address(p, 0), p.Stride, p.Itab} }

// A turn is where a loop stands in its run. It is small enough to stay in registers.
type turn struct {
	a, b unsafe.Pointer // the terms
	i    int            // the row, counted in the run
	over bool
}

// nextHasFlags reports whether the row after the run's i'th matches, by its flags alone.
func (c *pairCursor) nextHasFlags(i int) bool { return i < c.lastByFlags && c.flagsFit(i+1) }

// seek is the slow path of both loops. Past the rows that were sure to match, it finds the next that does, and
// returns the turn one stride before it. The run is over at its end, or once the epoch has moved. It is
// inlined because a loop with a sidecar comes here for every entity (benchmark SidecarTerm).
func (c *pairCursor) seek(t turn, strideA, strideB uintptr, epoch uint64) turn {
	return mem.Inline(func() turn {
		for t := t; ; t.a, t.b, t.i = unsafe.Add(t.a, strideA), unsafe.Add(t.b, strideB), t.i+1 {
			i := t.i + 1
			if i >= c.len || c.w.Epoch() != epoch {
				c.used, t.over = i, true
				return t
			}
			if !c.flagsFit(i) {
				continue
			}
			pool := c.gate.pool
			if pool == nil {
				return t
			}
			row := pool.Row(c.id(i))
			if row >= 0 && c.gate.want {
				t.a, t.b = c.a.orSidecar(t.a, pool, row), c.b.orSidecar(t.b, pool, row)
				return t
			}
			if row < 0 && !c.gate.want {
				return t
			}
		}
	})
}

// orSidecar returns at, unless the lane is that of a sidecar, and then that row of its pool.
func (l *lane) orSidecar(at unsafe.Pointer, pool *rows.View, row int) unsafe.Pointer {
	if l.stride == 0 {
		return pool.At(row)
	}
	return at
}
