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
	lastByGate  int  // likewise, if all that counts is to have the sidecar of gate
	lastByLack  int  // or to lack it
	lastInBatch int  // the last position that batch has; otherwise 0
	batch       *batch
	firstTurn   int // the number of the run's first: its position if it is scattered, and otherwise 0
}

// A lane is one term along a run. A loop adds stride only when there is a next
// row, so the address never leaves its block.
type lane struct {
	at     unsafe.Pointer
	stride uintptr // 0 for a sidecar, and for a column of empty values, which may be anywhere
	itab   unsafe.Pointer

	// A term that is in a pool is a step past base for each row of that.
	base   unsafe.Pointer
	step   uintptr
	inPool bool
}

// orValue returns at, unless the term is a sidecar, and then that row of its pool's first block.
func (l *lane) orValue(at unsafe.Pointer, row int) unsafe.Pointer {
	if l.inPool {
		return unsafe.Add(l.base, uintptr(row)*l.step)
	}
	return at
}

func (l *lane) aimAtPool(p *world.Place) {
	if l.inPool = p.Origin == world.InPool; l.inPool {
		l.base, l.step = p.Pool.Rows().First().Addr, p.Pool.Rows().Size()
	}
}

// more is next, but spares the last call, which would find nothing (benchmark QuerySmall, with 16 entities).
func (c *pairCursor) more() bool {
	return mem.Inline(func() bool {
		return (c.begun < len(c.tables) || c.row+c.used < c.limit || c.list != nil || c.memory != nil || c.w.Flushes() != c.flushes) && c.next()
	})
}

func (c *pairCursor) next() bool {
	// Most runs are a whole packed table with nothing to test. Sparing those the
	// general way matters in a small world, and in one of many types.
	if c.begun < len(c.tables) && c.row+c.used == c.limit && !c.flagged && c.division == nil && c.w.Flushes() == c.flushes {
		m := c.tables[c.begun]
		if first := m.rows.First(); m.simple && first.Len > 0 && m.rows.Pending() == 0 && !m.rows.HasOff() && m.table.Unchanged(c.began) {
			n, size, a, b := first.Len, m.rows.Size(), &m.sources[0], &m.sources[len(m.sources)-1]
			c.begun, c.row, c.limit, c.len, c.sure = c.begun+1, 0, n, n, n
			c.lastByFlags, c.lastByGate, c.lastByLack = 0, 0, 0
			c.match, c.entity, c.stride, c.descriptor = m, first.Addr, size, m.descriptor
			c.a.at, c.a.stride, c.a.itab = unsafe.Add(m.rows.FirstIn(a.Lane), a.Offset), a.Stride, a.Itab
			c.b.at, c.b.stride, c.b.itab = unsafe.Add(m.rows.FirstIn(b.Lane), b.Offset), b.Stride, b.Itab
			return true
		}
	}
	if !c.cursor.next() {
		return false
	}
	sources := c.match.sources
	c.a, c.b, c.gate = c.lane(&sources[0]), c.lane(&sources[len(sources)-1]), gate{}
	c.lastByFlags, c.lastByGate, c.lastByLack = 0, 0, 0
	switch gates := c.match.gates; {
	case c.goScattered():
		c.beginScattered()
	case len(gates) == 0:
		c.lastByFlags = c.len - 1
	case len(gates) > 1:
		c.len = 1 // too much for seek to test
	default:
		c.beginGated(gates[0])
	}
	return true
}

func (c *pairCursor) beginGated(g gate) {
	c.gate = g
	switch sources := c.match.sources; {
	case c.flagged:
	case g.want:
		c.lastByGate = c.len - 1
		c.a.aimAtPool(&sources[0])
		c.b.aimAtPool(&sources[len(sources)-1])
	default:
		c.lastByLack = c.len - 1
	}
}

func (c *pairCursor) beginScattered() {
	c.firstTurn, c.stride, c.lastInBatch = c.row, 0, 0
	c.a.stride, c.b.stride = 0, 0
	table := c.match.table.Number()
	hasInterface := c.a.itab != nil || c.b.itab != nil // whose itab advance may change
	if table >= len(c.aims) || c.aims[table].gate.pool != nil || c.flagged || hasInterface {
		return
	}
	to := &c.aims[table]
	c.batch = &c.memory.batch
	c.batch.a, c.batch.b = to.a, to.b
	c.source = c.source[:min(len(c.source), c.row+batchLength(c.used))] // so that next is asked for another batch
	c.lastInBatch = c.batch.fill(c.source, c.row, c.slots, uint32(table), to.quickRows)
}

func (c *pairCursor) lane(p *world.Place) lane {
	return lane{at: c.address(p, 0), stride: p.Stride, itab: p.Itab}
}

// A turn is where a loop stands in its run. It is small enough to stay in registers.
type turn struct {
	a, b unsafe.Pointer // the terms
	i    int            // the row, counted in the run
	over bool
}

// nextHasFlags reports whether the row after the run's i'th matches, by its flags alone.
func (c *pairCursor) nextHasFlags(i int) bool { return i < c.lastByFlags && c.flagsFit(i+1) }

// nextLacks is nextHasFlags for a sidecar that the row must lack.
func (c *pairCursor) nextLacks(i int) bool {
	return mem.Inline(func() bool { return i < c.lastByLack && c.gate.pool.Row(c.id(i+1)) < 0 })
}

// advance returns the turn one stride before the next match, where the loop has not found that by itself. The run is
// over at its end, or once the epoch has moved.
func (c *pairCursor) advance(t turn, strideA, strideB uintptr, hasInterface bool, epoch uint64) turn {
	return inlineTurn(func() turn {
		i := t.i + 1
		if c.w.Epoch() != epoch {
			c.used = i - c.firstTurn
			return turn{over: true}
		}
		if t.i < c.lastByGate { // seek, for a next row that has the sidecar
			if row := c.gate.pool.Row(c.id(i)); uint(row) < uint(c.gate.pool.First().Len) {
				return turn{a: c.a.orValue(t.a, row), b: c.b.orValue(t.b, row), i: t.i}
			}
		}
		if c.memory == nil {
			return c.seek(t, strideA, strideB)
		}
		f := c.findAfter(t.i)
		if f.aim == nil {
			c.used = f.position - c.firstTurn
			return turn{over: true}
		}
		if hasInterface {
			c.a.itab, c.b.itab = f.aim.a.itab, f.aim.b.itab
		}
		return turn{a: f.aim.a.at(f.row, f.poolRow), b: f.aim.b.at(f.row, f.poolRow), i: f.position - 1}
	})
}

// inlineTurn is as inlineFound.
func inlineTurn(f func() turn) turn { return f() }

// seek is advance along a run of rows.
func (c *pairCursor) seek(t turn, strideA, strideB uintptr) turn {
	return mem.Inline(func() turn {
		for t := t; ; t.a, t.b, t.i = unsafe.Add(t.a, strideA), unsafe.Add(t.b, strideB), t.i+1 {
			i := t.i + 1
			if i >= c.len {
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
