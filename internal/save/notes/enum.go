package notes

import (
	"fmt"
	"maps"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
)

// An enum pairs the texts that a file notes for a stored enum with today's enum type, into which the values are read.
type enum struct {
	file   *File
	typ    *plan.Type
	change error // describes the first text that has changed; if nil, values load by number

	// The remaining fields are used only if change is not nil.
	texts  map[string]string     // by the digits of the stored number
	uses   map[string]int        // how many numbers have each text
	values map[string]plan.Value // what each stored number has become so far
	// hasMovedName is for files before save.FirstExactVersion, which note only the values that have names. A number
	// without a name keeps its value, unless some noted name has a different number today, or no number.
	hasMovedName bool
}

func newEnum(f *File, t *plan.Type, noted []Entry) *enum {
	e := &enum{file: f, typ: t}
	scratch := t.New()
	if i := slices.IndexFunc(noted, func(n Entry) bool { return !hasText(scratch, n.Key, n.Value) }); i >= 0 {
		e.change = textChange(t, noted[i])
	} else if f.format < save.FirstExactVersion {
		e.change = e.zeroChange(noted)
	}
	if e.change == nil {
		return e
	}
	e.texts, e.uses, e.values = map[string]string{}, map[string]int{}, map[string]plan.Value{}
	for _, n := range noted {
		e.texts[n.Key] = n.Value
		e.uses[n.Value]++
	}
	if f.format < save.FirstExactVersion {
		e.findMovedName()
	}
	return e
}

func textChange(t *plan.Type, noted Entry) error {
	today := "does not fit"
	if v := t.New(); v.SetDigits(noted.Key) {
		text, _ := v.Name()
		today = fmt.Sprintf("is %.60q", text)
	}
	return fmt.Errorf("%v has changed: %s was %.60q, and %s today", t.Go, fault.Quote(noted.Key), noted.Value, today)
}

// hasText sets v to a stored number. It reports whether the number fits in v and has the given text today.
func hasText(v plan.Value, digits, text string) bool {
	if !v.SetDigits(digits) {
		return false
	}
	today, _ := v.Name()
	return today == text
}

// value returns what a stored number means today, or raises a fault.
func (e *enum) value(digits string) plan.Value {
	v, isKnown := e.values[digits]
	switch {
	case isKnown:
	case e.file.format < save.FirstExactVersion:
		v = e.earlierValue(digits)
	default:
		v = e.exactValue(digits)
	}
	if v.Absent() {
		e.refuse(digits)
	}
	e.values[digits] = v
	return v
}

// exactValue returns today's value for a stored number, in a file of save.FirstExactVersion or later. The result is
// Absent if the notes do not determine a value.
func (e *enum) exactValue(digits string) plan.Value {
	text, isNoted := e.texts[digits]
	isUnique := text != "" && e.uses[text] == 1
	if isUnique && IsName(text) {
		return e.named(digits, text)
	}
	if zero := e.typ.New(); digits == "0" && isNoted && hasText(zero, digits, text) {
		return zero
	}
	if isUnique {
		return e.file.migrations.FromName(e.typ, text)
	}
	return plan.Value{}
}

// named returns the value that has the stored name today. If there is none, it returns the result of migrating the
// name, which is Absent if no migration applies.
func (e *enum) named(digits, name string) plan.Value {
	if v := e.typ.New(); hasText(v, digits, name) {
		return v
	}
	if v := e.file.Today.Value(e.typ, name); !v.Absent() {
		return v
	}
	return e.file.migrations.FromName(e.typ, name)
}

func (e *enum) refuse(digits string) {
	text, isEarlier := e.texts[digits], e.file.format < save.FirstExactVersion
	problem := fmt.Sprintf("the value %s (%.60q) had no name when it was saved, and %v", fault.Quote(digits), text, e.change)
	remedy := fmt.Sprintf("Pass snapshot.Migrate(func(name string) %v) to say what the text means now", e.typ.Go)
	switch {
	case text == "" || e.uses[text] > 1 && !isEarlier:
		remedy = "It has no text of its own for a snapshot.Migrate to go by, so give the constants their old numbers, " +
			"or raise the v= of the struct that has the field and migrate that"
	case IsName(text) || isEarlier:
		problem = e.file.Today.Explain(e.typ, text)
	}
	fault.RaiseAs(save.ErrTypeChanged, "%s. %s. If it is a quantity, or its String is translated or reads the game's state, "+
		"tag the field bynumber instead", problem, remedy)
}

// The rest is for files before save.FirstExactVersion.

// zeroChange returns an error if the file notes no name for 0, and today's name for 0 belonged to another number.
func (e *enum) zeroChange(noted []Entry) error {
	today, _ := e.typ.New().Name()
	isZero := func(n Entry) bool { return n.Key == "0" }
	hasZerosText := func(n Entry) bool { return n.Value == today }
	if slices.ContainsFunc(noted, isZero) || !slices.ContainsFunc(noted, hasZerosText) {
		return nil
	}
	return fmt.Errorf("the %v 0 is called %s today, which was the name of another", e.typ.Go, fault.Quote(today))
}

func (e *enum) findMovedName() {
	for _, digits := range slices.Sorted(maps.Keys(e.texts)) {
		v := e.named(digits, e.texts[digits])
		e.values[digits] = v
		e.hasMovedName = e.hasMovedName || v.Absent() || v.Digits() != digits
	}
}

// earlierValue returns today's value for a stored number that had no name. The number is kept, unless its meaning may
// have changed, in which case the result is Absent.
func (e *enum) earlierValue(digits string) plan.Value {
	v := e.typ.New()
	today, _ := v.Name()
	isDoubtful := e.hasMovedName
	if digits == "0" {
		isDoubtful = e.uses[today] > 0
	}
	if isDoubtful {
		return plan.Value{}
	}
	if !v.SetDigits(digits) {
		fault.Check(e.typ.OverflowError(fault.Quote(digits)))
	}
	return v
}
