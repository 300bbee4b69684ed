package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/migrate"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/world"
)

// Migrate returns an option that loads a saved Old as a New, by calling convert. Migrations chain, so A to B and B to C
// load an A as a C. The order in which they are passed does not matter.
//
// If Old and New are both entity types, the migration reads the entities that were saved under Old's name and version.
// The tags name= and v= on Old's base (the embedded field that is or holds store.Entity) give that name and version.
// The entity that convert returns is stored with the old entity's ID, place in the tree and order. It also keeps the
// old flags, if the store.Entity in the result is zero. Old does not become a type of the world.
//
// If neither is an entity type, the migration applies wherever the program expects a New: in a field, an element, a
// map's value or a sidecar. A load recognizes a saved Old in one of two ways:
//
//   - By version, if New is a struct with a higher version than Old. The tag v= on a blank (_) field gives a struct its
//     version. convert runs wherever the save has Old's version.
//   - Otherwise by form. convert runs wherever the stored value has the form of an Old. Old and New must then be stored
//     in different forms: a number and a struct, say, or arrays of different lengths, or two structs of which Old has a
//     field that New lacks.
//
// A migration also runs where an own interface holds a type that was saved under Old's name, if [Types] does not list
// that type. And a migration from string to an enum (an integer type with a String method) also receives the saved
// names of values that the load cannot match to a constant, such as a constant that has been renamed.
//
// If convert panics, the world is unchanged. Migrate itself panics if a saved Old could be mistaken for a New, as an
// int can for a float64. It also panics if two entity types have the same saved name and New's version is not higher
// than Old's.
func Migrate[Old, New any](convert func(Old) New) Option {
	m := &migrate.Migration{Old: plan.Owning(reflect.TypeFor[Old]()), New: plan.Owning(reflect.TypeFor[New]())}
	m.Call = func(old plan.Value) plan.Value {
		result := m.New.New()
		*pointerTo[New](result) = convert(*pointerTo[Old](old))
		return result
	}
	err := checkMigration(m)
	if convert == nil {
		err = errors.New("the function is nil; pass one")
	}
	if err != nil {
		world.Panicf("snapshot.Migrate[%v, %v]: %w", m.Old.Go, m.New.Go, err)
	}
	if m.Old.Bases > 0 {
		return newOption("Migrate", func(set *option.Set) { set.EntityMigrations.Add(m) })
	}
	return newOption("Migrate", func(set *option.Set) { set.ValueMigrations.Add(m) })
}

func pointerTo[T any](v plan.Value) *T { return v.Reflect().Addr().Interface().(*T) }

func checkMigration(m *migrate.Migration) error {
	pointsAtEntity := func(t *plan.Type) bool { return t.Kind == plan.Pointer && t.Elem.Bases > 0 }
	switch {
	case pointsAtEntity(m.Old) || pointsAtEntity(m.New):
		return errors.New("an entity is migrated by value; drop the *")
	case (m.Old.Bases > 0) != (m.New.Bases > 0):
		return errors.New("only one of the two is an entity type; embed store.Entity in both, or in neither")
	case m.Old.Bases > 0:
		return checkEntityMigration(m)
	}
	if err := cmp.Or(m.Old.Check(plan.Saved), m.New.Check(plan.Saved)); err != nil {
		return err
	}
	if !m.IsVersionStep() && migrate.Confusable(m.Old, m.New) {
		return errors.New("a saved value of the old type could be taken for the new one, and then the function " +
			"would never run; use snapshot.Default for a field that was added, or give the struct that has " +
			"changed a higher version, as in _ struct{} `entity:\"v=2\"`, and migrate that")
	}
	return nil
}

func checkEntityMigration(m *migrate.Migration) error {
	if name := m.New.SavedName(); name == m.Old.SavedName() && m.New.Version() <= m.Old.Version() {
		return fmt.Errorf("both are saved as %s, so the new one needs a higher version; tag its base `entity:\"v=%d\"`",
			name, m.Old.Version()+1)
	}
	_, oldErr := fragment.OfType(m.Old.Go)
	_, newErr := fragment.OfType(m.New.Go)
	return errors.Join(oldErr, newErr)
}

// Types lists the concrete types that interfaces in own fields may hold. Pass one value of each type, as in
// Types(Wander{}, &Chase{}). A type is saved under its Go name. To change that, give the type a blank (_) field with
// the tag name=, or was= for a former name. Types panics on a type that cannot be saved.
func Types(values ...any) Option {
	var types []*plan.Type
	for _, v := range values {
		if v == nil {
			world.Panicf("snapshot.Types: a value is nil, and so has no type; pass one such as Wander{} or &Chase{}")
		}
		t := plan.Owning(reflect.TypeOf(v))
		if err := t.CheckConcrete(plan.Saved); err != nil {
			world.Panicf("snapshot.Types(%T): %w", v, err)
		}
		types = append(types, t)
	}
	return newOption("Types", func(set *option.Set) {
		for _, t := range types {
			set.Concretes.Add(t)
		}
	})
}
