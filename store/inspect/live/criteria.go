package live

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
)

// criteria say which entities a table on the page is to list, and in which order. Each field may be empty. typ names an
// entity type, text is a name or an ID to search for, has names a required fragment, and refers is an entity that the
// listed entities must refer to.
type criteria struct {
	typ, text, has string
	filter         []condition
	refers         ids.ID
	sort           string
	descending     bool
}

func parseCriteria(query url.Values) (c criteria, err error) {
	c = criteria{typ: query.Get("type"), text: strings.TrimSpace(query.Get("q")), has: query.Get("has")}
	c.sort, c.descending = strings.CutPrefix(query.Get("sort"), "-")
	if query.Get("refers") != "" {
		if c.refers, err = ids.Parse(query.Get("refers")); err != nil {
			return c, err
		}
	}
	c.filter, err = parseFilter(query.Get("filter"))
	return c, err
}

// A test says whether the entity in a row of one type is to be listed.
type test func(row int) bool

// A matcher is the criteria, compiled for one entity type.
type matcher struct {
	*entityType
	tests []test
	sort  *describe.Reader // nil if the list is not sorted by a field, or if this type lacks the field
}

func (p *matcher) matches(row int) bool {
	for _, passes := range p.tests {
		if !passes(row) {
			return false
		}
	}
	return true
}

func errNoType(name string) error {
	return failure{http.StatusNotFound, fmt.Sprintf("the world has no type %.80q", name)}
}

// matcherFor compiles the criteria for one type. It returns nil if no entity of the type can match. An error means that
// the criteria make no sense for the type, for example because they name a field that it lacks.
func (c *criteria) matcherFor(t *entityType) (*matcher, error) {
	p := &matcher{entityType: t}
	if c.has != "" {
		isWanted := func(f plan.Field) bool { return f.IsFragment() && f.Type.Go.String() == c.has }
		i := slices.IndexFunc(t.Plan().All, isWanted)
		if i < 0 {
			return nil, missingFragment{c.has, c.typ}
		}
		if f := t.Plan().All[i]; f.Storage == plan.Sidecar {
			pool := t.Sidecar(f.Offset).Pool.Rows()
			p.tests = append(p.tests, func(row int) bool { return pool.Row(t.Rows().Owners()[row]) >= 0 })
		}
	}
	for _, condition := range c.filter {
		passes, err := condition.compile(t)
		if err != nil {
			return nil, err
		}
		p.tests = append(p.tests, passes)
	}
	if c.text != "" {
		p.tests = append(p.tests, hasText(t, c.text))
	}
	if !c.refers.IsZero() {
		if len(t.references()) == 0 {
			return nil, nil
		}
		p.tests = append(p.tests, func(row int) bool { return t.referringFields(row, c.refers) != "" })
	}
	return p, nil
}

type missingFragment struct{ fragment, chosenType string }

func (m missingFragment) Error() string {
	if m.chosenType != "" {
		return fmt.Sprintf("%.80s does not have the fragment %.80q", m.chosenType, m.fragment)
	}
	return fmt.Sprintf("no type here has the fragment %.80q", m.fragment)
}

// moreTelling picks the more helpful of two errors, for a request that makes sense for no type. It prefers the error of
// the type that came closest to fitting the request.
func moreTelling(a, b error) error {
	closeness := func(err error) int {
		if missing, ok := errors.AsType[describe.MissingField](err); ok {
			return 2 + len(missing.In)
		}
		if _, ok := errors.AsType[missingFragment](err); ok {
			return 1
		}
		return 1 << 20
	}
	if a == nil || closeness(b) > closeness(a) {
		return b
	}
	// On a tie, suggest the fields of both types.
	if x, ok := errors.AsType[describe.MissingField](a); ok && closeness(a) == closeness(b) {
		y, _ := errors.AsType[describe.MissingField](b)
		for _, name := range y.Choices {
			if len(x.Choices) < 30 && !slices.Contains(x.Choices, name) {
				x.Choices = append(x.Choices, name)
			}
		}
		return x
	}
	return cmp.Or(a, b)
}

// unquote drops a pair of quotation marks, double or single.
func unquote(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return text[1:last]
	}
	return text
}

var idInText = regexp.MustCompile(`\b\d+v\d+\b`)

// hasText returns the test for a search by text. An entity passes if the text contains its ID (as a pasted heading
// does), or is the number of its slot, or is a part of its name in any letter case.
func hasText(t *entityType, text string) test {
	id, _ := ids.Parse(idInText.FindString(strings.ToLower(text)))
	slot, err := strconv.ParseUint(text, 10, 32)
	isSlot, part := err == nil, foldText(text)
	bare := foldText(unquote(text)) // the page shows names in quotation marks, so a copied name may have them
	return func(row int) bool {
		owner := t.Rows().Owners()[row]
		if owner == id || isSlot && uint64(owner.Index()) == slot {
			return true
		}
		if t.names == nil {
			return false
		}
		name := t.names.Key(row).Text
		return part.isIn(name) || len(bare) == len(part)-2 && bare.isIn(name)
	}
}
