package rows

import (
	"math/bits"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// Mode says where Pack leaves the rows.
type Mode uint8

// The modes are bits, and can be combined. With neither, the rows move to a new block only if the list has overflow
// blocks.
const (
	Shrink Mode = 1 << iota // leave no spare capacity
	Move                    // always move to a new block, and keep the old blocks for StaleWrite
)

// Pack makes the list one block without holes, with the rows that are off last, and zeroes the memory that rows leave.
// It calls moved for each row that gets a new number. It reports whether the list has moved to a new block, which gives
// every row a new address.
func (l *List) Pack(mode Mode, moved func(owner ids.ID, row int)) (relocated bool) {
	l.blanks.forget()
	if mode&Move != 0 {
		l.vacatedBy = append(l.vacatedBy[:0], l.owners...)
	}
	if l.holes > 0 {
		slices.Sort(l.deadWords)
		l.dropStart(&l.View, moved)
		from := l.start + l.Live()
		for _, word := range l.deadWords {
			from = l.fillHoles(&l.View, word, from, moved)
		}
		l.truncate(l.Live())
	}
	if l.hasOff {
		l.part(moved)
	}
	capacity := cap(l.owners)
	if mode&Shrink != 0 {
		capacity, l.deadWords = len(l.owners), nil
		l.woken, l.isWoken = nil, nil
	}
	relocated = mode&Move != 0 || capacity != l.head.Cap || l.head.next != nil
	if relocated {
		l.relocate(capacity, mode)
	}
	return relocated
}

// dropStart shifts the rows of src down by src.start, over the dead rows from before the last Restart. It moves only
// the live rows that then lie within the packed length. The rest are left to fillHoles.
func (l *List) dropStart(src *View, moved func(ids.ID, int)) {
	if src.start == 0 {
		return
	}
	for row := range src.Live() {
		if !src.IsDead(src.start + row) {
			l.takeRow(row, src, src.start+row, moved)
		}
	}
}

// fillHoles decides the order of packed rows. The live rows of src that lie past its packed length move into the holes
// before that length: the first such row into the first hole, and so on. One call fills the holes in one word of
// src.dead. It looks for rows to move starting at from, and returns the from for the next call.
func (l *List) fillHoles(src *View, word, from int, moved func(ids.ID, int)) int {
	if (word+1)*64 <= src.start {
		return from
	}
	for holes := src.dead[word]; holes != 0; holes &= holes - 1 {
		hole := word*64 + bits.TrailingZeros64(holes) - src.start
		if hole >= src.Live() {
			break
		}
		if hole >= 0 {
			from = seek(src.dead, from, len(src.owners), everyRow)
			l.takeRow(hole, src, from, moved)
			from++
		}
	}
	return from
}

// takeRow copies a row of src to a row of l, with its owner and whether it is off, and calls moved.
func (l *List) takeRow(row int, src *View, from int, moved func(ids.ID, int)) {
	l.CopyRow(row, src, from)
	l.owners[row] = src.owners[from]
	l.Switch(row, src.IsOff(from))
	moved(l.owners[row], row)
}

// truncate zeroes and drops the rows from n on, and forgets all holes.
func (l *List) truncate(n int) {
	for b := &l.head; b != nil; b = b.next {
		if keep := max(0, n-b.start); keep < b.Len {
			l.clearRun(b, keep, b.Len-keep)
			b.Len = keep
		}
	}
	l.forgetSwitches(n)
	for _, i := range l.deadWords {
		l.dead[i] = 0
		l.leaps[i].Store(0)
	}
	l.owners, l.deadWords, l.holes = l.owners[:n], l.deadWords[:0], 0
	l.start = 0
}

func (l *List) relocate(capacity int, mode Mode) {
	head := l.newBlock(0, capacity)
	head.Len = len(l.owners)
	l.vacated = nil
	for b := &l.head; b != nil; b = b.next {
		if b.Len > 0 {
			l.copyRun(&head, b.start, b, 0, b.Len)
			l.clearRun(b, 0, b.Len)
		}
		l.abandon(b)
		if mode&Move != 0 {
			l.vacated = append(l.vacated, *b)
		}
	}
	l.setHead(head)
	if capacity != cap(l.owners) {
		l.resizeBookkeeping(capacity)
	}
}

// CopyFrom makes l one block that holds the live rows of src, in the order that packing src would give. It zeroes the
// rows of l that are left over. The sidecar fields of the copies are set to nil, since they would point into the pools
// that go with src. CopyFrom allocates only if l is too small, or has overflow blocks.
func (l *List) CopyFrom(src *View) {
	l.blanks.forget()
	live := src.Live()
	if live > l.head.Cap || l.head.next != nil {
		l.truncate(0)
		for b := &l.head; b != nil; b = b.next {
			l.abandon(b)
		}
		l.setHead(l.newBlock(0, max(live+live/8, cap(l.owners))))
		l.resizeBookkeeping(l.head.Cap)
	}
	l.truncate(min(live, len(l.owners)))
	l.owners, l.head.Len = append(l.owners[:0], src.owners[:live]...), live
	for b := &src.head; b != nil; b = b.next {
		if n := min(b.Len, live-b.start); n > 0 {
			l.copyRun(&l.head, b.start, b, 0, n)
		}
	}
	l.copySwitches(src)
	unnoted := func(ids.ID, int) {}
	l.dropStart(src, unnoted)
	for word, from := 0, src.start+live; src.holes > 0 && word < len(src.dead); word++ {
		from = l.fillHoles(src, word, from, unnoted)
	}
	if l.hasOff {
		l.part(unnoted)
	}
	for i := range l.plan.Sidecars {
		for row := range live {
			*mem.Field[mem.Addr](l.At(row), l.plan.Sidecars[i].Offset) = nil
		}
	}
}

// Empty is the view of no rows.
var Empty = new(View)

// Packed returns a view that has the rows in the order that Pack would give, and in which every column field points at
// its own cell. That is v itself if v already qualifies, and otherwise a copy.
func (v *View) Packed() *View {
	sound := v.holes == 0 && v.isParted()
	for row := 0; sound && len(v.lanes) > 1 && row < v.Len(); row++ {
		sound = v.Misled(row) == 0
	}
	if sound {
		return v
	}
	var packed List
	packed.Init(v.plan)
	packed.CopyFrom(v)
	return &packed.View
}
