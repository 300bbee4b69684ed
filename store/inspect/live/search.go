package live

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
)

const (
	valuesPerRow = 40
	cellRunes    = 240
	rowsPerCheck = 1024 // of the clock
)

// A search is one page of one type's table, in the order of its rows and as plain text, which suits a script. It may be
// spread over several polls, between which rows move, so it may miss or recount an entity that a Flush moved.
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
		in: in, typ: query.Get("type"), text: strings.TrimSpace(query.Get("q")), has: query.Get("has"),
		first: int(page) * pageSize, PerPage: pageSize, Rows: []row{},
	}
	return s.advance, nil
}

func (s *search) advance(deadline *budget) (any, error) {
	if s.table == nil {
		if _, ready := s.in.types(deadline); !ready {
			return nil, nil
		}
		found := s.in.catalog.byName[s.typ]
		if found == nil {
			return nil, errNoType(s.typ)
		}
		s.table = found.Table
		p, _ := (&criteria{text: s.text, has: s.has}).matcherFor(found)
		if p == nil { // it lacks the fragment
			return s, nil
		}
		if len(p.tests) > 0 {
			s.matches = p.matches
		}
	}
	for s.row < len(s.table.Rows().Owners()) {
		if s.scan(); deadline.isSpent() {
			return nil, nil
		}
	}
	s.row = math.MaxInt // the scan is over, even if the table grows
	for len(s.found) > 0 {
		s.describe(s.found[0])
		if s.found = s.found[1:]; deadline.isSpent() {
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
	w := s.in.inside()
	if t, _ := w.Find(id); t != s.table {
		return
	}
	r := row{ID: id.String()}
	s.Columns = s.Columns[:0]
	for _, field := range describe.Page.Fields(w, id, valuesPerRow) {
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
