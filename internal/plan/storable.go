package plan

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
)

// MaxInline bounds how deeply structs, arrays and sidecars nest with no slice or map between them.
const MaxInline = 64

// Check returns an error if the values of t cannot be stored in a scope. The error names the field at fault.
func (t *Type) Check(scope Scope) error {
	cached := &t.scoped[scope].refusal
	if cached.Load() == nil {
		c := checker{scope: scope, seen: map[*Type]bool{}, depths: map[*Type]int{}}
		c.check(t, t.Go.String())
		cached.Store(&c.err)
	}
	return *cached.Load()
}

// CheckEntity is Check for an entity type, which also needs a name.
func (t *Type) CheckEntity(scope Scope) error {
	if t.Tags.Name == "" && t.Go.Name() == "" {
		return fmt.Errorf("%v has no name to be saved under; tag its embedded base `entity:\"name=Something\"`", t.Go)
	}
	return t.Check(scope)
}

// CheckConcrete is Check for a type that an owning interface holds.
func (t *Type) CheckConcrete(scope Scope) error {
	if t.Bases > 0 || t.Kind == Pointer && t.Elem.Bases > 0 {
		return fmt.Errorf("an own field holds a %v, which is an entity; keep its ID instead", t.Go)
	}
	if len(t.Sidecars)+len(t.Columns) > 0 {
		return misplacedStorage(t.Go.String())
	}
	return t.Check(scope)
}

func misplacedStorage(path string) error {
	return fmt.Errorf("%s: the sidecar and column tags work only in an entity; tag the field `entity:\"own\"`", path)
}

// A checker goes through the parts of a type for Check, and keeps the first error that it finds.
type checker struct {
	scope  Scope
	seen   map[*Type]bool
	depths map[*Type]int // see inlineDepth
	err    error
}

func (c *checker) refuse(format string, args ...any) {
	c.err = cmp.Or(c.err, fmt.Errorf(format, args...))
}

func (c *checker) check(t *Type, path string) {
	if c.seen[t] {
		return
	}
	c.seen[t] = true
	if isGenerator(t.Go) {
		c.refuse("%s holds a %v, whose state cannot be saved; keep a rand.PCG of math/rand/v2 there, "+
			"and call rand.New on a pointer to that where you need numbers", path, t.Go)
	}
	switch t.Kind {
	case Marshalled:
		c.checkMarshalled(t, path)
	case Array, Slice:
		c.checkElement(t.Elem, path)
	case Map:
		c.checkKey(t, path)
		c.checkElement(t.Elem, path)
	case Struct:
		c.checkStruct(t, path)
	case Pointer:
		if t.Elem.Kind.IsOwner() {
			c.refuse("%s holds a %v, and a file could not tell which of the two is nil; "+
				"point at a struct that has the other as an own field", path, t.Go)
		}
		c.checkElement(t.Elem, path)
	case Reference:
		c.refuseReference(t, path)
	}
	if c.err == nil && c.inlineDepth(t) > MaxInline {
		c.refuse("%s has structs or arrays nested more than %d deep; flatten it", path, MaxInline)
	}
}

// isGenerator reports whether t is the Rand of math/rand or math/rand/v2, or a pointer to it. Such a field gets an
// error message of its own, because no tag would make its state savable.
func isGenerator(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Name() == "Rand" && strings.HasPrefix(t.PkgPath(), "math/rand")
}

// checkElement is check for a value inside another value. Such a value may have no sidecars or columns, because the
// store provides their memory only for an entity.
func (c *checker) checkElement(t *Type, path string) {
	if len(t.Sidecars)+len(t.Columns) > 0 {
		c.err = cmp.Or(c.err, misplacedStorage(path))
	}
	c.check(t, path)
}

// inlineDepth returns how deeply structs, arrays and sidecars nest in t.
func (c *checker) inlineDepth(t *Type) int {
	depth, known := c.depths[t]
	if known {
		return depth
	}
	c.depths[t] = 0 // a misplaced sidecar could lead back here
	switch t.As(c.scope).Kind {
	case Array:
		depth = 1 + c.inlineDepth(t.Elem)
	case Struct:
		for _, f := range t.Stored(c.scope) {
			inner := c.inlineDepth(f.Type)
			if f.Storage == Sidecar {
				inner++
			}
			depth = max(depth, 1+inner)
		}
	}
	c.depths[t] = depth
	return depth
}

func (c *checker) checkStruct(t *Type, path string) {
	for i := range t.All {
		if f := &t.All[i]; f.TagErr != nil {
			c.refuse("%s.%s: %w", path, f.Path, f.TagErr)
		} else if f.Embedded && f.Type.Bases == 0 && f.Type.Version() > 1 && len(f.Type.Sidecars) > 0 {
			c.refuse("%s.%s has a sidecar, so its fields are saved as the entity's own; "+
				"put its v= on the entity's base", path, f.Path)
		}
	}
	claimed := map[string]string{}
	for i := range t.Members {
		f := &t.Members[i]
		for _, name := range append([]string{f.Name}, f.Tags.Was...) {
			if other, taken := claimed[name]; taken {
				c.refuse("%s: a field %s in a save could be %s or %s; rename one, or drop its was=",
					path, name, other, f.Name)
			}
			claimed[name] = f.Name
		}
		switch {
		case !f.In(c.scope):
		case f.Embedded && f.Storage == Inline:
			c.check(f.Type, path+"."+f.Name)
		default:
			c.checkElement(f.Type, path+"."+f.Name)
		}
	}
}

func (c *checker) checkMarshalled(t *Type, path string) {
	t.WalkFields(func(inner string, f *Field) bool {
		if c.scope >= Synced && f.Tags.NoSync {
			c.refuse("%s.%s is tagged nosync, but %v marshals itself and could send it; "+
				"tag all of %s nosync, or move the field out", path, inner, t.Go, path)
		}
		return true
	})
	if c.scope == Public && t.HoldsPrivate() {
		c.refuse("%s: %v has a private field, but marshals itself and could send it; "+
			"tag all of %[1]s private, or move the field out", path, t.Go)
	}
	if t.As(c.scope) == t || c.err != nil {
		return
	}
	c.check(t.Structure, path)
	if c.err != nil {
		c.err = fmt.Errorf("%s: %v marshals itself, which would hide its IDs, private fields or steps, "+
			"so it is sent field by field: %w", path, t.Go, c.err)
	}
}

func (c *checker) checkKey(t *Type, path string) {
	if c.scope == Sent && t.Key.holds(Sent, anOwner|aPrivate|aStep) {
		c.refuse("%s: a key of %v has a field tagged own, private or step=, so two keys could become one; "+
			"use a plain key", path, t.Go)
	}
	c.checkElement(t.Key, path)
}

func (c *checker) refuseReference(t *Type, path string) {
	const noSave = "tag the field `entity:\"nosave\"`, which leaves it out of saves and hashes, " +
		"and what is behind it out of rollback"
	if kind := t.Go.Kind(); kind == reflect.Pointer || kind == reflect.Interface {
		c.refuse("%s holds a %v, which cannot be saved as it is; "+
			"tag the field `entity:\"own\"` if what it holds is part of the entity, or %s", path, t.Go, noSave)
		return
	}
	c.refuse("%s holds a %v, which cannot be saved; keep a value or an ID in it, or %s", path, t.Go, noSave)
}
