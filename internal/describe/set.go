package describe

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/standard"
	"github.com/entities/entities/internal/world"
)

// MaxInput is the length in bytes of the longest text that a page edits in place. A longer text can only be replaced.
const MaxInput = 16 << 10

// offerToSet makes a leaf's node editable, by filling in the fields that Set needs. It does nothing if Parse cannot
// read the leaf's type.
func (n *Node) offerToSet(v plan.Value, path string) {
	switch t := v.Type; {
	case t.IsID():
		n.Input = v.ID().String()
	case isNumeric(t):
		n.Input = digits(v.Reflect())
	case t.Kind == plan.String:
		n.setInput(*v.Text())
	case t.Kind == plan.Marshalled && t.HasText:
		text, _ := marshal(v) // a value that fails to marshal can still be replaced
		n.setInput(text)
	default:
		return
	}
	n.Path = path
	n.value = v
}

// setInput sets the text that the page's edit box starts with. A box cannot hold every byte, so a text with invalid
// UTF-8, or with control characters other than tab and newline, is given as a quoted Go string.
func (n *Node) setInput(text string) {
	isUnfit := func(r rune) bool { return unicode.IsControl(r) && r != '\t' && r != '\n' }
	switch {
	case len(text) > MaxInput:
		n.TooLong = true
	case !utf8.ValidString(text) || strings.ContainsFunc(text, isUnfit):
		n.Input = strconv.Quote(text)
		n.Quoted = true
	default:
		n.Input = text
	}
}

// Set parses text, and assigns the result to one value of an entity. nodes are the entity's Fields, and path is the
// Path of one of those nodes or of their parts. If quoted is set, text is a quoted Go string. After an error, which
// names the field, nothing has changed.
func Set(w *world.World, id ids.ID, nodes []Node, path, text string, quoted bool) error {
	v, judges := findSettable(nodes, path)
	if v.Absent() {
		return fmt.Errorf("the entity has no field %.80q that can be set", path)
	}
	parsed, err := Parse(v.Type, text, quoted)
	if err == nil && v.Type.Role == plan.StoreRef {
		err = checkTarget(w, v.Type, *parsed.ID())
	}
	switch {
	case errors.Is(err, strconv.ErrRange) && isNumeric(v.Type):
		return fmt.Errorf("%.40q does not fit %s, whose type is %v", text, path, v.Type.Go.Kind())
	case errors.Is(err, strconv.ErrSyntax) && isNumeric(v.Type):
		return fmt.Errorf("%.40q is no %v, as %s needs", text, v.Type.Go.Kind(), path)
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	}
	table, row := w.Find(id)
	before := v.Standalone()
	v.Assign(parsed)
	for _, judge := range append(judges, table.Rows().Value(row)) {
		if err := judge.Validate(); err != nil {
			v.Assign(before)
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

// findSettable returns the value of the node with the given Path. It also returns the values whose Validate methods
// must accept a change: the judges of that node and of every node around it, innermost first.
func findSettable(nodes []Node, path string) (v plan.Value, judges []plan.Value) {
	for _, n := range nodes {
		if n.Path == path && path != "" {
			return n.value, n.judges
		}
		if v, judges := findSettable(n.Parts, path); !v.Absent() {
			return v, append(judges, n.judges...)
		}
	}
	return plan.Value{}, nil
}

// checkTarget returns an error if id is a live entity of a type that the Ref type ref cannot refer to.
func checkTarget(w *world.World, ref *plan.Type, id ids.ID) error {
	t, _ := w.Find(id)
	if t == nil || t.Plan().Embeds(ref.Target()) {
		return nil
	}
	return fmt.Errorf("%v is a %v, but the field refers to a %v", id, t.Type(), ref.Target())
}

// CanParse reports whether Parse can read the values of t.
func CanParse(t *plan.Type) bool {
	return t.IsID() || isNumeric(t) || t.Kind == plan.String || t.Kind == plan.Marshalled && t.HasText
}

// Parse returns the value of type t that text spells.
func Parse(t *plan.Type, text string, quoted bool) (v plan.Value, err error) {
	if quoted {
		text, err = strconv.Unquote(strings.TrimSpace(text))
		if err != nil {
			return v, errors.New(`write the text as in Go, between quotation marks, with escapes such as \r`)
		}
	}
	v = t.New()
	switch trimmed := strings.TrimSpace(text); {
	case t.IsID() && strings.EqualFold(trimmed, "none"):
	case t.IsID():
		*v.ID(), err = ids.Parse(trimmed)
	case isNumeric(t):
		err = parseDigits(v.Reflect(), trimmed)
		if err != nil && parseName(v, trimmed) {
			err = nil
		}
	case t.Kind == plan.String:
		*v.Text() = text
	default:
		err = standard.Unmarshal(v, plan.AsText, []byte(text))
	}
	return v, err
}

// parseDigits sets a number or a bool.
func parseDigits(v reflect.Value, text string) error {
	base := 10
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0b") { // handy for flags; 010 stays ten
		base = 0
	}
	notFinite := fmt.Errorf("%.40q is not a finite number", text)
	switch {
	case v.CanInt():
		n, err := strconv.ParseInt(text, base, v.Type().Bits())
		v.SetInt(n)
		return err
	case v.CanUint():
		n, err := strconv.ParseUint(text, base, v.Type().Bits())
		v.SetUint(n)
		return err
	case v.CanFloat():
		f, err := strconv.ParseFloat(text, v.Type().Bits())
		v.SetFloat(f)
		if err == nil && (math.IsNaN(f) || math.IsInf(f, 0)) {
			return notFinite
		}
		return err
	case v.CanComplex():
		c, err := strconv.ParseComplex(text, v.Type().Bits())
		v.SetComplex(c)
		if err == nil && (cmplx.IsNaN(c) || cmplx.IsInf(c)) {
			return notFinite
		}
		return err
	}
	set, err := strconv.ParseBool(text)
	v.SetBool(set)
	return err
}

// parseName sets a number from a name, such as an enum's "Mage" or a duration's "1.5s". It reports whether it
// recognized the name.
func parseName(v plan.Value, name string) bool {
	if v.Type.Go == reflect.TypeFor[time.Duration]() {
		d, err := time.ParseDuration(name)
		return err == nil && v.SetInt(int64(d))
	}
	if v.Type.HasText && standard.Unmarshal(v, plan.AsText, []byte(name)) == nil {
		return true
	}
	for _, named := range v.Type.Names() {
		if strings.EqualFold(named.Name, name) {
			return v.SetUint(named.Number)
		}
	}
	return false
}
