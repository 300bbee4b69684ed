package read

import (
	"cmp"
	"iter"
	"math"
	"strings"
	"sync"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/bind"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/save/notes"
	"github.com/entities/entities/internal/save/option"
)

// spareSlots leaves room for IDs that are typed by hand. A slot in a JSON file must be below the file's length in bytes
// plus spareSlots.
const spareSlots = 1 << 17

// A Document is a JSON file whose syntax and format version have been checked. It does the reading that saves and
// levels have in common.
type Document struct {
	*bind.Binder
	// Builder receives the contents of the file. Begin sets it.
	Builder *Builder
	// Blamed, if set, replaces the current path in error messages. It is for a fault that is found only after the field
	// that caused it has been read.
	Blamed string

	loader       *Loader
	top          save.Sections
	adviseOnType TypeAdvice
	// referred has, for each slot that a field refers to, the highest generation among those references.
	referred map[uint32]uint32
}

// OpenJSON returns the document of a text.
func (l *Loader) OpenJSON(text string) *Document {
	source := &bind.Source{Scope: plan.Saved}
	source.Reset(text)
	d := &Document{loader: l, adviseOnType: AdviseProgrammer, referred: map[uint32]uint32{}}
	source.SawID = d.NoteReference
	fault.Within(source.Where, func() {
		fault.AsDamage(func() {
			version := d.readTop(&source.Reader)
			d.Binder = l.newBinder(source, version)
			if version < 3 {
				d.NilText = save.EarlierNilText
			}
			d.readVersions()
			d.Notes = notes.Open(d.readNotes(), version, &l.ValueMigrations)
		})
	})
	return d
}

// readTop finds the sections of the file, and returns the version of its format, or 0 if it gives none.
func (d *Document) readTop(r *jsonc.Reader) int {
	r.MustBeObject()
	d.top = save.ReadSections(r)
	r.End()
	var version int64
	err := fault.Catch(func() { d.top.Read("version", func() { version = bind.ReadCount(r, math.MaxUint32) }) })
	if !d.top.Has("entities") && version <= save.Version { // a map editor's "version" means something else
		r.Mark = 0
		fault.Raise(`this is not a save or a level: it has no key "entities", only %s`, fault.Choices(d.top.Names()))
	}
	fault.Check(err)
	if d.top.Has("version") {
		save.CheckVersion(version)
	}
	d.top.Allow("version", "versions", "enums", "entities", "children", "disabled", "pools", "slots")
	return int(version)
}

// ReadAsTyped makes the document read the file as hand-written, in the given dialect. It must be called before any
// value is read.
func (d *Document) ReadAsTyped(dialect bind.Dialect, adviseOnType TypeAdvice) {
	d.Binder = bind.New(d.Source, d.loader.Reading, dialect)
	d.adviseOnType = adviseOnType
	d.NilText = save.EarlierNilText
	d.ShortLists = bind.PadShort
	d.Versions.IsHandWritten = true
	d.Notes.NotesDurations = false
}

// IsSave reports whether the file is a save. If it is not, it is a level.
func (d *Document) IsSave() bool { return d.top.Has("slots") }

// Within calls f, and prefixes any fault that f raises with the current line, column and field.
func (d *Document) Within(f func()) { fault.Within(d.place, f) }

func (d *Document) place() string {
	return strings.TrimSuffix(d.Where()+": "+cmp.Or(d.Blamed, d.Path()), ": ")
}

// Locate prefixes err with the current line, column and field, for an error that is kept to be reported later. The
// lines are counted only if the error's text is asked for.
func (d *Document) Locate(err error) error { return located{err, d.Reader, d.Path()} }

type located struct {
	err  error
	at   jsonc.Reader
	path string
}

func (l located) Error() string { return l.at.Where() + ": " + l.path + ": " + l.err.Error() }
func (l located) Unwrap() error { return l.err }

// Begin gives the document a new Builder.
func (d *Document) Begin() { d.Builder = d.loader.NewBuilder(d.Len() + spareSlots) }

// SeekEntities goes to the object that has the entities.
func (d *Document) SeekEntities() { d.Seek(d.top.Offset("entities")) }

func (d *Document) readVersions() {
	d.Versions.IsHandWritten = !d.top.Has("version")
	d.top.Read("versions", func() {
		for name := range d.Keys() {
			d.loader.Spend(option.NameBytes)
			version := bind.ReadCount(&d.Reader, math.MaxInt32)
			if version < 1 {
				fault.Raise("versions begin at 1")
			}
			d.Versions.Add(name, int(version))
		}
	})
	// The section "versions" lists both entity types and other structs, so the two must be told apart.
	listed := sync.OnceValue(d.entityNames)
	d.Versions.IsEntity = func(name string) bool { return d.loader.Knows(name) || listed().Find(name) != nil }
}

// entityNames returns the keys of the object that has the entities.
func (d *Document) entityNames() *names.Directory {
	var listed names.Directory
	r := d.Reader
	r.Seek(d.top.Offset("entities"))
	for name := range r.Keys() {
		listed.Add(0, name)
		r.Skip()
	}
	return &listed
}

func (d *Document) readNotes() (list []notes.Written) {
	d.top.Read("enums", func() {
		for name := range d.Keys() {
			d.loader.Spend(option.NameBytes)
			note := notes.Written{Name: name}
			for key := range d.Keys() {
				d.loader.Spend(option.NameBytes)
				note.Entries = append(note.Entries, notes.Entry{Key: key, Value: d.Next().Want(jsonc.String).Text})
			}
			list = append(list, note)
		}
	})
	return list
}

// versionOf returns the version of an entity type in this file. A type that is not listed is at version 1. For a
// hand-written file, versionOf raises a fault instead if today's type is above version 1.
func (d *Document) versionOf(name string) int {
	if version := d.Versions.Listed(name); version > 0 {
		return version
	}
	if today := d.loader.newestNamed(name); today != nil && today.Version() > 1 {
		d.Versions.RefuseIfHandWritten(name, today)
	}
	return 1
}

// Entities reads an object that maps type names to lists of entities. It yields the type of each entity, or nil if the
// entity is to be skipped. The loop's body must read the entity's object.
func (d *Document) Entities() iter.Seq[*plan.Type] {
	return func(yield func(*plan.Type) bool) {
		listed := map[*plan.Type]bool{}
		for name := range d.Keys() {
			t := d.loader.entityType(name, d.versionOf(name), plan.Saved, d.adviseOnType)
			if listed[t] {
				refuseListedTwice(t)
			}
			if t != nil {
				listed[t] = true
				d.Builder.table(t) // so that IDs are issued in the order in which the types are listed
			}
			list := d.Next().Want(jsonc.List)
			if t != nil {
				d.AffordList(list, t.Bytes()+slotBytes)
			}
			for d.More(jsonc.List) {
				d.Note = d.Notes.Entities.PartOfType(name, t)
				if !yield(t) {
					return
				}
			}
		}
	}
}

// Add adds an entity that has its type's default value, and no ID yet.
func (d *Document) Add(t *plan.Type) Row {
	row := d.Builder.Add(t)
	fault.Check(d.loader.Defaults.Start(row.Value()))
	return row
}

// SetID gives an entity the ID that a token spells, unless that is the zero ID.
func (d *Document) SetID(row Row, token jsonc.Token) {
	if id := bind.ParseID(token); !id.IsZero() {
		d.Builder.SetID(row, id)
	}
}

// SkipEntity reads the object of an entity that is left out, and records only that its ID is dead. Each key is first
// offered to member, which reports whether it has read the key's value.
func (d *Document) SkipEntity(member func(key string) bool) {
	hasID := false
	for key := range d.Keys() {
		switch {
		case member(key):
		case hasID || !IsOwnIDKey(key) || !d.NextIs(jsonc.String):
			d.Skip()
		default:
			id, err := ids.Parse(d.Next().Text)
			hasID = err == nil && !id.IsZero()
			if hasID {
				d.Builder.Skip(id)
			}
		}
	}
}

// IsOwnIDKey reports whether a key is that of an entity's own ID.
func IsOwnIDKey(key string) bool { return strings.EqualFold(key, save.OwnIDKey) }

// NoteReference records an ID that a field refers to, so that IssueIDs does not give that ID to another entity.
func (d *Document) NoteReference(id ids.ID) {
	if !id.IsZero() && int64(id.Index()) < int64(d.Len())+spareSlots {
		d.referred[id.Index()] = max(d.referred[id.Index()], id.Generation())
	}
}

// ReachReferences extends the world's slots to cover every slot that a field refers to. It is for a file that does not
// give its number of slots. It ensures that a reference to an entity that is not in the file stays dead, and never
// names an entity that is spawned later.
func (d *Document) ReachReferences() {
	for slot := range d.referred {
		d.Builder.Reach(int64(slot) + 1)
	}
}

// IssueIDs frees the slots that the file does not mention, and gives an ID to each entity that has none.
func (d *Document) IssueIDs() { d.Builder.fillGaps(d.referred) }
