package live

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

const (
	// listLength is the most entities that a search lists. The browser keeps the list while the user pages through it,
	// so that no entity is skipped or repeated.
	listLength = 1000
	// sortedBytes is how many leading bytes of a text count for sorting.
	sortedBytes = 128
)

// A finder runs one search. It lists the first listLength entities that meet the criteria, and counts all that do. The
// search may be spread over several polls. It scans by ID slot and not by row, because a Flush between two polls can
// move rows. So it meets each entity that is alive throughout the search exactly once.
type finder struct {
	in *Inspector
	criteria

	isPlanned         map[*world.Table]bool
	byNumber          []*matcher // indexed by table number; nil where no entity can match
	senseless, noSort error      // the best error so far about the criteria, and about the sort field
	// sensible is set once the criteria make sense for some type, and sorts once some type has the sort field.
	sensible, sorts bool

	blocks, scanned int     // how many blocks of slots there are, and how many have been scanned
	best            []entry // the entries that keepBest kept, followed by the unsorted entries found since
	last            *entry  // the last entry that keepBest kept; nil until the list is full
	listing
}

// A listing is a finder's answer.
type listing struct {
	Total int        `json:"total"`
	Frame uint64     `json:"frame"`
	IDs   []store.ID `json:"ids"`
	// Table holds the first page of rows. It is filled right after the scan, before short-lived entities can die.
	Table *table `json:"table"`
}

// An entry is an entity with its sort key.
type entry struct {
	describe.Key
	ID store.ID
}

func (in *Inspector) find(r *http.Request) (task, error) {
	c, err := parseCriteria(r.URL.Query())
	f := &finder{in: in, criteria: c, isPlanned: map[*world.Table]bool{}}
	return f.advance, err
}

func (f *finder) advance(deadline *budget) (any, error) {
	if f.blocks == 0 {
		if ready, err := f.plan(deadline); !ready || err != nil {
			return nil, err
		}
		f.blocks = f.in.inside().Slots()/blockSize + 1
	}
	// A sorted search visits the blocks in a scattered order. Values often rise with the slot, and in slot order each
	// new entry could then push an earlier entry out of the list.
	stride := uint64(1)
	if f.sort != "" {
		stride = 2654435761 // a prime, so every block is visited exactly once
	}
	for pace := (pacer{deadline: deadline}); f.scanned < f.blocks; f.scanned++ {
		if pace.isLate(0) {
			return nil, nil
		}
		pace.work += f.scan(int(uint64(f.scanned) * stride % uint64(f.blocks)))
	}
	if f.Table == nil {
		f.keepBest()
		f.Frame, f.IDs, f.Table = f.in.recorder.frame, make([]store.ID, len(f.best)), f.in.newTable(f.criteria)
		for i, e := range f.best {
			f.IDs[i] = e.ID
		}
		f.Table.pending = mem.Cast[ids.ID](f.IDs[:min(len(f.IDs), pageSize)])
	}
	if done, err := f.Table.advance(deadline); done == nil || err != nil {
		return nil, err
	}
	return f.listing, nil
}

// keepBest sorts the entries, and drops those that are too late in the order to be listed.
func (f *finder) keepBest() {
	slices.SortFunc(f.best, func(a, b entry) int { return f.order(&a, &b) })
	if len(f.best) >= listLength {
		f.best, f.last = f.best[:listLength], new(f.best[listLength-1])
	}
}

const blockSize = 64

// scan examines one block of slots, and returns the work that it did, in the units of readCost.
func (f *finder) scan(block int) (work int) {
	for slot := block * blockSize; slot < (block+1)*blockSize; slot++ {
		work++
		id, table, row := f.in.inside().InSlot(slot)
		if table == nil || table.Number() >= len(f.byNumber) || f.byNumber[table.Number()] == nil {
			continue
		}
		p := f.byNumber[table.Number()]
		work += readCost / 4 * (1 + len(p.tests))
		if p.matches(row) {
			f.add(p, id, row)
		}
	}
	if len(f.best) >= 2*listLength {
		f.keepBest()
		work += len(f.best) * readCost
	}
	return work
}

// plan compiles the criteria for each type. It reports whether it got through all the types within the budget.
func (f *finder) plan(deadline *budget) (ready bool, err error) {
	types, ready := f.in.types(deadline)
	if !ready {
		return false, nil
	}
	if f.typ != "" {
		if types = []*entityType{f.in.catalog.byName[f.typ]}; types[0] == nil {
			return false, errNoType(f.typ)
		}
	}
	for _, t := range types {
		if f.isPlanned[t.Table] {
			continue
		}
		if f.planType(t); deadline.isSpent() {
			return false, nil
		}
	}
	if !f.sensible {
		return true, f.senseless
	}
	if !f.sorts {
		return true, f.noSort
	}
	return true, nil
}

func (f *finder) planType(t *entityType) {
	p, err := f.matcherFor(t)
	f.isPlanned[t.Table] = true
	f.sensible = f.sensible || err == nil
	if err != nil {
		f.senseless = moreTelling(f.senseless, err)
	}
	if p != nil {
		f.byNumber = mem.Lengthen(f.byNumber, t.Number()+1)
		f.byNumber[t.Number()] = p
	}
	if p == nil || f.sort == "" || f.sort == typeColumn {
		return
	}
	if p.sort, err = t.column(f.sort, true); err != nil {
		f.noSort = moreTelling(f.noSort, err)
	} else {
		f.sorts = true
	}
}

func (f *finder) add(p *matcher, id ids.ID, row int) {
	f.Total++
	e := entry{ID: store.ID(id)}
	switch {
	case p.sort != nil:
		if e.Key = p.sort.Key(row); e.Missing {
			e.Key = describe.Key{Missing: true}
		} else if e.Text != "" {
			e.Text = sortable(e.Text)
		}
	case f.sort == typeColumn:
		e.Text = p.name
	case f.sort != "":
		e.Missing = true
	case f.text != "":
		e.Text = f.relevance(p, row)
	}
	if f.last == nil || f.order(&e, f.last) < 0 {
		f.best = append(f.best, e)
	}
}

var digitRuns = regexp.MustCompile(`[0-9]+`)

// sortable returns the start of a text in a form in which "player 2" comes before "player 10".
func sortable(text string) string {
	text = text[:min(len(text), sortedBytes)]
	if !strings.ContainsAny(text, "0123456789") {
		return text
	}
	return digitRuns.ReplaceAllStringFunc(text, func(digits string) string {
		return fmt.Sprintf("%03d%s", len(strings.TrimLeft(digits, "0")), strings.TrimLeft(digits, "0"))
	})
}

// relevance returns the sort text for a result of a search by text. Matches of the exact name or of the ID come first,
// and the other matches follow by name.
func (f *finder) relevance(p *matcher, row int) string {
	var name string
	if p.names != nil {
		name = p.names.Key(row).Text
	}
	if wanted := unquote(f.text); strings.EqualFold(name, wanted) || !foldText(wanted).isIn(name) {
		return ""
	}
	return sortable(name)
}

// order compares two entries. Entries with a missing key come last, whether the sort is ascending or descending.
func (f *finder) order(a, b *entry) int {
	switch order := a.Compare(&b.Key); {
	case a.Missing && !b.Missing:
		return 1
	case b.Missing && !a.Missing:
		return -1
	case order == 0:
		return a.ID.Compare(b.ID)
	case f.descending:
		return -order
	default:
		return order
	}
}
