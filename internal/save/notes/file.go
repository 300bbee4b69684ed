package notes

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/migrate"
)

// A File holds the notes of one file, and caches how they compare with today's types.
type File struct {
	Entities, Concretes *Note
	Today               Today
	// KeepsNumbers is set for a diff against a base. The base holds the sender's enum numbers, so the values in the
	// diff must not be renumbered.
	KeepsNumbers bool
	// NotesDurations is set if the file notes every duration, so that a number without such a note is known not to have
	// been a duration.
	NotesDurations bool

	format     int
	migrations *migrate.Values
	enums      map[notedPlace]*enum
}

type notedPlace struct {
	note *Note
	typ  *plan.Type
}

// Open returns the File for a list of notes. format is the file's format version.
func Open(list []Written, format int, migrations *migrate.Values) *File {
	f := &File{NotesDurations: format >= save.FirstExactVersion, format: format, migrations: migrations, enums: map[notedPlace]*enum{}}
	f.Entities, f.Concretes = link(list)
	return f
}

// Change returns an error that describes a number, in a stored value of type t, that means something else today. It
// returns nil if every number keeps its meaning. It does not look inside interfaces.
func (f *File) Change(t *plan.Type, note *Note, scope plan.Scope) error {
	return f.change(place{t, false}, note, scope, map[notedPlace]bool{})
}

func (f *File) change(p place, note *Note, scope plan.Scope, seen map[notedPlace]bool) error {
	if note == nil && !p.typ.HoldsDurations() {
		return nil
	}
	if p = p.inner(); p.byNumber {
		note = note.ByNumber()
	}
	if seen[notedPlace{note, p.typ}] {
		return nil
	}
	seen[notedPlace{note, p.typ}] = true
	if p.typ.Kind.IsReal() {
		return cmp.Or(f.durationChange(p.typ, note), f.enumChange(p.typ, note))
	}
	for name, part := range p.parts(scope) {
		var inner *Note
		if note != nil {
			inner = note.inner(note.parts[name])
		}
		if err := f.change(part, inner, scope, seen); err != nil {
			return err
		}
	}
	return nil
}

// MustBeAlike raises a fault if a number was stored as a duration and t is not a duration, or the other way round.
func (f *File) MustBeAlike(t *plan.Type, note *Note) {
	if change := f.durationChange(t, note); change != nil {
		fault.Check(fault.Classed(save.ErrTypeChanged, change))
	}
}

func (f *File) durationChange(t *plan.Type, note *Note) error {
	const remedy = "raise the v= of the struct that has the field, and migrate that"
	switch wasDuration := note != nil && note.isDuration; {
	case wasDuration && !t.Duration:
		return fmt.Errorf("the value was saved as a time.Duration, and a %v does not say what unit it wants; %s", t.Go, remedy)
	case !wasDuration && t.Duration && f.NotesDurations:
		return errors.New("the number was not saved as a time.Duration, so there is no telling what unit it has; " + remedy)
	}
	return nil
}

func (f *File) enumChange(t *plan.Type, note *Note) error {
	if e := f.enumOf(t, note); e != nil {
		return e.change
	}
	return nil
}

// enumOf returns nil unless t is an enum, and the note has texts.
func (f *File) enumOf(t *plan.Type, note *Note) *enum {
	if note == nil || len(note.texts) == 0 || !t.Enum {
		return nil
	}
	key := notedPlace{note, t}
	if f.enums[key] == nil {
		f.enums[key] = newEnum(f, t, note.texts)
	}
	return f.enums[key]
}

// IsRenumbered reports whether stored numbers with the given note must go through Renumber to be read as a t.
func (f *File) IsRenumbered(t *plan.Type, note *Note) bool { return f.enumChange(t, note) != nil }

// Renumber sets the enum v to the value that a stored number means today, or raises a fault. It may be called only if
// IsRenumbered is true for v's type and the note.
func (f *File) Renumber(v plan.Value, note *Note, digits string) {
	e := f.enumOf(v.Type, note)
	if f.KeepsNumbers {
		RefuseDiff(e.change)
	}
	v.SetUint(e.value(digits).Uint())
}

// ErrOutOfStep is snapshot.ErrOutOfStep.
var ErrOutOfStep = errors.New("the replica does not hold the state that the diff is against; send a full diff, from nil")

// RefuseDiff raises the fault for a diff against a base, when the diff's numbers mean something else today. change says
// how; see [File.Change].
func RefuseDiff(change error) {
	fault.RaiseAs(ErrOutOfStep, "%w. Only a full diff can be read by a build whose types differ", change)
}
