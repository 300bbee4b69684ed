package bind

import (
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/migrate"
	"github.com/entities/entities/internal/save/notes"
)

// This file reads the values that hold any number of others: arrays, slices, maps, pointers and interfaces.

func (b *Binder) array(token jsonc.Token, v plan.Value) {
	token.Want(jsonc.List)
	b.restart(v)
	n := 0
	for ; b.More(jsonc.List); n++ {
		if element := b.Next(); n < v.Type.Len {
			b.Value(element, v.List().At(n))
		} else {
			b.SkipRest(element)
		}
	}
	switch {
	case n == v.Type.Len, n < v.Type.Len && b.ShortLists != RefuseShort:
	case b.ShortLists == PadShort:
		b.Mark = token.At
		fault.Raise("the list is longer than the %d that fit; shorten it, or lengthen the array", v.Type.Len)
	default:
		b.Mark = token.At
		fault.RaiseAs(save.ErrTypeChanged, "the list has %d elements, and the array has %d, so there is no telling which is which; "+
			"pass snapshot.Migrate(func([%[1]d]%[3]v) %[4]v)", n, v.Type.Len, v.Type.Elem.Go, v.Type.Go)
	}
}

func (b *Binder) container(token jsonc.Token, v plan.Value) {
	switch kind := v.Type.Kind; {
	case b.IsNilText(token, v.Type):
		v.SetZero()
	case kind == plan.Slice:
		b.AffordList(token.Want(jsonc.List), v.Type.Elem.Bytes())
		v.MakeSlice(0)
		for b.More(jsonc.List) {
			b.options.Spend(v.Type.Elem.Bytes())
			b.fresh(b.Next(), v.Append())
		}
	case kind == plan.Map:
		b.entries(token, v)
	case kind == plan.Pointer:
		v.Point(b.over(token, v.Held()))
	default:
		b.held(token, v)
	}
}

// AffordList raises a fault if the memory budget cannot cover the elements of the list that token opens. It leaves the
// position unchanged. An element takes at least two bytes of text with its comma, so AffordList counts the elements
// only if the rest of the text is long enough to exceed the budget.
func (b *Binder) AffordList(token jsonc.Token, bytesOfEach int64) {
	if b.options.Budget.Affords(int64(b.Len()-token.At)/2, bytesOfEach) {
		return
	}
	fault.Check(b.options.Budget.Check(int64(b.CountItems(token)), bytesOfEach))
}

// entries reads a map from an object, or from a list of [key, value] pairs.
func (b *Binder) entries(token jsonc.Token, m plan.Value) {
	if token.Form != jsonc.List {
		token.Want(jsonc.Object)
	}
	m.MakeMap(0)
	key, value := m.Type.Key.New(), m.Type.Elem.New()
	note := b.Note
	keyNote, _ := note.Pair()
	for n := 0; b.More(token.Form); n++ {
		if n == 0 {
			b.options.Spend(m.Type.MapBytes())
		}
		b.options.Spend(m.Type.EntryBytes())
		key.SetZero()
		value.SetZero()
		if token.Form == jsonc.Object {
			name := b.Key()
			b.Note = keyNote
			b.Value(name, key)
			b.Note = note.Part(name.Text)
			b.fresh(b.Next(), value)
			b.Note = note
		} else {
			b.pair(b.Next(), key, value)
		}
		codec.Put(m, key, value)
	}
}

// pair reads a list of exactly two elements into first and second, which must be zero.
func (b *Binder) pair(token jsonc.Token, first, second plan.Value) {
	const reason = "expected a list of two"
	token.Want(jsonc.List)
	note := b.Note
	var partNotes [2]*notes.Note
	partNotes[0], partNotes[1] = note.Pair()
	for i, v := range [...]plan.Value{first, second} {
		if !b.More(jsonc.List) {
			fault.Raise(reason)
		}
		b.Note = partNotes[i]
		b.fresh(b.Next(), v)
	}
	b.Note = note
	if b.More(jsonc.List) {
		fault.Raise(reason)
	}
}

// held reads an object whose one key names the type that an interface holds.
func (b *Binder) held(token jsonc.Token, v plan.Value) {
	const reason = `an own interface needs an object with one key, the name of its type, as in {"Wander": {}}`
	if token.Form != jsonc.Object || !b.More(jsonc.Object) {
		fault.Raise(reason)
	}
	b.Concrete(b.Key().Text, v)
	if b.More(jsonc.Object) {
		b.Key()
		fault.Raise(reason)
	}
}

// Concrete reads a value of the named concrete type, and stores it in the interface into.
func (b *Binder) Concrete(name string, into plan.Value) {
	note := b.Note
	b.Enter(name)
	t := b.options.Concretes.Find(name, into.Type, b.Scope)
	b.Note = note.PartOfType(name, t)
	old := into.Held() // from a prefab or a default
	if t == nil || old.Type != t {
		b.dialect.Replacing(into, jsonc.Token{}, nil)
		old = t.At(nil)
	}
	switch way := b.options.ValueMigrations.WayInto(into.Type, name); {
	case t != nil:
		into.Hold(b.over(b.Next(), old))
	case way != nil:
		b.migrateConcrete(way, into)
	default:
		into.SetZero()
		b.dialect.Unknown(b, into.Type, name)
	}
	b.Leave()
	b.Note = note
}

func (b *Binder) migrateConcrete(way []*migrate.Migration, into plan.Value) {
	v := b.over(b.Next(), way[0].Old.At(nil))
	for _, m := range way {
		v = m.Run(v)
	}
	result := v.Reflect()
	if !v.Type.Go.Implements(into.Type.Go) {
		result = result.Addr()
	}
	into.Reflect().Set(result)
	b.NoteIDs(into)
}
