package live

import (
	"cmp"
	"container/heap"
	"encoding/json"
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
	// listLength is how many IDs one answer has. The page keeps that list while the user pages through it, so that
	// nothing is skipped or repeated.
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
	after *entry // where the list begins

	matchers          map[*world.Table]*matcher
	byNumber          []*matcher // those of matchers that the scan has met, by table number
	senseless, noSort error      // why the criteria, or the order, make no sense for any type so far
	sensible, sorts   bool

	blocks, scanned  int // of slots
	total, following int
	best             []entry // a heap with the last on top

	// firstPage, if it was asked for, is filled right after the scan, before short-lived entities can die.
	firstPage *table
	isSorted  bool
}

// An entry is an entity with what it is sorted by.
type entry struct {
	describe.Key
	ID store.ID `json:"id"`
}

func (in *Inspector) find(r *http.Request) (task, error) {
	c, err := parseCriteria(r.URL.Query())
	f := &finder{in: in, criteria: c, matchers: map[*world.Table]*matcher{}, best: make([]entry, 0, listLength)}
	if after := r.URL.Query().Get("after"); after != "" && json.Unmarshal([]byte(after), &f.after) != nil {
		return nil, fmt.Errorf("%.40q is not a place in a list", after)
	}
	if r.URL.Query().Has("rows") {
		f.firstPage = in.newTable(c)
	}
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
	if f.firstPage != nil {
		if !f.isSorted {
			f.sortBest()
			for _, e := range f.best[:min(len(f.best), pageSize)] {
				f.firstPage.pending = append(f.firstPage.pending, ids.ID(e.ID))
			}
		}
		if done, err := f.firstPage.advance(deadline); done == nil || err != nil {
			return nil, err
		}
	}
	return listing{f, f.in.frame}, nil
}

func (f *finder) sortBest() {
	if !f.isSorted {
		slices.SortFunc(f.best, func(a, b entry) int { return f.order(&a, &b) })
	}
	f.isSorted = true
}

const blockSize = 64

// scan goes through one block of slots, and returns how much work that was.
func (f *finder) scan(block int) (work int) {
	for slot := block * blockSize; slot < (block+1)*blockSize; slot++ {
		work++
		id, table, row := f.in.inside().InSlot(slot)
		if table == nil {
			continue
		}
		if p := f.matcherOf(table); p != nil {
			if work += readCost / 4 * (1 + len(p.tests)); p.matches(row) {
				f.add(p, id, row)
			}
		}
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
		if _, seen := f.matchers[t.Table]; seen {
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
	if f.matchers[t.Table], f.sensible = p, f.sensible || err == nil; err != nil {
		f.senseless = moreTelling(f.senseless, err)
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

// matcherOf spares the scan a lookup in a map for each entity.
func (f *finder) matcherOf(t *world.Table) *matcher {
	if n := t.Number(); n < len(f.byNumber) && f.byNumber[n] != nil {
		if f.byNumber[n] == &noMatcher {
			return nil
		}
		return f.byNumber[n]
	}
	f.byNumber = mem.Lengthen(f.byNumber, t.Number()+1)
	f.byNumber[t.Number()] = cmp.Or(f.matchers[t], &noMatcher)
	return f.matchers[t]
}

var noMatcher matcher

func (f *finder) add(p *matcher, id ids.ID, row int) {
	f.total++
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
	if f.after != nil && f.order(&e, f.after) <= 0 {
		return
	}
	switch f.following++; {
	case len(f.best) < listLength:
		if f.best = append(f.best, e); len(f.best) == listLength {
			heap.Init(f)
		}
	case f.order(&e, &f.best[0]) < 0:
		f.best[0] = e
		heap.Fix(f, 0)
	}
}

var digitRuns = regexp.MustCompile(`[0-9]+`)

// sortable returns the start of a text as it would come back in JSON, and such that "player 2" comes before "player
// 10".
func sortable(text string) string {
	text = strings.ToValidUTF8(text[:min(len(text), sortedBytes)], "")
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

// These are for package heap, which is never asked to push or pop.

func (f *finder) Len() int           { return len(f.best) }
func (f *finder) Less(i, j int) bool { return f.order(&f.best[i], &f.best[j]) > 0 }
func (f *finder) Swap(i, j int)      { f.best[i], f.best[j] = f.best[j], f.best[i] }
func (f *finder) Push(any)           {}
func (f *finder) Pop() any           { return nil }

// A listing is a finder's answer. Unless its first page needed that, it is sorted while the response is written, and
// not in Poll.
type listing struct {
	*finder
	frame uint64
}

func (l listing) MarshalJSON() ([]byte, error) {
	l.sortBest()
	answer := struct {
		Total int        `json:"total"`
		Frame uint64     `json:"frame"`
		IDs   []store.ID `json:"ids"`
		After string     `json:"after,omitempty"` // for the next list, if there is one
		Table *table     `json:"table,omitempty"`
	}{Table: l.firstPage, Total: l.total, Frame: l.frame, IDs: make([]store.ID, len(l.best))}
	for i, e := range l.best {
		answer.IDs[i] = e.ID
	}
	if l.following > len(l.best) {
		last, _ := json.Marshal(l.best[len(l.best)-1]) // which has nothing that could fail
		answer.After = string(last)
	}
	return json.Marshal(answer)
}
