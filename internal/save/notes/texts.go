package notes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/names"
)

// IsName reports whether the text of an enum value can serve as its name. The text must be a Go identifier, or else
// have no digit. So "Iron key" can be a name, and "Class(7)" and "3 gold" cannot. In addition, a text counts as a name
// only if the file notes it for exactly one number, which IsName does not check.
func IsName(text string) bool {
	return text != "" && (isIdentifier(text) || !strings.ContainsFunc(text, unicode.IsDigit))
}

func isIdentifier(text string) bool {
	for i, r := range text {
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return true
}

// textsOf returns the entries of an enum's note, sorted by number. held has the enum's values in the file, as unsigned
// bit patterns. A value without a name may be a set of flags, so the text of each bit that is set in such a value is
// noted too.
func textsOf(t *plan.Type, held []uint64) (entries []Entry) {
	v := t.New()
	texts, uses := make(map[uint64]string, len(held)), map[string]int{}
	note := func(bits uint64) {
		if _, isNoted := texts[bits]; !isNoted {
			v.SetUint(bits)
			text, _ := v.Name()
			texts[bits] = text
			if IsName(text) {
				uses[text]++
			}
		}
	}
	for _, bits := range held {
		note(bits)
	}
	// A newly noted bit may have the same text as a held value. That text is then not unique, so the held value has no
	// name, and its bits must be noted too. Repeat until nothing is added.
	for noted := 0; noted < len(texts); {
		noted = len(texts)
		var unnamed uint64
		for _, bits := range held {
			if uses[texts[bits]] != 1 {
				unnamed |= bits
			}
		}
		for ; unnamed != 0; unnamed &= unnamed - 1 {
			note(unnamed & -unnamed)
		}
	}
	for _, bits := range inNumericOrder(t, slices.Collect(maps.Keys(texts))) {
		v.SetUint(bits)
		entries = append(entries, Entry{v.Digits(), texts[bits]})
	}
	return entries
}

func inNumericOrder(t *plan.Type, list []uint64) []uint64 {
	var sign uint64
	if t.Kind == plan.Int {
		sign = 1 << (8*t.Size - 1)
	}
	slices.SortFunc(list, func(a, b uint64) int { return cmp.Compare(a^sign, b^sign) })
	return list
}

// Today looks up the values of the running program's enums by their texts. It searches only the small values, from 0 to
// plan.NamesTried-1, and caches their texts for each type. The zero Today is ready for use.
type Today struct {
	numbers map[*plan.Type]map[string][]uint64
}

// numbersOf returns the small values of t whose text is the given text.
func (d *Today) numbersOf(t *plan.Type, text string) []uint64 {
	if d.numbers == nil {
		d.numbers = map[*plan.Type]map[string][]uint64{}
	}
	if d.numbers[t] == nil {
		d.numbers[t] = map[string][]uint64{}
		for _, named := range t.Names() {
			d.numbers[t][named.Name] = append(d.numbers[t][named.Name], named.Number)
		}
	}
	return d.numbers[t][text]
}

// Value returns the small value of the enum t that has the given text. The result is Absent if no value has that text,
// or if several do.
func (d *Today) Value(t *plan.Type, text string) plan.Value {
	numbers := d.numbersOf(t, text)
	if len(numbers) != 1 {
		return plan.Value{}
	}
	v := t.New()
	v.SetUint(numbers[0])
	return v
}

// names returns the names of the small values of an enum, in the order of their numbers.
func (d *Today) names(t *plan.Type) (list []string) {
	for _, named := range t.Names() {
		if IsName(named.Name) && len(d.numbersOf(t, named.Name)) == 1 {
			list = append(list, named.Name)
		}
	}
	return list
}

// Explain returns a message that says why Value finds nothing for a text, and which names are valid.
func (d *Today) Explain(t *plan.Type, text string) string {
	problem := fmt.Sprintf("no %v from 0 to %d is called %s", t.Go, plan.NamesTried-1, fault.Quote(text))
	known := d.names(t)
	switch {
	case len(d.numbersOf(t, text)) > 1:
		return fmt.Sprintf("several values of %v are called %s", t.Go, fault.Quote(text))
	case len(known) == 0:
		return problem
	}
	return problem + names.Suggest(text, known) + "; the names are " + fault.Choices(known)
}
