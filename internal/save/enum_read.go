package save

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
)

// An enumNote is one of a file's enumNotes, linked to the others. A nil one leads to nothing.
type enumNote struct {
	parts map[string]*enumNote
	names map[string]string // by the digits of a number
}

// part returns the note of a field, of a concrete type, or of the value under a map's key.
func (n *enumNote) part(name string) *enumNote {
	if n == nil {
		return nil
	}
	return cmp.Or(n.parts[valuePart], n.parts[name])
}

// partOfField is part for a key of a struct's object, which may differ in letter case from the name in the notes.
func (n *enumNote) partOfField(k *key) *enumNote {
	if n == nil {
		return nil
	}
	return cmp.Or(n.part(k.name), n.part(k.meant))
}

// partOfType is part for the name that a file gives a type. If the file was edited, that may differ in letter case from
// the name in the notes. The type is nil if the name is unknown.
func (n *enumNote) partOfType(name string, t *plan.Type) *enumNote {
	if t == nil {
		return n.part(name)
	}
	return cmp.Or(n.part(name), n.part(nameMeant(name, t.SavedName(), t.FormerNames())))
}

// key returns the note of a map's keys.
func (n *enumNote) key() *enumNote {
	if n == nil {
		return nil
	}
	return n.parts[keyPart]
}

// fileEnums is what a file has noted of its enums, and what has been found out about today's.
type fileEnums struct {
	entities, concretes *enumNote
	numbers             map[*plan.Type]map[string][]uint64 // see named
	renumberings        map[notedEnum]*renumbering
}

type notedEnum struct {
	note *enumNote
	typ  *plan.Type
}

// A renumbering says what has become of the names in one note, in one type of today.
type renumbering struct {
	moved    string                // the first name that has lost its number, if any has
	replaced map[string]plan.Value // by the digits of each number that has changed; Absent if nothing takes its place
}

func (e *fileEnums) link(notes enumNotes) {
	linked := map[string]*enumNote{}
	for name := range notes {
		linked[name] = &enumNote{parts: map[string]*enumNote{}, names: map[string]string{}}
	}
	for name, note := range linked {
		for _, key := range notes.keys(name) {
			if value := notes[name][key]; wholeNumber(key) == key {
				note.names[key] = value
			} else {
				note.parts[key] = linked[value]
			}
		}
	}
	e.entities = linked[entitiesNote]
	e.concretes = linked[concretesNote]
}

// named returns the small numbers of a type that have a name today.
func (e *fileEnums) named(t *plan.Type, name string) []uint64 {
	if e.numbers[t] == nil {
		numbers := map[string][]uint64{}
		for _, named := range t.Names() {
			numbers[named.Name] = append(numbers[named.Name], named.Number)
		}
		e.numbers[t] = numbers
	}
	return e.numbers[t][name]
}

// hasName reports whether a stored number is called by a name in a type of today.
func hasName(t *plan.Type, digits, name string) bool {
	v := t.New().Structure()
	if !setInteger(v, digits) {
		return false
	}
	today, _ := v.Name()
	return today == name
}

// readsAsStored reports whether the values of a type, which have a note, need no migration and no other numbers.
func (b *Binder) readsAsStored(t *plan.Type, note *enumNote) bool {
	return b.versions.areCurrent(t) && keepsNames(t, note, map[notedEnum]bool{})
}

// keepsNames leaves aside what interfaces hold.
func keepsNames(t *plan.Type, note *enumNote, seen map[notedEnum]bool) bool {
	t = notedType(t)
	if t == nil || note == nil || seen[notedEnum{note, t}] {
		return true
	}
	seen[notedEnum{note, t}] = true
	for digits, name := range note.names {
		if t.Enum && !hasName(t, digits, name) {
			return false
		}
	}
	for part, inner := range partsOf(t) {
		if !keepsNames(inner, note.parts[part], seen) {
			return false
		}
	}
	return true
}

// renumber reads a stored number of an enum if its name has another today, and reports whether it did.
func (b *Binder) renumber(token jsonc.Token, v plan.Value) bool {
	if b.note == nil || len(b.note.names) == 0 || !v.Type.Enum {
		return false
	}
	r := b.renumbering(v.Type)
	if r.moved == "" {
		return false
	}
	digits := wholeNumber(token.Want(jsonc.Number).Text)
	replacement, isReplaced := r.replaced[digits]
	name, isNamed := b.note.names[digits]
	switch {
	case isReplaced && replacement.Absent():
		b.refuseName(v.Type, name)
	case isReplaced:
		v.SetUint(replacement.Uint())
	case !isNamed && digits != "0":
		fault.Raise("the %v %s had no name when it was saved, and %s has lost its number since, "+
			"so there is no telling what it means; give the constants their old numbers, "+
			"or raise the v= of the struct that has the field and migrate that",
			v.Type.Go, fault.Quote(token.Text), fault.Quote(r.moved))
	}
	return isReplaced
}

func (b *Binder) renumbering(t *plan.Type) *renumbering {
	key := notedEnum{b.note, t}
	if r := b.enums.renumberings[key]; r != nil {
		return r
	}
	r := &renumbering{replaced: map[string]plan.Value{}}
	for _, digits := range slices.Sorted(maps.Keys(b.note.names)) {
		name := b.note.names[digits]
		if hasName(t, digits, name) {
			continue
		}
		v := b.valueNamed(t, name)
		if v.Absent() {
			v = b.loader.ValueMigrations.fromName(t, name)
		}
		if v.Absent() || spellInteger(v) != digits {
			r.replaced[digits] = v
			r.moved = cmp.Or(r.moved, name)
		}
	}
	b.enums.renumberings[key] = r
	return r
}

// valueNamed returns the one value of an enum that has a name today, which is Absent if none or several do.
func (b *Binder) valueNamed(t *plan.Type, name string) plan.Value {
	numbers := b.enums.named(t, name)
	if len(numbers) != 1 {
		return plan.Value{}
	}
	v := t.New()
	v.SetUint(numbers[0])
	return v
}

// Named sets an enum to the value that has a name today.
func (b *Binder) Named(name string, v plan.Value) {
	named := b.valueNamed(v.Type, name)
	if named.Absent() {
		b.refuseName(v.Type, name)
	}
	v.Assign(named)
}

func (b *Binder) refuseName(t *plan.Type, name string) {
	problem := "several values of %v are called %s"
	if len(b.enums.named(t, name)) == 0 {
		problem = "no %v from 0 to " + strconv.Itoa(plan.NamesTried-1) + " is called %s"
	}
	var names []string
	for _, named := range t.Names() {
		if v := b.valueNamed(t, named.Name); !v.Absent() && v.ConstantName() != "" {
			names = append(names, named.Name)
		}
	}
	fault.Raise(problem+"; the names are %s. Pass snapshot.Migrate(func(name string) %[1]v) for any other, "+
		"or tag the field bynumber",
		t.Go, fault.Quote(name), fault.Choices(names))
}
