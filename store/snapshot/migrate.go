package snapshot

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/save/image"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

// Migrate loads what was saved as an Old into a New. Migrations chain, in whatever order they are passed.
//
// If both are entity types, it reads the entities saved under Old's name and version, which the tags name= and
// v= on its base give. It stores what the function returns, with the same ID, place in the tree and order, and with
// the same flags if the result's Entity is zero. Old does not become a type of the world.
//
// If neither is, it applies wherever a New is read from a stored value that does not fit it, but fits Old: a field,
// an element, a map's value, a sidecar. Whether a value fits does not depend on [SkipUnknown] or on the shorthands of levels.
// Since 2.0 fits any integer, a number that changes its unit needs a migration of the entity type.
//
// If the function panics, the world stays as it was. Migrate panics if it could never run: if every Old
// fits New, or if two entity types have the same name and New's version is not the higher.
func Migrate[Old, New any](migrate func(Old) New) Option {
	m := &schema.Migration{Old: shape.Owning(reflect.TypeFor[Old]()), New: shape.Owning(reflect.TypeFor[New]())}
	m.Call = func(old reflect.Value) reflect.Value { return reflect.ValueOf(new(migrate(*old.Interface().(*Old)))) }
	err := schema.Catch(func() { schema.Check(checkMigration(m)) })
	if migrate == nil {
		err = errors.New("the function is nil; pass one")
	}
	if err != nil {
		world.Panicf("snapshot.Migrate[%v, %v]: %w", m.Old.Type, m.New.Type, err)
	}
	if m.Old.Bases > 0 {
		return newOption(func(l *image.Loader) { l.Migrations.Add(m) })
	}
	return newOption(func(l *image.Loader) { l.Conversions = l.Conversions.With(m) })
}

func checkMigration(m *schema.Migration) error {
	switch {
	case m.Old.Kind == reflect.Pointer && m.Old.Elem.Bases > 0, m.New.Kind == reflect.Pointer && m.New.Elem.Bases > 0:
		return errors.New("an entity is migrated by value; drop the *")
	case (m.Old.Bases > 0) != (m.New.Bases > 0):
		return errors.New("only one of the two is an entity type; embed store.Entity in both, or in neither")
	case m.Old.Bases == 0 && schema.AlwaysFits(schema.ValueOf(m.Old, schema.Save), schema.ValueOf(m.New, schema.Save)):
		return errors.New("every stored value of the old type fits the new one, so the function would never run; " +
			"use snapshot.Default for a field that was added, or raise the entity type's v= and migrate that")
	case m.New.Type == reflect.TypeFor[time.Duration]() && m.Old.Kind >= reflect.Int && m.Old.Kind <= reflect.Float64:
		return errors.New("a whole number fits a Duration, so 2 would load as 2ns and skip the function; raise the entity type's v= and migrate that")
	case m.Old.Bases == 0:
		return nil
	}
	_, oldErr := fragment.OfType(m.Old.Type)
	_, newErr := fragment.OfType(m.New.Type)
	oldName, _ := schema.Names(m.Old)
	if newName, _ := schema.Names(m.New); oldName == newName && m.New.Version() <= m.Old.Version() {
		return fmt.Errorf("both are saved as %s, so the new one needs a higher version; tag its base `entity:\"v=%d\"`", newName, m.Old.Version()+1)
	}
	return errors.Join(oldErr, newErr)
}

// Types names the concrete types that interfaces in own fields may hold, by a value of each: Types(Wander{}, &Chase{}).
// A type is saved under its Go name, or as the tags name= and was= on a blank field say. Types panics on one that cannot be saved.
func Types(values ...any) Option {
	var types []reflect.Type
	for _, v := range values {
		if v == nil {
			world.Panicf("snapshot.Types: a value is nil, and so has no type; pass one such as Wander{} or &Chase{}")
		}
		types = append(types, reflect.TypeOf(v))
		if err := schema.Catch(func() { schema.ConcreteOf(shape.Owning(reflect.TypeOf(v)), schema.Save) }); err != nil {
			world.Panicf("snapshot.Types(%T): %w", v, err)
		}
	}
	return newOption(func(l *image.Loader) {
		for _, t := range types {
			l.Concretes.Add(t)
		}
	})
}
