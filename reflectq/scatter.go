package reflectq

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// The matches of a pool or a list are scattered, so each is a run of one. To spare a call for each, a loop that has
// such a run may go on from it by itself: from an ID to its slot, and from there by the aim at its table to its terms.
// Whatever is unusual it leaves to next: a type that it has not met, a row that has overflowed or may be off, or a
// second sidecar to test.
type scatter struct {
	source []ids.ID // the pool's owners or the list, as far as the loop may go by itself; nil if it may not
	slots  []ids.Slot
	aims   []aim // by table number
	memory *loopMemory
}

// A loopMemory is what a plan lends to one loop over a pool or a list.
type loopMemory struct {
	aims     []aim
	aimed    []int  // the numbers of those that are set
	switches uint64 // of the world, when they were
	order    parentOrder
	batch    batch
}

// An aim turns a row in the first block of one table into its terms.
type aim struct {
	quickRows uint32 // any before this one matches, if it is in the source and has the flags
	a, b      sight  // the first term and the last, unless the loop is over views
	flags     mem.Addr
	size      uintptr
	gate      gate // the sidecar that an entity of a list is tested for, if any
	gateRows  int  // how many of that pool's rows were in its first block

	match      *match // nil until the aim is set
	entity     mem.Addr
	descriptor uintptr
}

// A sight is where a term is: at base, plus a stride for each row of the table, or for each row of the pool.
type sight struct {
	base               mem.Addr
	perRow, perPoolRow uintptr
	itab               mem.Addr
}

func (s *sight) at(row uintptr, poolRow int) mem.Addr {
	return mem.Add(s.base, row*s.perRow+uintptr(poolRow)*s.perPoolRow)
}

// A found is the match at a position of the source. Without an aim, it is the position from which next has to go on.
type found struct {
	aim      *aim
	row      uintptr
	poolRow  int
	position int
}

// findAfter returns the first match after a position. The epoch must not have moved since next.
func (c *cursor) findAfter(position int) found {
	return inlineFound(func() found {
		i := position + 1
		for ; uint(i) < uint(len(c.source)); i++ {
			id := c.source[i]
			if uint(id.Index()) >= uint(len(c.slots)) {
				break
			}
			slot := &c.slots[id.Index()]
			if slot.Generation != id.Generation() || uint(slot.Place) >= uint(len(c.aims)) {
				break
			}
			to, row := &c.aims[slot.Place], uintptr(slot.Row)
			if slot.Row >= to.quickRows {
				break
			}
			if c.flagged && *mem.Field[store.Flags](to.flags, row*to.size)&c.mask != c.want {
				continue
			}
			if to.gate.pool == nil {
				return found{to, row, i, i}
			}
			poolRow := to.gate.pool.Row(id)
			if poolRow >= to.gateRows {
				break
			}
			if hasIt := poolRow >= 0; hasIt == to.gate.want {
				return found{to, row, poolRow, i}
			}
		}
		return found{position: i}
	})
}

// inlineFound is mem.Inline for code that is used inside that, which the compiler would take for recursion.
func inlineFound(f func() found) found { return f() }

// goScattered follows next. It reports whether the run is from a pool or a list, and if so readies findAfter.
func (c *cursor) goScattered() bool {
	switch {
	case c.list != nil:
		c.source = c.list.IDs[:c.limit]
	case c.pool != nil:
		_, end := c.pool.RunOf(c.which, c.row, c.limit, world.Reach)
		c.source = c.pool.Owners()[:min(end, c.pool.First().Len)]
	default:
		return false
	}
	m := c.borrowMemory()
	if m.switches != c.w.Switches() {
		m.forgetAims()
		m.switches = c.w.Switches()
	}
	c.slots = c.w.AllSlots()
	if number := c.match.table.Number(); number < len(c.aims) && c.aims[number].match == nil {
		c.setAim(&c.aims[number], c.match)
		m.aimed = append(m.aimed, number)
	}
	return true
}

func (c *cursor) borrowMemory() *loopMemory {
	if c.memory == nil {
		c.memory = c.plan.memories.Take()
		c.memory.aims = mem.Lengthen(c.memory.aims, len(c.plan.byTable))
		c.aims = c.memory.aims
	}
	return c.memory
}

// forgetAims also leaves no pointer that would keep an old block from the collector.
func (m *loopMemory) forgetAims() {
	for _, number := range m.aimed {
		m.aims[number] = aim{}
	}
	m.aimed = m.aimed[:0]
	m.batch.a, m.batch.b = sight{}, sight{}
}

func (c *cursor) setAim(to *aim, m *match) {
	to.match = m
	switch {
	case c.sourceSettlesGates(m):
	case c.list != nil && len(m.gates) == 1:
		to.gate = m.gates[0]
		to.gateRows = to.gate.pool.First().Len
	default:
		return
	}
	first := m.rows.First()
	quickRows := min(first.Len, m.table.RowsAt(c.began))
	if c.which == rows.OnlyOn {
		quickRows = min(quickRows, m.rows.FirstOff())
	}
	to.quickRows = uint32(quickRows)
	to.entity, to.size, to.descriptor = first.Addr, m.rows.Size(), m.descriptor
	to.flags = mem.Of(&m.table.Header(first.Addr).Flags)
	if !c.plan.isView && len(m.sources) > 0 {
		to.a, to.b = m.sightOf(&m.sources[0]), m.sightOf(&m.sources[len(m.sources)-1])
	}
}

// sourceSettlesGates reports whether an entity that is in the source has the right sidecars.
func (c *cursor) sourceSettlesGates(m *match) bool {
	return len(m.gates) == 0 || len(m.gates) == 1 && m.gates[0] == gate{c.pool, true}
}

func (m *match) sightOf(p *world.Place) sight {
	switch p.Origin {
	case world.InPool:
		return sight{base: p.Pool.Rows().First().Addr, perPoolRow: p.Pool.Rows().Size()}
	case world.InOwners:
		return sight{base: mem.Of(&m.rows.Owners()[0]), perRow: idSize}
	}
	return sight{base: m.table.At(p, 0), perRow: p.Stride, itab: p.Itab}
}
