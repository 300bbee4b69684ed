package rows

import "github.com/entities/entities/internal/ids"

// Reorder permutes the rows of a packed list, so that the row that was at order[i] becomes row i. A row that is off may
// change places only with other rows that are off. Reorder calls moved for each row that gets a new number, and
// overwrites order.
func (l *List) Reorder(order []uint32, moved func(owner ids.ID, row int)) {
	// A permutation is a set of cycles. Going round each one copies every row once, and needs no second block.
	for first := range order {
		if int(order[first]) == first {
			continue
		}
		owner, row := l.putAside(first), first
		for from := int(order[row]); from != first; from = int(order[row]) {
			l.CopyRow(row, &l.View, from)
			l.owners[row] = l.owners[from]
			order[row] = uint32(row)
			moved(l.owners[row], row)
			row = from
		}
		l.takeBack(row, owner)
		order[row] = uint32(row)
		moved(owner, row)
	}
}

func (l *List) swap(i, k int) {
	owner := l.putAside(i)
	l.CopyRow(i, &l.View, k)
	l.owners[i] = l.owners[k]
	l.takeBack(k, owner)
}

// putAside copies a row out of the list, so that another can take its place, and returns its owner.
func (l *List) putAside(row int) ids.ID {
	if l.aside == nil {
		l.aside = new(l.newBlock(0, 1))
	}
	b := l.block(row)
	l.copyRun(l.aside, 0, b, row-b.start, 1)
	return l.owners[row]
}

// takeBack copies the row that putAside saved into the given row.
func (l *List) takeBack(row int, owner ids.ID) {
	b := l.block(row)
	l.copyRun(b, row-b.start, l.aside, 0, 1)
	l.clearRun(l.aside, 0, 1)
	l.owners[row] = owner
}
