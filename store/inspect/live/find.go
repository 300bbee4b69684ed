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
	// listLength is how many entities a list has at most. The page keeps that list while the user pages through it, so
	// that nothing is skipped or repeated.
	listLength = 1000
	// sortedBytes is how much of a text decides the order.
	sortedBytes = 128
)

// A finder lists the first entities that meet some criteria, and counts all. It may be spread over several polls. It
// goes by slot, and not by row, so it meets each entity that lives throughout exactly once, whatever Flush moves
// meanwhile.
type finder struct {
	in *Inspector
	criteria

	isPlanned         map[*world.Table]bool
	byNumber          []*matcher // by the numbers of their tables; nil where nothing can match
	senseless, noSort error      // why the criteria, or the order, make no sense for any type so far
	sensible, sorts   bool

	blocks, scanned int     // of slots
	best            []entry // the first so far, and then some that have come since they were sorted
	last            *entry  // of those first, once there are enough
	listing
}

// A listing is a finder's answer.
type listing struct {
	Total int        `json:"total"`
	Frame uint64     `json:"frame"`
	IDs   []store.ID `json:"ids"`
	// Table has the first page. It is filled right after the scan, before short-lived entities can die.
	Table *table `json:"table"`
}

// An entry is an entity with what it is sorted by.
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
	stride := uint64(1)
	if f.sort != "" { // values often rise with the slot, and in that order each would push another out of the list
		stride = 2654435761 // a prime, so every block has its turn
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

// scan goes through one block of slots, and returns how much work that was.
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

// plan looks at the types, and reports whether it has seen all.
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

// relevance orders what a search by text finds: an exact name or the ID first, and then the others by name.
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

// order puts what is missing last in either direction.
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
