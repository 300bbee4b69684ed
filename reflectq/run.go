package reflectq

// A run is the next few entities of a loop. They are alive, and have the right type and sidecars, for as long as the
// counter that the loop watches stands still. Their flags can change by a plain write, and so are not yet tested.
//
// There are two kinds: adjacent rows of one table, and a list of rows. A list is usually of one table too. If it is
// mixed, each entry names its table, and all of its rows are in the first blocks of their tables.
type run struct {
	len      int
	match    *match   // the type of all the entities; nil if the run is mixed
	firstRow int      // the row that the others are counted from; 0 if the run is mixed
	rows     []uint32 // nil if they are adjacent
	tableOf  []uint32 // the table numbers, if the run is mixed

	// The loop's source is a table, a pool or a list of IDs. The run covers its positions from start up to end.
	start, end int
	positions  []uint32 // of the entities, counted from start; nil if the rows are adjacent
}

const (
	// maxList bounds a list that a loop makes for itself.
	maxList = 256
	// maxReach bounds any list, and so how far a loop looks ahead.
	maxReach = 1024
)

// counting is 0, 1, 2 and so on: the list of adjacent rows, or of adjacent positions.
var counting = func() (list [maxReach]uint32) {
	for i := range list {
		list[i] = uint32(i)
	}
	return list
}()

func (r *run) setAdjacent(m *match, row, position, n int) {
	r.len, r.match, r.firstRow = n, m, row
	r.rows, r.tableOf, r.positions = nil, nil, nil
	r.start, r.end = position, position+n
}

func (r *run) isAdjacent() bool { return r.rows == nil }

// row returns the row of the run's i'th entity in its table.
func (r *run) row(i int) int {
	if r.isAdjacent() {
		return r.firstRow + i
	}
	return r.firstRow + int(r.rows[i])
}

// position returns where the run's i'th entity is in the loop's source.
func (r *run) position(i int) int {
	if r.isAdjacent() {
		return r.start + i
	}
	return r.start + int(r.positions[i])
}

// drop takes the first n entities off the run.
func (r *run) drop(n int) {
	r.len -= n
	if r.isAdjacent() {
		r.firstRow += n
		r.start += n
		return
	}
	r.rows, r.positions = r.rows[n:], r.positions[n:]
	if r.match == nil {
		r.tableOf = r.tableOf[n:]
	}
}
