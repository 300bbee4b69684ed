package rows

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// blanks describes the spare rows that have been prepared for the user's code to fill in place. Such a row, a blank, is
// zero except that its column fields point at its cells. Preparing many rows at once is several times faster than
// preparing them one by one.
type blanks struct {
	end      int    // the rows from Len up to end are blanks
	block    *block // the block that holds all the blanks
	pointers []blankPointer
}

// A blankPointer says what a column or sidecar field holds in a blank. In the list's n'th row, counting from 1, the
// field at the offset field holds the address first+n*stride. For a sidecar both first and stride are 0, which gives
// nil. The address first is kept as a number because it lies outside the block, where no pointer may point.
type blankPointer struct{ field, first, stride uintptr }

// blankBytes is about how many bytes of blanks are prepared at a time. It is small enough that the rows are still in
// the CPU cache when they are filled.
const blankBytes = 8 << 10

func (b *blanks) forget() { b.end, b.block = 0, nil }

// MakeBlanks prepares the next spare rows as blanks, and returns how many are ready: at least one, and at most n. The
// list must not be Full.
func (l *List) MakeBlanks(n int) int {
	row := len(l.owners)
	if row < l.blanks.end {
		return min(n, l.blanks.end-row)
	}
	b := l.block(row)
	n = min(n, b.start+b.Cap-row, 1+int(blankBytes/l.widest))
	l.clearRun(b, row-b.start, n) // in case a stale pointer has written there
	l.link(b, row-b.start, n)

	pointers := l.blanks.pointers[:0]
	for k, lane := range l.lanes[1:] {
		pointers = append(pointers, blankPointer{lane.field, uintptr(b.lanes[k+1]) - uintptr(b.start+1)*lane.size, lane.size})
	}
	for i := range l.plan.Sidecars {
		pointers = append(pointers, blankPointer{field: l.plan.Sidecars[i].Offset})
	}
	l.blanks = blanks{end: row + n, block: b, pointers: pointers}
	return n
}

// PushBlank is Push for a list whose next row is a blank.
func (l *List) PushBlank(owner ids.ID) {
	owners := l.owners[:len(l.owners)+1]
	owners[len(owners)-1] = owner
	l.owners = l.owners[:len(owners)]
	l.blanks.block.Len++
}

// KeepsPointers reports whether the column and sidecar fields of the last row are still as MakeBlanks set them. The
// argument is the address of that row.
func (l *List) KeepsPointers(row mem.Addr) bool {
	for _, p := range l.blanks.pointers {
		if uintptr(*mem.Field[mem.Addr](row, p.field)) != p.first+uintptr(len(l.owners))*p.stride {
			return false
		}
	}
	return true
}
