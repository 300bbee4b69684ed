package save

import (
	"maps"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// An EntityReader reads what JSON says of an entity besides its fields.
type EntityReader interface {
	// OwnID is given the entity's own ID.
	OwnID(token jsonc.Token)
	// Member reads the value of a key that names no field, and reports whether it did.
	Member(key string) bool
}

// idElsewhere is the EntityReader of a binary file, which has the IDs apart from the entities.
type idElsewhere struct{}

func (idElsewhere) OwnID(jsonc.Token) {}

func (idElsewhere) Member(string) bool { return false }

// Entity reads an object into an entity. Without a reader, the entity's ID is not among its keys.
func (b *Binder) Entity(v plan.Value, reader EntityReader) {
	if reader == nil {
		reader = idElsewhere{}
	}
	b.choices = nil
	b.Enter(v.Type.SavedName())
	token := b.Next().Want(jsonc.Object)
	b.object(v, reader)
	b.dialect.Given(v, token.At)
	b.Leave()
}

// A record is a struct that the members of an object are being read into.
type record struct {
	value     plan.Value
	entity    EntityReader    // if the struct is an entity
	given     []*key          // by member: the key that it has been given under
	embedded  map[int]*record // by member: the embedded structs whose fields have been given as the outer one's own
	postponed []postponed
	at        int // the offset of the first key of such an embedded struct
}

// A postponed is a key that is read last, since the field's former name wins if the object has that too.
type postponed struct {
	key            *key
	keyAt, valueAt int
	note           *enumNote
}

// object reads the members of an object whose opening has been read.
func (b *Binder) object(v plan.Value, entity EntityReader) {
	inUse := len(b.given)
	b.given = mem.Lengthen(b.given, inUse+len(v.Type.Members))
	r := record{value: v, entity: entity, given: b.given[inUse:]}
	if entity == (idElsewhere{}) {
		ownID := b.lookUpKey(v.Type, ownIDKey)
		r.given[ownID.route[0]] = ownID
	}
	b.members(&r, false)
	if r.postponed != nil {
		b.readPostponed(&r)
	}
	if r.embedded != nil {
		b.completeEmbedded(&r)
	}
	b.given = b.given[:inUse]
}

// completeEmbedded tells the dialect of the embedded structs whose fields were given as the outer one's own.
func (b *Binder) completeEmbedded(r *record) {
	for _, i := range slices.Sorted(maps.Keys(r.embedded)) {
		inner := r.embedded[i]
		b.EnterField(&r.value.Type.Members[i])
		b.completeEmbedded(inner)
		b.dialect.Given(inner.value, inner.at)
		b.LeaveField()
	}
}

// members reads an object's. If it is inner, the object is that of a flattened struct.
func (b *Binder) members(r *record, inner bool) {
	k := &b.keysOf(r.value.Type).start
	note := b.note
	for b.More(jsonc.Object) {
		k = b.nextKey(r.value.Type, k)
		b.note = note.partOfField(k)
		b.Enter(k.name)
		switch {
		case k.defersToFormerName:
			r.postponed = append(r.postponed, postponed{k, b.Mark, b.Offset(), b.note})
			b.Skip()
		case k.route != nil:
			b.member(r, k, k.route)
		case k.flattened && !inner:
			b.Next().Want(jsonc.Object)
			b.members(r, true)
		case r.entity != nil && !inner && r.entity.Member(k.name):
		case b.dialect.Member(k.name):
		default:
			b.skipUnknownField(r.value.Type)
		}
		b.Leave()
	}
	b.note = note
}

func (b *Binder) readPostponed(r *record) {
	end, note := b.Offset(), b.note
	for _, p := range r.postponed {
		b.Seek(p.valueAt)
		b.Mark = p.keyAt
		b.note = p.note
		b.Enter(p.key.name)
		b.member(r, p.key, p.key.route)
		b.Leave()
	}
	b.Seek(end)
	b.note = note
}

func (b *Binder) skipUnknownField(t *plan.Type) {
	b.SkipUnknown(func() string {
		return "unknown field; use one of " + fault.Choices(b.fieldNames(t)) + ", tag a renamed one `entity:\"was=…\"`"
	})
}

// fieldNames returns the keys that an object may have. Those of embedded structs come last.
func (b *Binder) fieldNames(t *plan.Type) []string {
	var own, promoted []string
	for _, f := range t.EntityFields(b.scope) {
		own = append(own, f.Name)
		if promotes(f) {
			promoted = append(promoted, b.fieldNames(f.Type)...)
		}
	}
	return append(own, promoted...)
}

// member reads the value of a key into the field that the rest of its route leads to.
func (b *Binder) member(r *record, k *key, route Route) {
	i := route[0]
	f := &r.value.Type.Members[i]
	if f.ByNumber {
		b.note = nil
	}
	switch earlier := r.given[i]; {
	case len(route) > 1 && f.In(b.scope):
		b.MustBeCurrent(f.Type)
		b.EnterField(f)
		b.member(r.embeddedRecord(i, k, b.Mark), k, route[1:])
		b.LeaveField()
	case earlier == nil || len(route) > 1:
		r.given[i] = k
		b.field(r, f)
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

// embeddedRecord returns the record of the i'th member, one of whose fields a key names.
func (r *record) embeddedRecord(i int, k *key, at int) *record {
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
	r.embedded[i] = &record{value: r.value.Field(f), given: make([]*key, len(f.Type.Members)), at: at}
	return r.embedded[i]
}

func (b *Binder) field(r *record, f *plan.Field) {
	if !f.In(b.scope) {
		b.Skip()
		return
	}
	switch token := b.Next(); {
	case b.isLenient:
		b.EnterField(f)
		b.fieldValue(r, f, b.dialect.FieldToken(token, f))
		b.LeaveField()
	case token.Form == jsonc.Number && b.takesNumberAsItIs(f):
		// Most of a save goes this way. It is where fieldValue would end up, five calls later.
		b.scalar(token, r.value.Field(f))
	default:
		b.fieldValue(r, f, token)
	}
}

func (b *Binder) takesNumberAsItIs(f *plan.Field) bool {
	return f.Type.Kind.IsBasic() && f.Storage != plan.Sidecar && b.loader.ValueMigrations.into(f.Type) == nil
}

func (b *Binder) fieldValue(r *record, f *plan.Field, token jsonc.Token) {
	v, isNull := r.value.Field(f), token.Form == jsonc.Null
	switch {
	case f.Storage == plan.Sidecar && isNull:
		r.value.Declared(f).SetZero()
	case f.Storage == plan.Sidecar:
		r.value.Declared(f).Point(b.over(token, v))
	case r.entity != nil && isNull: // any field of an entity may have been a sidecar, and absent
		b.null(v)
	case r.entity != nil && f.OwnID:
		r.entity.OwnID(token)
	default:
		b.Value(token, v)
	}
}
