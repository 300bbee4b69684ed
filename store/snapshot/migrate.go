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

// Migrate loads what was saved as an Old into a New. Migrations chain, in whatever order they are passed.
//
// If both are entity types, it reads the entities saved under Old's name and version, which the tags name= and
// v= on its base give. It stores what the function returns, with the same ID, place in the tree and order, and with
// the same flags if the result's Entity is zero. Old does not become a type of the world.
//
// If neither is, it applies wherever a New is due: in a field, an element, a map's value, a sidecar. If New is a struct
// with a higher version than Old, as the tag v= on a blank field gives, it runs where Old's version was stored.
// Otherwise it runs where the stored value has the form of an Old. The two must then be stored in forms that differ,
// such as a number and a struct, arrays of two lengths, or two structs of which Old has a field that New lacks.
//
// It also runs where an own interface holds a type with Old's name that [Types] does not know. One from string to an
// enum, which is an integer with a String method, also gets the saved texts that a load cannot place by itself.
//
// If the function panics, the world stays as it was. Migrate panics if a saved Old could be taken for a New, as an int
// can for a float64, or if two entity types have the same name and New's version is not the higher.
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

// Types names the concrete types that interfaces in own fields may hold, by a value of each: Types(Wander{}, &Chase{}).
// A type is saved under its Go name, or as the tags name= and was= on a blank field say.
// Types panics on one that cannot be saved.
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
