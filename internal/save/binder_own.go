package save

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
)

// This file has how a Binder reads what an own interface holds.

// held reads an object whose one key names the type that an interface holds.
func (b *Binder) held(token jsonc.Token, v plan.Value) {
	const reason = `an own interface needs an object with one key, the name of its type, as in {"Wander": {}}`
	if token.Form != jsonc.Object || !b.More(jsonc.Object) {
		fault.Raise(reason)
	}
	b.concrete(b.Key().Text, v)
	if b.More(jsonc.Object) {
		b.Key()
		fault.Raise(reason)
	}
}

// concrete reads a value of the type with a name into an interface.
func (b *Binder) concrete(name string, into plan.Value) {
	note := b.note
	b.Enter(name)
	t := b.loader.Concretes.Find(name, into.Type, b.scope)
	b.note = note.partOfType(name, t)
	old := into.Held() // from a prefab or a default
	if t == nil || old.Type != t {
		b.dialect.Replaced()
		old = t.At(nil)
	}
	switch way := b.loader.ValueMigrations.wayInto(into.Type, name); {
	case t != nil:
		into.Hold(b.over(b.Next(), old))
	case way != nil:
		b.migrateConcrete(way, into)
	default:
		into.SetZero()
		b.SkipUnknown(func() string { return b.loader.Concretes.ExplainUnknown(name) })
	}
	b.Leave()
	b.note = note
}

func (b *Binder) migrateConcrete(way []*Migration, into plan.Value) {
	v := b.over(b.Next(), way[0].Old.At(nil))
	for _, m := range way {
		v = m.run(v)
	}
	result := v.Reflect()
	if !v.Type.Go.Implements(into.Type.Go) {
		result = result.Addr()
	}
	into.Reflect().Set(result)
	b.NoteIDs(into)
}
