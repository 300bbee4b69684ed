package live

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

const (
	pageSize     = 25
	valuesPerRow = 40
	cellRunes    = 240
	rowsPerCheck = 1024 // of the clock
)

// A search is one page of one type's table. It may be spread over several polls,
// between which rows move, so it may miss or recount an entity that a Flush moved.
type search struct {
	in             *Inspector
	typ, text, has string
	first          int // the number of the first match on the page

	table   *world.Table
	matches func(row int) bool // nil for all
	row     int                // how far the scan is
	found   []ids.ID           // on the page, and not yet described

	Total   int      `json:"total"`
	PerPage int      `json:"perPage"`
	Columns []string `json:"columns"`
	Rows    []row    `json:"rows"`
}

type row struct {
	ID    string   `json:"id"`
	Cells []string `json:"cells"`
}

func (in *Inspector) search(r *http.Request) (task, error) {
	query := r.URL.Query()
	page, err := strconv.ParseUint(cmp.Or(query.Get("page"), "0"), 10, 26)
	if err != nil {
		return nil, fmt.Errorf("%.40q is not a page number", query.Get("page"))
	}
	s := &search{
		in: in, typ: query.Get("type"), text: strings.ToLower(strings.TrimSpace(query.Get("q"))), has: query.Get("has"),
		first: int(page) * pageSize, PerPage: pageSize, Rows: []row{},
	}
	return s.advance, nil
}

func (s *search) advance(deadline time.Time) (any, error) {
	if s.table == nil {
		if _, ready := s.in.types(deadline); !ready {
			return nil, nil
		}
		found := s.in.catalog.byName[s.typ]
		if found == nil {
			return nil, failure{http.StatusNotFound, fmt.Sprintf("the world has no type %.80q", s.typ)}
		}
		s.table = found.Table
		s.matches = both(s.hasFragment(), s.hasText())
	}
	for s.row < len(s.table.Rows().Owners()) {
		if s.scan(); time.Now().After(deadline) {
			return nil, nil
		}
	}
	s.row = math.MaxInt // the scan is over, even if the table grows
	for len(s.found) > 0 {
		s.describe(s.found[0])
		if s.found = s.found[1:]; time.Now().After(deadline) {
			return nil, nil
		}
	}
	return s, nil
}

// scan goes through the next run of rows.
func (s *search) scan() {
	reach := 64 * rowsPerCheck
	if s.matches != nil {
		reach = rowsPerCheck
	}
	start, end := s.table.Rows().Run(s.row, min(len(s.table.Rows().Owners()), s.row+reach), reach)
	s.row = end
	if s.matches == nil && (s.Total+end-start <= s.first || s.Total >= s.first+pageSize) {
		s.Total += end - start
		return
	}
	for row := start; row < end; row++ {
		if s.matches == nil || s.matches(row) {
			if s.Total >= s.first && s.Total < s.first+pageSize {
				s.found = append(s.found, s.table.Rows().Owners()[row])
			}
			s.Total++
		}
	}
}

func (s *search) describe(id ids.ID) {
	w := (*world.World)(s.in.world)
	if t, _ := w.Find(id); t != s.table {
		return
	}
	r := row{ID: id.String()}
	s.Columns = s.Columns[:0]
	for _, field := range describe.Fields(w, id, valuesPerRow) {
		if field.Name == "ID" {
			continue
		}
		text := field.Line()
		if utf8.RuneCountInString(text) > cellRunes {
			text = string([]rune(text)[:cellRunes]) + "…"
		}
		s.Columns, r.Cells = append(s.Columns, field.Name), append(r.Cells, text)
	}
	s.Rows = append(s.Rows, r)
}

func both(a, b func(int) bool) func(int) bool {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return func(row int) bool { return a(row) && b(row) }
}

func (s *search) hasFragment() func(row int) bool {
	if s.has == "" {
		return nil
	}
	for _, f := range s.table.Shape().All {
		if !f.IsFragment() || f.Value.Type.String() != s.has {
			continue
		}
		if f.Storage != shape.Sidecar {
			return nil
		}
		pool := s.table.Sidecar(f.Offset).Pool.Rows()
		return func(row int) bool { return pool.Row(s.table.Rows().Owners()[row]) >= 0 }
	}
	return func(int) bool { return false }
}

// hasText matches an ID, the slot of one, or a part of a name in any letter case.
func (s *search) hasText() func(row int) bool {
	if s.text == "" {
		return nil
	}
	id, _ := ids.Parse(s.text)
	slot, err := strconv.ParseUint(s.text, 10, 32)
	isSlot := err == nil
	name := describe.NameField(s.table.Shape())
	return func(row int) bool {
		owner := s.table.Rows().Owners()[row]
		if owner == id || isSlot && uint64(owner.Index()) == slot {
			return true
		}
		return name != nil && containsFold(s.table.Value(row, name).String(), s.text)
	}
}

// containsFold looks at no more than the start of a huge name, and unlike strings.ToLower makes no garbage.
func containsFold(name, part string) bool {
	name = name[:min(len(name), 256)]
	for i := 0; i+len(part) <= len(name); i++ {
		if (name[i]|0x20 == part[0]|0x20 || name[i] >= utf8.RuneSelf) && strings.EqualFold(name[i:i+len(part)], part) {
			return true
		}
	}
	return false
}
