package model

import (
	"math/rand/v2"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

type (
	Value int
	Gear  struct{ Label string }
	// A Mind is in an own field of each Rock. It is written whenever the rock's Value is, so the two differ if it is ever shared or lost.
	Mind struct{ Thoughts []Value }
	Mark struct{}

	Unit struct {
		store.Entity
		Value Value
		Gear  *Gear `entity:"sidecar"`
		Mark  *Mark `entity:"sidecar"`
	}
	Boss struct {
		Loot []int
		Unit
	}
	Rock struct {
		Value        Value
		store.Entity `entity:"v=2"`
		Mind         any `entity:"own,noquery"`
	}

	// These are the same with columns. They sort alike, and are saved under the same names.
	UnitInColumns struct {
		store.Entity `entity:"name=Unit"`
		Value        *Value `entity:"column"`
		Gear         *Gear  `entity:"sidecar"`
		Mark         *Mark  `entity:"sidecar"`
	}
	BossInColumns struct {
		Loot          *[]int `entity:"column"`
		UnitInColumns `entity:"name=Boss"`
	}
	RockInColumns struct {
		Value        *Value `entity:"column"`
		store.Entity `entity:"name=Rock,v=2"`
		Mind         any `entity:"own,noquery"`
	}
)

// fields is what an entity's own fields say.
type fields struct {
	kind  kind
	base  *store.Entity
	value Value
	gear  *Gear
	mark  *Mark
	mind  any
}

type modelled interface{ fields() fields }

func (u *Unit) fields() fields { return fields{unit, &u.Entity, u.Value, u.Gear, u.Mark, nil} }
func (u *UnitInColumns) fields() fields {
	return fields{unit, &u.Entity, *u.Value, u.Gear, u.Mark, nil}
}
func (b *Boss) fields() fields { return fields{boss, &b.Entity, b.Value, b.Gear, b.Mark, nil} }
func (b *BossInColumns) fields() fields {
	return fields{boss, &b.Entity, *b.Value, b.Gear, b.Mark, nil}
}
func (r *Rock) fields() fields {
	return fields{kind: rock, base: &r.Entity, value: r.Value, mind: r.Mind}
}
func (r *RockInColumns) fields() fields {
	return fields{kind: rock, base: &r.Entity, value: *r.Value, mind: r.Mind}
}

// A family is three entity types, with the calls that must name them.
type family interface {
	introduce(*store.World)
	spawn(*store.World, record) store.ID
	become(*store.World, store.ID, record) store.ID
	spawnN(w *store.World, n int, r record, born func(store.ID))
	units(*store.World) interface {
		Clear()
		Grow(int)
	}
	sortUnits(w *store.World, key func(fields) int)
	randomUnit(*store.World, *rand.Rand) store.ID
	eachUnit(w *store.World, body func(fields) bool)
	eachGeared(w *store.World, body func(*Gear, fields) bool)
}

type familyOf[U, B, R store.AnyEntity] struct {
	unit func(Unit) U
	boss func(loot []int, u U) B
	rock func(Unit) R
}

var (
	inline = familyOf[Unit, Boss, Rock]{
		func(u Unit) Unit { return u },
		func(loot []int, u Unit) Boss { return Boss{loot, u} },
		func(u Unit) Rock { return Rock{u.Value, u.Entity, &Mind{[]Value{u.Value}}} },
	}
	inColumns = familyOf[UnitInColumns, BossInColumns, RockInColumns]{
		func(u Unit) UnitInColumns { return UnitInColumns{u.Entity, &u.Value, u.Gear, u.Mark} },
		func(loot []int, u UnitInColumns) BossInColumns { return BossInColumns{&loot, u} },
		func(u Unit) RockInColumns { return RockInColumns{&u.Value, u.Entity, &Mind{[]Value{u.Value}}} },
	}
)

func (familyOf[U, B, R]) introduce(w *store.World) {
	store.Of[U](w)
	store.Of[B](w)
	store.Of[R](w)
}

func (f familyOf[U, B, R]) spawn(w *store.World, r record) store.ID {
	switch r.kind {
	case boss:
		return w.SpawnAny(f.boss([]int{1, 2}, f.unit(r.unit())))
	case rock:
		return w.SpawnAny(f.rock(r.unit()))
	}
	return store.Spawn(w, f.unit(r.unit())).ID()
}

func (f familyOf[U, B, R]) become(w *store.World, id store.ID, r record) store.ID {
	switch r.kind {
	case boss:
		return store.Become(w, id, f.boss([]int{1, 2}, f.unit(r.unit()))).ID()
	case rock:
		return store.Become(w, id, f.rock(r.unit())).ID()
	}
	return store.Become(w, id, f.unit(r.unit())).ID()
}

func (f familyOf[U, B, R]) spawnN(w *store.World, n int, r record, born func(store.ID)) {
	store.Of[U](w).SpawnN(n, func(_ int, u *U) {
		born(store.RefOf(u).ID())
		*u = f.unit(r.unit())
	})
}

func (familyOf[U, B, R]) units(w *store.World) interface {
	Clear()
	Grow(int)
} {
	return store.Of[U](w)
}

func (familyOf[U, B, R]) eachUnit(w *store.World, body func(fields) bool) {
	store.EachEntity[U](w)(func(u *U) bool { return body(any(u).(modelled).fields()) })
}

func (familyOf[U, B, R]) eachGeared(w *store.World, body func(*Gear, fields) bool) {
	reflectq.EachWith[*Gear, *U](w)(func(gear *Gear, u *U) bool { return body(gear, any(u).(modelled).fields()) })
}

func (familyOf[U, B, R]) sortUnits(w *store.World, key func(fields) int) {
	store.Of[U](w).Sort(func(a, b *U) int { return key(any(a).(modelled).fields()) - key(any(b).(modelled).fields()) })
}

func (familyOf[U, B, R]) randomUnit(w *store.World, r *rand.Rand) store.ID {
	return store.RefOf(store.Of[U](w).Random(r)).ID()
}
