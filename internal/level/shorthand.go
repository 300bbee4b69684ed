package level

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/bind"
)

// A shorthand reads a value that begins with a token, in a form that no save has.
type shorthand func(d dialect, token jsonc.Token, v plan.Value)

// Shorthand implements bind.Dialect.
func (d dialect) Shorthand(token jsonc.Token, t *plan.Type) bind.Shorthand {
	read := findShorthand(token, t)
	if read == nil {
		return nil
	}
	return func(token jsonc.Token, v plan.Value) { read(d, token, v) }
}

func findShorthand(token jsonc.Token, t *plan.Type) shorthand {
	switch {
	case t.Go == rawMessage:
		return dialect.rawMessage
	case hasMethodFor(token, t):
		return dialect.byMethod
	}
	return findBuiltIn(token, t)
}

// findBuiltIn returns the shorthand that applies to a token without using the type's own unmarshalling methods, or nil.
func findBuiltIn(token jsonc.Token, t *plan.Type) shorthand {
	switch {
	case t.Kind == plan.ID && isLabel(token):
		return dialect.label
	case isVagueDuration(token, t):
		return func(_ dialect, token jsonc.Token, v plan.Value) { refuseVagueDuration(token, v) }
	case t.Duration && token.IsText() && !isNumberKey(token):
		return dialect.duration
	case t.Enum && token.IsText() && !isNumberKey(token):
		return dialect.name
	case t.Kind == plan.Time && token.IsText():
		return dialect.time
	case t.Kind != plan.Struct:
		return findForeign(token, t)
	case token.Form == jsonc.Object:
		return nil
	case isWrapper(t):
		return dialect.wrapped
	case token.Form == jsonc.List && isAllNumbers(t):
		return dialect.numbers
	case token.IsText() && colourModel(t.Go) != nil:
		return dialect.colour
	}
	return nil
}

func (d dialect) label(token jsonc.Token, v plan.Value) { *v.ID() = d.use(token.Text, v.Type) }

func (d dialect) name(token jsonc.Token, v plan.Value) {
	today := &d.Notes.Today
	named := today.Value(v.Type, token.Text)
	if named.Absent() {
		fault.Raise("%s", today.Explain(v.Type, token.Text))
	}
	v.Assign(named)
}

func isNumberKey(token jsonc.Token) bool {
	_, err := strconv.ParseFloat(token.Text, 64)
	return token.Form == jsonc.Key && err == nil
}

func (dialect) duration(token jsonc.Token, v plan.Value) {
	d, err := time.ParseDuration(token.Text)
	if err != nil {
		fault.Raise("%.40q is not a duration; write it as 1.5s, 200ms or 1h30m", token.Text)
	}
	v.SetInt(int64(d))
}

// isVagueDuration reports whether a token is a bare number for a duration that, read as nanoseconds, would be nonzero
// and under a millisecond. The author of 5 or 200 has surely forgotten the unit. Larger numbers are accepted, because
// encoding/json writes durations as nanoseconds.
func isVagueDuration(token jsonc.Token, t *plan.Type) bool {
	if !t.Duration || !token.Is(jsonc.Number) {
		return false
	}
	n, err := strconv.ParseFloat(token.Text, 64)
	return err == nil && n != 0 && math.Abs(n) < float64(time.Millisecond)
}

func refuseVagueDuration(token jsonc.Token, _ plan.Value) {
	fault.Raise(`the duration %.40[1]s has no unit; write it in quotes with one, as in "%.40[1]ss" or "%.40[1]sms"`, token.Text)
}

// time reads an RFC 3339 time. It also accepts lower case, and a space in place of the T, as the RFC allows.
func (dialect) time(token jsonc.Token, v plan.Value) {
	text := strings.Replace(strings.ToUpper(token.Text), " ", "T", 1)
	*v.Time() = fault.Must(bind.ParseTime(text).Time())
}

// isWrapper reports whether a struct only embeds another type, as struct{ time.Duration } does.
func isWrapper(t *plan.Type) bool {
	fields := t.Stored(plan.Saved)
	return len(fields) == 1 && fields[0].Embedded
}

func (d dialect) wrapped(token jsonc.Token, v plan.Value) {
	embedded := &v.Type.Stored(plan.Saved)[0]
	d.EnterField(embedded)
	d.Value(token, v.Field(embedded))
	d.LeaveField()
}

func isAllNumbers(t *plan.Type) bool {
	leaves := t.Leaves(plan.Saved)
	return len(leaves) > 0 && !slices.ContainsFunc(leaves, func(f plan.Field) bool { return !f.Type.Kind.IsReal() })
}

// numbers reads a struct of numbers from a list with one element for each number, such as [1, 2] for {X: 1, Y: 2}.
func (d dialect) numbers(list jsonc.Token, v plan.Value) {
	for _, inner := range v.Type.Versioned() {
		if inner != v.Type {
			d.MustBeCurrent(inner)
		}
	}
	d.checkLength(list, v.Type)
	d.withdrawAll()
	d.nextNumbers(v, list.At)
	d.More(jsonc.List) // which reads the list's end
}

// nextNumbers reads the fields of a struct from the next elements of the open list. listAt is the offset of that list.
func (d dialect) nextNumbers(v plan.Value, listAt int) {
	fields := v.Type.Stored(plan.Saved)
	for i := range fields {
		f := &fields[i]
		d.Enter(f.Name)
		d.EnterField(f)
		if f.Type.Kind == plan.Struct {
			d.nextNumbers(v.Field(f), listAt)
			d.Given(v.Field(f), listAt)
		} else {
			d.More(jsonc.List)
			d.Value(d.Next(), v.Field(f))
		}
		d.LeaveField()
		d.Leave()
	}
}

// checkLength raises a fault unless the list has one element for each number in the struct t. It leaves the position
// unchanged.
func (d dialect) checkLength(list jsonc.Token, t *plan.Type) {
	n := d.CountItems(list)
	leaves := t.Leaves(plan.Saved)
	if n == len(leaves) {
		return
	}
	var wanted []string
	for _, f := range leaves {
		wanted = append(wanted, f.Name)
	}
	d.Mark = list.At
	fault.Raise("the list has %d numbers, but a %v needs %d: %s; give them all, or write an object",
		n, t.Go, len(leaves), fault.Choices(wanted))
}
