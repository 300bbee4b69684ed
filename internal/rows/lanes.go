package rows

import "github.com/entities/entities/internal/mem"

// link points the column fields of rows [i, i+n) of a block at their cells. The rows count from the start of the block.
func (l *List) link(b *block, i, n int) {
	for lane := 1; lane < len(l.lanes); lane++ {
		fields, rowSize := mem.Add(b.Addr, l.lanes[lane].field), l.size
		cells, cellSize := b.lanes[lane], l.lanes[lane].size
		for k := uintptr(i); k < uintptr(i+n); k++ {
			*mem.Field[mem.Addr](fields, k*rowSize) = mem.Add(cells, k*cellSize)
		}
	}
}

// Adopt moves the column values of a row into the list. For each column field, it copies the value that the field
// points at into the row's cell, or zeroes the cell if the field is nil. Then it points the field at the cell.
func (l *List) Adopt(row int) {
	b := l.block(row)
	i, firsts := uintptr(row-b.start), b.lanes
	entity := mem.Add(b.Addr, i*l.size)
	for k, lane := range l.lanes[1:] {
		field, cell := mem.Field[mem.Addr](entity, lane.field), mem.Add(firsts[k+1], i*lane.size)
		from := *field
		if from == cell {
			continue
		}
		*field = cell
		if from == nil {
			from = lane.zero
		}
		switch lane.plainSize { // the usual sizes of vectors save two calls (benchmark CreateColumns)
		case 8:
			*mem.As[[8]byte](cell) = *mem.As[[8]byte](from)
		case 16:
			*mem.As[[16]byte](cell) = *mem.As[[16]byte](from)
		default:
			l.types[k+1].Copy(cell, from, 1)
		}
	}
}

// setHead replaces the first block.
func (l *List) setHead(b block) {
	l.head = b
	copy(l.firsts, b.lanes)
}

// Linked reports whether each column field of a row points at its own cell.
func (l *List) Linked(row int) bool {
	b := l.block(row)
	i := uintptr(row - b.start)
	for k, lane := range l.lanes[1:] {
		if *mem.Field[mem.Addr](b.Addr, i*l.size+lane.field) != mem.Add(b.lanes[k+1], i*lane.size) {
			return false
		}
	}
	return true
}

// CopyRow copies the row of src numbered from to the given row of l, in every lane.
func (l *List) CopyRow(row int, src *View, from int) {
	a, b := l.block(row), src.block(from)
	l.copyRun(a, row-a.start, b, from-b.start, 1)
}

// copyRun copies n rows from the block src to the block dst, and points the column fields of the copies at their own
// cells. The blocks may belong to other lists of the same type.
func (l *List) copyRun(dst *block, to int, src *block, from, n int) {
	for lane, typ := range l.types {
		typ.Copy(l.cell(dst, lane, to), l.cell(src, lane, from), n)
	}
	l.link(dst, to, n)
}

func (l *List) clearRun(b *block, from, n int) {
	for lane, typ := range l.types {
		typ.Clear(l.cell(b, lane, from), n)
	}
}
