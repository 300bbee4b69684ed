package codec

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
)

// A sorter is the working memory for putting the entries of maps in order.
type sorter struct {
	entries  []entry // the entries of all the maps being written; those of the innermost map come last
	unsorted []byte
}

// An entry locates one encoded map entry. Its offsets are relative to the start of the map's first entry.
type entry struct {
	from, keyEnd, to int

	// The sort key, for string and integer keys. Ties are broken by the entry's encoded bytes.
	text   string
	number uint64

	mayRepeat bool // the key is unequal even to itself, like NaN, so its encoding may occur more than once
}

// entries appends a map that is not nil. The entries are sorted, so that equal maps give equal bytes: by key if the
// keys are strings or integers, and otherwise by their encoded bytes.
func (e *Encoder) entries(b []byte, m plan.Value, depth int) []byte {
	s := &e.sorter
	start, outer := len(b), len(s.entries)
	for key, value := range m.Entries() {
		written := newEntry(key, len(b)-start)
		lostBefore := e.lostIDs
		b = e.key(b, key, depth)
		if e.lostIDs > lostBefore {
			b = b[:start+written.from]
			continue
		}
		written.keyEnd = len(b) - start
		b = e.value(b, value, depth)
		written.to = len(b) - start
		s.entries = append(s.entries, written)
	}
	entries := s.entries[outer:]
	s.entries = s.entries[:outer]
	s.unsorted = append(s.unsorted[:0], b[start:]...)
	slices.SortFunc(entries, s.compare)

	b = AppendCount(b[:start], len(entries)+1)
	for i, written := range entries {
		if i > 0 && !written.mayRepeat && !e.OmitsZones && bytes.Equal(s.key(entries[i-1]), s.key(written)) {
			fault.Raise("two keys of a %v differ only in what is not saved or sent; use keys that are stored whole",
				m.Type.Go)
		}
		b = append(b, s.unsorted[written.from:written.to]...)
	}
	clear(entries)
	return b
}

// key appends a map key. It turns rounding off, because rounding could make two different keys equal.
func (e *Encoder) key(b []byte, key plan.Value, depth int) []byte {
	step := e.step
	e.step = 0
	b = e.value(b, key, depth)
	e.step = step
	return b
}

func newEntry(key plan.Value, from int) entry {
	e := entry{from: from}
	switch key.Type.Kind {
	case plan.String:
		e.text = *key.Text()
	case plan.Int:
		e.number = uint64(key.Int()) ^ 1<<63 // flipping the sign bit sorts negative keys first
	case plan.Uint:
		e.number = key.Uint()
	default:
		e.mayRepeat = key.IsUnequalKey()
	}
	return e
}

func (s *sorter) compare(a, b entry) int {
	if order := cmp.Or(cmp.Compare(a.text, b.text), cmp.Compare(a.number, b.number)); order != 0 {
		return order
	}
	return bytes.Compare(s.unsorted[a.from:a.to], s.unsorted[b.from:b.to])
}

func (s *sorter) key(e entry) []byte { return s.unsorted[e.from:e.keyEnd] }
