package reflectq

import (
	"slices"
	"sync"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
)

// A division assigns each entity to one part, for a whole call of Parallel.
//
// The first loop to reach an entity assigns it, and later loops keep that assignment. There are two ways to assign:
//
//   - Cutting. A loop over tables takes the tables that no loop has cut yet, lays their rows end to end, and splits
//     that sequence into equal shares.
//   - Dealing. A loop over a pool or a subtree splits its list of entities into equal shares, and records the part of
//     each entity that has no part yet.
type division struct {
	mu    sync.RWMutex
	call  uint64  // numbers the calls of Parallel, so that entries from earlier calls need not be cleared
	cuts  []cut   // by table number
	dealt []dealt // by ID slot

	// If the call's first loop was over a pool or a list, firstPlan and firstList record its query and its entities. A
	// loop with the same plan and entities can take its share by position, without looking up each entity's part.
	begun     bool
	firstPlan *queryPlan
	firstList []ids.ID
}

// A cut records where the rows of one table lie in the sequence of rows that was split among the parts.
type cut struct {
	madeIn, dealtIn uint64 // the last call that cut the table, and the last call that dealt any of its entities
	// The table's rows begin at offset in the sequence, whose length is total.
	offset, total int
	// The sequence holds the table's rows [start, start+extent). Any later rows are off, and belong to the same part as
	// the last row in that range.
	start, extent int
}

type dealt struct {
	call uint64
	part int
}

// A share is one of several equal pieces of a sequence: share{1, 4} is the second quarter.
type share struct{ index, of int }

func (s share) bounds(total int) (from, to int) {
	at := func(index int) int { return int(int64(total) * int64(index) / int64(s.of)) }
	return at(s.index), at(s.index + 1)
}

// holder returns the index of the share whose bounds hold a position.
func (s share) holder(position, total int) int {
	return int((int64(position+1)*int64(s.of) - 1) / int64(total))
}

func (d *division) begin(w *world.World) {
	d.call++
	d.cuts, d.begun, d.firstPlan = mem.Lengthen(d.cuts, len(w.Tables())+1), false, nil
}

// rows returns the range [from, to) of a table's rows that belong to share s. The table has n rows.
func (c *cut) rows(s share, n int) (from, to int) {
	from, to = s.bounds(c.total)
	from = c.start + max(0, min(from-c.offset, c.extent))
	to = c.start + max(0, min(to-c.offset, c.extent))
	if c.holder(s, c.start+c.extent) == s.index {
		to = n
	}
	return from, to
}

// holder returns the index of the share that has a row.
func (c *cut) holder(s share, row int) int {
	return s.holder(max(0, c.offset+min(row-c.start, c.extent-1)), c.total)
}

// narrow limits a loop to the entities of the part with share s. The list of an Among clause is not dealt, because each
// part may pass a different list. The matching tables are cut instead.
func (d *division) narrow(c *cursor, s share, among bool) {
	switch {
	case among:
		d.cutTables(c.plan.matches)
	case c.pool == nil && c.list == nil:
		if d.cutTables(c.tables) {
			c.division, c.share = d, s
			return
		}
	case d.deal(c, s):
		from, to := s.bounds(c.limit - c.end)
		c.end, c.limit = c.end+from, c.end+to
		return
	}
	if c.list == nil {
		c.makeList(nil)
	}
	d.mu.RLock()
	defer d.mu.RUnlock()
	c.list.IDs = slices.DeleteFunc(c.list.IDs, func(id ids.ID) bool {
		m, row := c.locate(id)
		return m == nil || d.owner(m, row, s) != s.index
	})
	c.limit = len(c.list.IDs)
}

// cutTables cuts the tables that have not been cut in this call. It reports whether the cuts alone determine the part
// of every entity in the tables, which is so unless some of those entities have been dealt.
func (d *division) cutTables(tables []*match) (byCuts bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.begun, byCuts = true, true
	total, offset := 0, 0
	for _, m := range tables {
		if d.cuts[m.table.Number()].madeIn != d.call {
			total += m.rows.Extent() - m.rows.Start()
		}
	}
	for _, m := range tables {
		c := &d.cuts[m.table.Number()]
		if c.madeIn != d.call {
			*c = cut{madeIn: d.call, dealtIn: c.dealtIn, offset: offset, total: max(total, 1)}
			c.start, c.extent = m.rows.Start(), m.rows.Extent()-m.rows.Start()
			offset += c.extent
		}
		byCuts = byCuts && c.dealtIn != d.call
	}
	return byCuts
}

// deal assigns a part to each entity in the loop's pool or list that has no part yet. It reports whether position alone
// determines the part of every entity, so that the loop can take its share as a range.
func (d *division) deal(c *cursor, s share) (byPosition bool) {
	var list []ids.ID
	if c.pool != nil {
		list = c.pool.Rows().Owners()[c.end:c.limit]
	} else {
		list = c.list.IDs
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if c.plan == d.firstPlan && slices.Equal(list, d.firstList) {
		return true
	}
	for i, id := range list {
		m, row := c.find(id)
		if m == nil || c.pool != nil && c.pool.Rows().IsDead(c.end+i) || d.owner(m, row, s) >= 0 {
			continue
		}
		d.dealt = mem.Lengthen(d.dealt, int(id.Index())+1)
		d.dealt[id.Index()], d.cuts[m.table.Number()].dealtIn = dealt{d.call, s.holder(i, len(list))}, d.call
	}
	if d.begun {
		return false
	}
	d.begun, d.firstPlan, d.firstList = true, c.plan, append(d.firstList[:0], list...)
	return true
}

// owner returns the index of the part that has the entity in a row, or -1 if none has yet.
func (d *division) owner(m *match, row int, s share) int {
	if slot := int(m.rows.Owners()[row].Index()); slot < len(d.dealt) && d.dealt[slot].call == d.call {
		return d.dealt[slot].part
	}
	if c := &d.cuts[m.table.Number()]; c.madeIn == d.call {
		return c.holder(s, row)
	}
	return -1
}
