package bind

import (
	"maps"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/save/notes"
)

// An EntityReader reads what JSON says of an entity besides its fields.
type EntityReader interface {
	// OwnID is called with the token of the entity's own ID.
	OwnID(token jsonc.Token)
	// Member is offered each key that names no field. It reports whether it has read the key's value.
	Member(key string) bool
}

// idElsewhere is the EntityReader for a binary file, which stores the IDs separately from the entities' fields.
type idElsewhere struct{}

func (idElsewhere) OwnID(jsonc.Token) {}

func (idElsewhere) Member(string) bool { return false }

// Entity reads an object into the entity v. reader is nil if the object does not contain the entity's ID.
func (b *Binder) Entity(v plan.Value, reader EntityReader) {
	if reader == nil {
		reader = idElsewhere{}
	}
	b.chooser.forget()
	b.Enter(v.Type.SavedName())
	token := b.Next().Want(jsonc.Object)
	b.object(v, reader)
	b.dialect.Given(v, token.At)
	b.Leave()
}

// object reads the members of an object whose opening has been read.
func (b *Binder) object(v plan.Value, entity EntityReader) {
	inUse := len(b.given)
	b.given = mem.Lengthen(b.given, inUse+len(v.Type.Members))
	r := record{b: b, value: v, entity: entity, given: b.given[inUse:]}
	if entity == (idElsewhere{}) {
		ownID := b.keys.lookUp(v.Type, save.OwnIDKey)
		r.given[ownID.route[0]] = ownID
	}
	r.members(false)
	if r.postponed != nil {
		r.readPostponed()
	}
	if r.embedded != nil {
		r.completeEmbedded()
	}
	b.given = b.given[:inUse]
}

// A record reads the members of an object into a struct, and sees to it that no field is given twice.
type record struct {
	b         *Binder
	value     plan.Value
	entity    EntityReader    // nil unless the struct is an entity
	given     []*key          // indexed by member: the key that has set it, if any
	embedded  map[int]*record // indexed by member: the embedded structs whose promoted fields have been given
	postponed []postponed
	at        int // in the record of such an embedded struct, the offset of its first key
}

// A postponed is a key that is read after the rest of its object. It is the current name of a renamed field, and the
// former name takes precedence if the object has that too.
type postponed struct {
	key            *key
	keyAt, valueAt int
	note           *notes.Note
}

// members reads the members of an object. inner is set for the nested object of a flattened struct (see key.flattened),
// whose members go into this same record.
func (r *record) members(inner bool) {
	b := r.b
	k := &b.keys.of(r.value.Type).start
	note := b.Note
	for b.More(jsonc.Object) {
		k = b.keys.next(r.value.Type, k)
		b.Note = k.note(note)
		b.Enter(k.name)
		switch {
		case k.defersToFormerName:
			r.postponed = append(r.postponed, postponed{k, b.Mark, b.Offset(), b.Note})
			b.Skip()
		case k.route != nil:
			r.member(k, k.route)
		case k.flattened && !inner:
			b.Next().Want(jsonc.Object)
			r.members(true)
		case r.entity != nil && !inner && r.entity.Member(k.name):
		default:
			b.dialect.Unknown(b, r.value.Type, k.name)
		}
		b.Leave()
	}
	b.Note = note
}

func (r *record) readPostponed() {
	b := r.b
	end, note := b.Offset(), b.Note
	for _, p := range r.postponed {
		b.Seek(p.valueAt)
		b.Mark = p.keyAt
		b.Note = p.note
		b.Enter(p.key.name)
		r.member(p.key, p.key.route)
		b.Leave()
	}
	b.Seek(end)
	b.Note = note
}

// member reads the value of k into the field that route leads to. route is the part of k's route that starts at this
// record's struct.
func (r *record) member(k *key, route names.Route) {
	b, i := r.b, route[0]
	f := &r.value.Type.Members[i]
	if f.ByNumber {
		b.Note = b.Note.ByNumber()
	}
	switch earlier := r.given[i]; {
	case len(route) > 1 && f.In(b.Scope):
		b.MustBeCurrent(f.Type)
		b.EnterField(f)
		r.embeddedRecord(i, k).member(k, route[1:])
		b.LeaveField()
	case earlier == nil || len(route) > 1:
		r.given[i] = k
		r.field(k, f)
	case earlier.isFormer && k.defersToFormerName:
		b.SkipUnknown(func() string {
			return "unknown field: today's " + f.Name + " is the stored " + fault.Quote(earlier.name) +
				", as its was= says; remove one of the two"
		})
	case earlier.name == f.Name && k != earlier: // such as a field "id" that the type no longer has
		b.SkipUnknown(func() string {
			return "duplicate key, or an unknown field: " + f.Name + " is given already; remove one"
		})
	default:
		fault.Raise("duplicate key: %s is given twice; keep one of the two", f.Name)
	}
}

// embeddedRecord returns the record of the i'th member, an embedded struct. k names one of its promoted fields.
func (r *record) embeddedRecord(i int, k *key) *record {
	if r.embedded[i] != nil {
		return r.embedded[i]
	}
	f := &r.value.Type.Members[i]
	if r.given[i] != nil {
		fault.Raise("duplicate key: it is part of %s, which is given already; keep one of the two", f.Name)
	}
	if r.embedded == nil {
		r.embedded = map[int]*record{}
	}
	r.given[i] = k
	r.embedded[i] = &record{b: r.b, value: r.value.Field(f), given: make([]*key, len(f.Type.Members)), at: r.b.Mark}
	return r.embedded[i]
}

// completeEmbedded calls Dialect.Given for each embedded struct whose fields were given as promoted fields.
func (r *record) completeEmbedded() {
	for _, i := range slices.Sorted(maps.Keys(r.embedded)) {
		inner := r.embedded[i]
		r.b.EnterField(&r.value.Type.Members[i])
		inner.completeEmbedded()
		r.b.dialect.Given(inner.value, inner.at)
		r.b.LeaveField()
	}
}

func (r *record) field(k *key, f *plan.Field) {
	b := r.b
	if !f.In(b.Scope) {
		b.Skip()
		return
	}
	token := b.Next()
	if k.isPlain && token.Form == jsonc.Number && r.takesNumberAsItIs(f) {
		// This fast path handles most of a save. fieldValue would reach the same call, five calls deeper.
		b.scalar(token, r.value.Field(f))
		return
	}
	b.EnterField(f)
	r.fieldValue(f, b.dialect.FieldToken(token, f))
	b.LeaveField()
}

func (r *record) takesNumberAsItIs(f *plan.Field) bool {
	return f.Type.Kind.IsBasic() && f.Storage != plan.Sidecar && r.b.options.ValueMigrations.Into(f.Type) == nil
}

func (r *record) fieldValue(f *plan.Field, token jsonc.Token) {
	v, isNull := r.value.Field(f), token.Form == jsonc.Null
	switch {
	case f.Storage == plan.Sidecar && isNull:
		r.value.Declared(f).SetZero()
	case f.Storage == plan.Sidecar:
		r.value.Declared(f).Point(r.b.over(token, v))
	case r.entity != nil && isNull: // any field of an entity may have been saved as an unattached sidecar
		r.b.null(v)
	case r.entity != nil && f.OwnID:
		r.entity.OwnID(token)
	default:
		r.b.Value(token, v)
	}
}
