package live

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
)

const (
	pageSize      = 25
	valuesPerCell = 8
	maxColumns    = 64

	// These columns do not show fields. The parentheses keep their names from clashing with a field's name.
	typeColumn    = "(type)"
	nameColumn    = "(name)"
	throughColumn = "(through)"
)

// column returns the reader for the named column. If leaf is set and the column is a struct, the reader reads the
// struct's first leaf field.
func (t *entityType) column(name string, leaf bool) (*describe.Reader, error) {
	if name == nameColumn && t.names != nil {
		return t.names, nil
	}
	p, err := describe.ParsePath(t.Plan(), name)
	if err != nil {
		return nil, err
	}
	if leaf {
		p = p.FirstLeaf()
	}
	return p.In(t.Table), nil
}

// A table is one page of search results: a row for each entity, under columns that are chosen to suit the criteria.
type table struct {
	in *Inspector
	criteria
	pending  []ids.ID
	matchers map[*entityType]*matcher
	readers  map[*entityType][]*describe.Reader // parallel to Columns; nil where a type lacks the column

	Columns []string   `json:"columns"`
	Rows    []tableRow `json:"rows"`
}

type tableRow struct {
	ID    string           `json:"id"`
	Cells []*describe.Node `json:"cells"`           // none if the entity is dead
	Stale bool             `json:"stale,omitempty"` // it no longer meets the criteria
	Off   bool             `json:"off,omitempty"`
}

func (in *Inspector) newTable(c criteria) *table {
	return &table{
		in:       in,
		criteria: c,
		matchers: map[*entityType]*matcher{},
		readers:  map[*entityType][]*describe.Reader{},
		Rows:     []tableRow{},
	}
}

func (in *Inspector) table(r *http.Request) (task, error) {
	c, err := parseCriteria(r.URL.Query())
	t := in.newTable(c)
	for text := range strings.FieldsSeq(r.URL.Query().Get("ids")) {
		id, err := ids.Parse(text)
		if err != nil {
			return nil, err
		}
		t.pending = append(t.pending, id)
	}
	if len(t.pending) > pageSize {
		return nil, fmt.Errorf("a table has at most %d rows", pageSize)
	}
	return t.advance, err
}

func (t *table) advance(deadline *budget) (any, error) {
	if t.Columns == nil {
		types, ready := t.in.types(deadline)
		if !ready {
			return nil, nil
		}
		if t.typ != "" && t.in.catalog.byName[t.typ] == nil {
			return nil, errNoType(t.typ)
		}
		t.chooseColumns(types)
	}
	for len(t.pending) > 0 {
		t.Rows, t.pending = append(t.Rows, t.row(t.pending[0])), t.pending[1:]
		if deadline.isSpent() {
			return nil, nil
		}
	}
	return t, nil
}

// chooseColumns sets Columns. A table of one type shows all of that type's fields. A table across types shows the type,
// the name, the position, and the fields that the criteria mention.
func (t *table) chooseColumns(types []*entityType) {
	t.Columns = []string{}
	if only := t.in.catalog.byName[t.typ]; only != nil {
		types = []*entityType{only}
		for _, f := range only.Plan().Members {
			if !f.OwnID {
				t.addColumns(types, f.Name, false)
			}
		}
	} else {
		t.Columns = append(t.Columns, typeColumn, nameColumn)
		if f := firstField(types, func(f plan.Field) bool { return f.Type.Go.String() == t.has }); f != nil {
			t.addColumns(types, plan.BareName(f.Type.Go), false) // whatever each type calls its field
		}
		if f := firstField(types, func(f plan.Field) bool { return positionLike.MatchString(f.Name) }); f != nil {
			t.addColumns(types, f.Name, false)
		}
	}
	if !t.refers.IsZero() {
		t.Columns = append(t.Columns, throughColumn)
	}
	for _, c := range t.filter {
		t.addColumns(types, c.path, true)
	}
	t.addColumns(types, t.sort, true)
}

// typesAsked is how many types are searched for a column. Searching more would hold up the game.
const typesAsked = 200

// firstField returns the first field of any type for which match is true, or nil.
func firstField(types []*entityType, match func(plan.Field) bool) *plan.Field {
	for _, t := range types[:min(len(types), typesAsked)] {
		if i := slices.IndexFunc(t.Plan().Members, match); i >= 0 {
			return &t.Plan().Members[i]
		}
	}
	return nil
}

// addColumns adds the columns for a path, such as Position.X and Position.Y for Position. The first type that has the
// path decides how it splits into columns. isTyped says that the user typed the path, so it may be in any letter case.
func (t *table) addColumns(types []*entityType, name string, isTyped bool) {
	if name == "" || name == "ID" {
		return
	}
	for _, typ := range types[:min(len(types), typesAsked)] {
		p, err := describe.ParsePath(typ.Plan(), name)
		if err != nil {
			continue
		}
		for _, leaf := range p.Leaves(name) {
			isLeaf := func(column string) bool { return strings.EqualFold(column, leaf) }
			isShown := slices.Contains(t.Columns, leaf) || isTyped && slices.ContainsFunc(t.Columns, isLeaf)
			if len(t.Columns) < maxColumns && !isShown {
				t.Columns = append(t.Columns, leaf)
			}
		}
		return
	}
}

func (t *table) row(id ids.ID) tableRow {
	w, r := t.in.inside(), tableRow{ID: id.String()}
	t.in.recorder.offer(id)
	found, row := w.Find(id)
	if found == nil {
		return r
	}
	r.Off = w.IsOff(id)
	typ := t.in.catalog.of(found)
	if t.readers[typ] == nil {
		t.matchers[typ], _ = t.matcherFor(typ) // which is nil if none of the type can match
		t.readers[typ] = make([]*describe.Reader, len(t.Columns))
		for i, name := range t.Columns {
			t.readers[typ][i], _ = typ.column(name, false) // which is nil if the type lacks it
		}
	}
	r.Stale = t.typ != "" && t.typ != typ.name || t.matchers[typ] == nil || !t.matchers[typ].matches(row)
	r.Cells = make([]*describe.Node, len(t.Columns))
	for i, name := range t.Columns {
		switch p := t.readers[typ][i]; {
		case name == typeColumn:
			r.Cells[i] = &describe.Node{Text: typ.name}
		case name == throughColumn:
			r.Cells[i] = &describe.Node{Text: typ.referringFields(row, t.refers)}
		case p != nil && !p.Value(row).Absent():
			r.Cells[i] = new(describe.Page.Value(w, p.Value(row), valuesPerCell))
		}
	}
	return r
}
