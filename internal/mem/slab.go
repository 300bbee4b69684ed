package mem

// A Slab hands out rows of Width values each. The rows lie side by side in one slice, whereas separate small slices
// would be scattered over the heap. A row is known by its number, because any Take may move all the rows.
type Slab[T any] struct {
	Width int
	cells []T
	rows  int32
	free  []int32
}

// Take returns the number of a row of zero values. Two slabs that get the same sequence of calls return the same
// numbers.
func (s *Slab[T]) Take() (row int32) {
	if last := len(s.free) - 1; last >= 0 {
		row, s.free = s.free[last], s.free[:last]
		return row
	}
	s.rows++
	s.cells = Lengthen(s.cells, int(s.rows)*s.Width)
	return s.rows - 1
}

// Row returns the values of a row. The slice is valid until the next Take.
func (s *Slab[T]) Row(row int32) []T { return s.cells[int(row)*s.Width:][:s.Width] }

// Put gives a row back.
func (s *Slab[T]) Put(row int32) {
	clear(s.Row(row))
	s.free = append(s.free, row)
	if len(s.free) == int(s.rows) {
		*s = Slab[T]{Width: s.Width}
	}
}
