package rows

import (
	"cmp"
	"math"
	"sync/atomic"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// Max bounds the rows of a list, dead ones included.
const Max = math.MaxInt32

// A List is a sequence of rows that can be changed. Init must be called first.
type List struct {
	View
	types     []*mem.Type // by lane
	blanks    blanks
	widest    uintptr // the size of the largest cell
	deadWords []int   // the indexes of the non-zero words of dead
	vacated   []block // the blocks that the last Pack with Move left behind, for StaleWrite
	// vacatedBy has the owner of each row of vacated.
	vacatedBy []ids.ID
	aside     *block      // space for one row, used while rows change places
	abandoned []abandoned // the former blocks that stale pointers may still point into
}

// Init gives an empty list its type.
func (l *List) Init(s *plan.Type) {
	l.plan, l.size, l.widest = s, s.Size, max(1, s.Size)
	l.lanes, l.types = []lane{{size: s.Size}}, []*mem.Type{mem.NewType(s.Go)}
	for _, f := range s.Columns {
		column := lane{size: f.Type.Size, field: f.Offset, zero: mem.Copy(f.Type.Go, nil)}
		if f.Type.PointerFree {
			column.plainSize = column.size
		}
		l.lanes, l.types = append(l.lanes, column), append(l.types, mem.NewType(f.Type.Go))
		l.widest = max(l.widest, f.Type.Size)
	}
	l.firsts = make([]mem.Addr, len(l.lanes))
}

// Full reports whether the list has no spare capacity, so that Grow must be called before Push.
func (l *List) Full() bool { return len(l.owners) == cap(l.owners) }

// Push appends a zero row, with its column fields set, and returns its address. The list must not be Full.
func (l *List) Push(owner ids.ID) mem.Addr {
	row := len(l.owners)
	l.owners = l.owners[:row+1]
	l.owners[row] = owner
	b := l.block(row)
	b.Len++
	if len(l.lanes) > 1 {
		l.link(b, row-b.start, 1)
	}
	return mem.Add(b.Addr, uintptr(row-b.start)*l.size)
}

// PushFirst is Push for a list that has room in its first block. It does not set the column fields: the caller must
// call Adopt for that.
func (l *List) PushFirst(owner ids.ID) {
	row := l.head.Len
	l.owners, l.head.Len = l.owners[:row+1], row+1
	l.owners[row] = owner
}

// SetOwner sets the owner of a row that was pushed before its owner was known.
func (l *List) SetOwner(row int, owner ids.ID) { l.owners[row] = owner }

// Assign copies one value of the list's type, as a Go assignment does.
func (l *List) Assign(dst, src mem.Addr) { l.types[0].Copy(dst, src, 1) }

// Room returns how many more rows the list can grow to take. Dead rows count against that limit until the next Pack.
func (l *List) Room() int { return int(min(Max, math.MaxInt/l.widest)) - len(l.owners) }

// Grow makes space for n more rows, where n is at most Room. No row moves: a list that has rows gets an overflow block.
func (l *List) Grow(n int) {
	rows, capacity := len(l.owners), cap(l.owners)
	if n <= capacity-rows {
		return
	}
	step := capacity
	if step > 4096 {
		step /= 2
	}
	least := cmp.Or(l.plan.Tags.Cap, int(max(1, min(16, 4096/l.widest))))
	grown := rows + min(l.Room(), max(n, least-rows, capacity-rows+step))
	if rows == 0 {
		l.abandon(&l.head)
		l.setHead(l.newBlock(0, grown))
	} else {
		b := l.newBlock(capacity, grown-capacity)
		b.next, l.head.next = l.head.next, &b
	}
	l.resizeBookkeeping(grown)
}

func (l *List) newBlock(start, capacity int) block {
	b := block{start: start, lanes: make([]mem.Addr, len(l.types))}
	for lane, typ := range l.types {
		b.lanes[lane] = typ.Alloc(capacity)
	}
	b.Addr, b.Cap = b.lanes[0], capacity
	return b
}

func (l *List) resizeBookkeeping(capacity int) {
	l.owners = append(make([]ids.ID, 0, capacity), l.owners...)
	dead := make([]uint64, capacity/64+1)
	copy(dead, l.dead)
	l.dead, l.leaps = dead, make([]atomic.Int32, len(dead))
	off := l.off
	l.off = nil
	if l.hasOff {
		l.off = make([]uint64, len(dead))
		copy(l.off, off)
	}
}

// Kill marks a live row dead. Its contents stay until the next Pack.
func (l *List) Kill(row int) {
	l.markDead(uint(row)/64, 1<<(uint(row)%64))
	l.holes++
}

// KillRun is Kill for n consecutive rows.
func (l *List) KillRun(from, n int) {
	for row, end := uint(from), uint(from+n); row < end; row = row&^63 + 64 {
		l.markDead(row/64, everyRow>>(64-min(64, end-row))<<(row%64))
	}
	l.holes += n
}

func (l *List) markDead(word uint, rows uint64) {
	if l.dead[word] == 0 {
		l.deadWords = append(l.deadWords, int(word))
	}
	l.dead[word] |= rows
}

// Restart makes a list whose rows are all dead behave like an empty list from here on; see Start. The dead rows stay
// readable until the next Pack. That Pack drops them and shifts the later rows down, instead of filling them as it
// fills other holes.
func (l *List) Restart() {
	l.forgetSwitches(0)
	l.resetSwitches(false, 0)
	l.start = len(l.owners)
}
