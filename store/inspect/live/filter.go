package live

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/plan"
)

// A condition is one comparison of a filter, such as Health.Value < 20.
type condition struct {
	path, operator, operand string
	quoted                  bool
}

var (
	comparison  = regexp.MustCompile(`^([^\s=!<>~"]+)\s*(==|!=|<=|>=|=|<|>|~)\s*("(?:[^"\\]|\\.)*"|'[^']*'|[^\s,&"=<>]+)`)
	conjunction = regexp.MustCompile(`^(?i:\s*,\s*|\s*&&\s*|\s+and\s+)`)
)

// parseFilter parses a filter into its conditions, all of which must hold.
func parseFilter(text string) (all []condition, err error) {
	for rest := strings.TrimSpace(text); rest != ""; {
		if len(all) > 0 {
			joint := conjunction.FindString(rest)
			if joint == "" {
				return nil, fmt.Errorf(`cannot read %.40q in the filter; join conditions with "and", and put text with spaces between quotation marks`, strings.TrimSpace(rest))
			}
			rest = rest[len(joint):]
		}
		m := comparison.FindStringSubmatch(rest)
		if m == nil {
			return nil, fmt.Errorf("cannot read %.40q in the filter; write a field, one of = != < <= > >= ~, and a value, as in Health.Value < 20", rest)
		}
		c := condition{path: m[1], operator: m[2], operand: m[3], quoted: unquote(m[3]) != m[3]}
		if c.quoted {
			c.operand = strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(unquote(m[3]))
		}
		all, rest = append(all, c), rest[len(m[0]):]
	}
	return all, nil
}

// holds reports whether the condition is true for a value, given how the value compares with the operand: order is
// negative if the value is less, zero if it is equal, and positive if it is greater.
func (c condition) holds(order int) bool {
	switch c.operator {
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	case "!=":
		return order != 0
	}
	return order == 0
}

func (c condition) isEquality() bool {
	return c.operator == "=" || c.operator == "==" || c.operator == "!="
}

// compile returns the condition's test for the entities of one type. A value that is missing passes only "= nil".
func (c condition) compile(t *entityType) (test, error) {
	p, err := describe.ParsePath(t.Plan(), c.path)
	if err != nil {
		return nil, err
	}
	r, s, negated := p.In(t.Table), p.End, c.operator == "!="
	is := func(match func(describe.Key) bool) test {
		return func(row int) bool {
			k := r.Key(row)
			return (!k.Missing || k.NaN) && match(k) != negated
		}
	}
	switch {
	case c.operand == "nil" && c.isEquality() && s.IsID():
		return func(row int) bool { return (r.Value(row).Absent() || r.Value(row).ID().IsZero()) != negated }, nil
	case (c.operand == "nil" || c.operand == "none" && !describe.CanParse(s)) && !c.quoted && c.isEquality():
		return func(row int) bool { return isNil(r.Value(row)) != negated }, nil
	case c.operator == "~" && hasTextKey(s):
		part := foldText(c.operand)
		return is(func(k describe.Key) bool { return part.isIn(k.Text) }), nil
	case c.operator == "~":
		return nil, fmt.Errorf("%s: ~ looks for a part of a text, and this is a %v", c.path, s.Go)
	case s.Go.Kind() == reflect.Interface && c.isEquality():
		return is(func(k describe.Key) bool { return k.Text == c.operand || strings.HasSuffix(k.Text, "."+c.operand) }), nil
	case strings.EqualFold(c.operand, "NaN") && isNumber(s) && c.isEquality():
		return is(func(k describe.Key) bool { return k.NaN }), nil
	}
	operand, loose, err := c.operandKey(p)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.path, err)
	}
	holds := [...]bool{c.holds(-1), c.holds(0), c.holds(1)}
	return func(row int) bool {
		k := r.Key(row)
		if loose {
			k.Exact = 0
		}
		return !k.Missing && holds[1+k.Compare(&operand)] || k.NaN && negated
	}, nil
}

func isNil(v plan.Value) bool { return v.Absent() || v.Type.Structure.Kind.CanBeNil() && v.IsNil() }

// hasTextKey reports whether the values of a type are compared by a text.
func hasTextKey(t *plan.Type) bool {
	isText := t.Kind == plan.String || t.Kind == plan.Marshalled && !t.IsID() && !isNumber(t)
	return isText || t.Go.Kind() == reflect.Interface
}

// operandKey parses the operand as a value of the type at the end of the path. loose is true if the operand is a number
// that the type cannot hold, such as 2.5 for an integer. The comparison is then made between float64s.
func (c condition) operandKey(p *describe.Path) (k describe.Key, loose bool, err error) {
	s := p.End
	switch {
	case s.Kind == plan.Time:
		t, err := time.Parse(time.RFC3339Nano, c.operand)
		if err != nil {
			err = fmt.Errorf("%.40q is not a time; write it as 2006-01-02T15:04:05Z", c.operand)
		}
		return describe.KeyOf(plan.ValueOf(reflect.ValueOf(&t).Elem())), false, err
	case s.Kind == plan.Slice || s.Kind == plan.Map || s.Kind == plan.Array:
		s = plan.For[int]() // a list or a map is compared by its length
	case len(p.Parts()) > 0:
		return k, false, fmt.Errorf("it has parts; compare one of %s", strings.Join(p.Parts(), ", "))
	case !describe.CanParse(s):
		return k, false, errors.New("it can only be compared with nil, by = or !=")
	}
	v, err := describe.Parse(s, c.operand, false)
	if err == nil {
		return describe.KeyOf(v), false, nil
	}
	if f, floatErr := strconv.ParseFloat(c.operand, 64); isNumber(s) && floatErr == nil && !math.IsNaN(f) {
		return describe.NumberKey(f), true, nil
	}
	if isNumber(s) {
		err = fmt.Errorf("%.40q is not a number", c.operand)
	} else if s.Kind == plan.Bool {
		err = fmt.Errorf("%.40q is neither true nor false", c.operand)
	}
	return k, false, err
}
