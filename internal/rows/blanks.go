package rows

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// blanks are spare rows that have been made ready for the user's code to fill in place: they are zero, and their column
// fields are set. To do that for many rows at once is several times faster than row by row.
type blanks struct {
	end      int    // the rows from Len up to here are blanks
	block    *block // which holds them all
	pointers []blankPointer
}

// A blankPointer is a column or sidecar field. In the list's n'th row, counting from 1, a blank has the address
// first+n*stride there. These are numbers, since first lies outside the block.
type blankPointer struct{ field, first, stride uintptr }

// blankBytes is about how much memory is made ready at a time, so that it is still in the cache when it is filled.
const blankBytes = 8 << 10

func (b *blanks) forget() { b.end, b.block = 0, nil }

// MakeBlanks makes blanks of the next rows, and returns how many: at least one, and at most n. The list must not be
// Full.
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

// KeepsPointers reports whether the last row, which is at the given address, still has the column and sidecar fields of
// a blank.
func (l *List) KeepsPointers(row mem.Addr) bool {
	for _, p := range l.blanks.pointers {
		if uintptr(*mem.Field[mem.Addr](row, p.field)) != p.first+uintptr(len(l.owners))*p.stride {
			return false
		}
	}
	return true
}
