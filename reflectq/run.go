package reflectq

// A run is the next few entities of a loop. They are known to be alive, and to have the right type and sidecars, for as
// long as *cursor.counter does not change. Their flags have not been tested yet, because a plain write can change flags
// without changing the counter.
//
// A run is either adjacent rows of one table, or a list of rows. The rows of a list are usually from one table too. A
// list with rows from several tables is called mixed. In a mixed run, tableOf gives each row's table, and no row is in
// an overflow block.
type run struct {
	len      int
	match    *match   // the type of all the entities; nil if the run is mixed
	firstRow int      // the first adjacent row, or the base for the entries of rows; 0 if the run is mixed
	rows     []uint32 // each entity's row, counted from firstRow; nil if the rows are adjacent
	tableOf  []uint32 // the table numbers, if the run is mixed

	// The loop's source is a table, a pool or a list of IDs. The run covers the positions [start, end) of the source.
	start, end int
	positions  []uint32 // of the entities, counted from start; nil if the rows are adjacent
}

const (
	// maxList is the most entries in a list of rows that a loop builds in its own memory.
	maxList = 256
	// maxReach is the most entries in any list of rows, including a list borrowed from a pool. So it limits how far a
	// loop looks ahead.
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
