package fragment

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/entities/entities/internal/plan"
)

// validate returns the first reason why t cannot have a layout.
func validate(t reflect.Type) error {
	switch {
	case t == nil:
		return errors.New("the type is nil; pass a struct type")
	case t.Kind() == reflect.Pointer:
		return fmt.Errorf("%v is a pointer; use the struct type %v itself, without & or *", t, t.Elem())
	case t.Kind() != reflect.Struct:
		return fmt.Errorf("%v is not a struct; use a struct type", t)
	}
	v := validator{root: plan.Of(t), sidecars: map[*plan.Type]string{}}
	v.checkTags()
	v.checkFragments()
	if v.root.Bases > 0 {
		v.checkEntityPointers()
	}
	return v.err
}

type validator struct {
	root     *plan.Type
	base     string // the path of the first store.Entity met
	sidecars map[*plan.Type]string
	err      error
}

func (v *validator) refuse(path, format string, args ...any) {
	v.err = cmp.Or(v.err, fmt.Errorf("%v.%s: %s", v.root.Go, path, fmt.Sprintf(format, args...)))
}

func (v *validator) checkTags() {
	v.root.WalkFields(func(path string, f *plan.Field) bool {
		switch {
		case f.TagErr != nil:
			v.refuse(path, "%v", f.TagErr)
		case f.Tags.Cap > 0 || f.Tags.Name != "":
			v.refuse(path, "cap= and name= describe a whole type; move them to the embedded field that is or holds store.Entity")
		case f.Tags.Version > 0:
			v.refuse(path, "v= describes a whole type; move it to the embedded field that is or holds store.Entity, "+
				"or in another struct to a field _ struct{}")
		case f.Embedded && !f.HoldsBase() && f.Type.Version() > 1 && len(f.Type.Sidecars) > 0:
			v.refuse(path, "%v holds a sidecar, so its fields are saved as the entity's own, and it can have no version; "+
				"move v= to the entity's base", f.Type.Go)
		case f.Tags.Private && f.HoldsBase():
			v.refuse(path, "private is for a field; to hide a whole entity from a peer, leave it out of Peer.See")
		case f.Tags.Step > 0 && !f.Type.HoldsFloats():
			v.refuse(path, "step= rounds floats, and %v holds none; drop it", f.Type.Go)
		case f.Tags.Own && (f.Tags.Sidecar || f.Tags.Column):
			v.refuse(path, "a %s is the entity's own already; drop own here, and put it on the fields inside that need it", word(f))
		case f.Tags.Own && f.Declared.Find(func(s *plan.Type) bool { return s.Kind.IsOwner() }) == nil:
			v.refuse(path, "own is for a pointer, an interface, or a slice, array or map of them; drop it here, and put it on the fields inside that need it")
		case f.Tags.Sidecar && f.Tags.Column:
			v.refuse(path, "a field is a column or a sidecar, not both; if every entity has it write: %s, and otherwise: %s",
				v.line(f, "column"), v.line(f, "sidecar"))
		case !f.Tags.Sidecar && !f.Tags.Column:
		case f.Storage == plan.Inline:
			v.refuse(path, "a %s field must be a pointer; declare it as *%v: %s", word(f), f.Declared.Go, v.line(f, word(f)))
		case f.Type.Go.Kind() == reflect.Pointer || f.Type.Go.Kind() == reflect.Interface:
			v.refuse(path, "a %s cannot be the pointer or interface %v; wrap it in a struct", word(f), f.Type.Go)
		case f.Name == "_":
			v.refuse(path, "a %s field cannot be blank; give it a name", word(f))
		}
		return true
	})
}

func word(f *plan.Field) string {
	if f.Tags.Column {
		return "column"
	}
	return "sidecar"
}

// line returns the declaration of a field as a pointer with the given tag word.
func (v *validator) line(f *plan.Field, word string) string {
	typ := f.Type.Go.String()
	if f.Type.Go.PkgPath() == v.root.Go.PkgPath() {
		typ = cmp.Or(f.Type.Go.Name(), typ)
	}
	if f.Embedded {
		return fmt.Sprintf("*%s `entity:%q`", typ, word)
	}
	return fmt.Sprintf("%s *%s `entity:%q`", f.Name, typ, word)
}

// checkFragments checks the fields that a Layout lists: the struct's own fields, and those of its embedded structs.
func (v *validator) checkFragments() {
	for _, f := range v.root.All {
		if f.HoldsBase() && f.Declared.Version() > v.root.Version() {
			v.refuse(f.Path, "%v is at version %d, so a type that embeds it would miss its migration at version %d; tag the base `entity:\"v=%[2]d\"` or higher",
				f.Declared.Go, f.Declared.Version(), v.root.Version())
		}
		if f.Storage == plan.Sidecar {
			v.checkSidecar(f.Path, f.Type, f.Hidden && !f.Tags.NoQuery)
		}
		if f.Embedded && f.Storage == plan.Column && f.Type.Bases == 0 {
			v.checkEmbedded(f.Path, f.Type)
		} else if f.Embedded {
			v.checkEmbedded(f.Path, f.Declared)
		}
		if !f.Embedded || f.Declared.Go.Kind() != reflect.Struct {
			v.refuseSidecarsIn(f.Type, f.Path)
		}
	}
}

const misplacedSidecar = "the sidecar tag works only in the entity and the structs that it embeds, not inside a named or noquery field; " +
	"embed the struct, or move the field to the entity"

func (v *validator) checkSidecar(path string, value *plan.Type, hidden bool) {
	if hidden {
		v.refuse(path, misplacedSidecar)
	}
	if other, taken := v.sidecars[value]; taken {
		v.refuse(path, "%s is already a sidecar of type %v, and an entity can have only one; give one of them a type of its own",
			other, value.Go)
	}
	v.sidecars[value] = path
}

func (v *validator) refuseSidecarsIn(s *plan.Type, outer string) {
	s.WalkFields(func(path string, f *plan.Field) bool {
		if f.Tags.Sidecar {
			v.refuse(outer+"."+path, misplacedSidecar)
		}
		if f.Tags.Column {
			v.refuse(outer+"."+path, "the column tag works only in the entity and the structs that it embeds, not inside a named field, "+
				"a sidecar or another column; embed the struct, or move the field to the entity: %s", v.line(f, "column"))
		}
		return true
	})
}

func (v *validator) checkEmbedded(path string, s *plan.Type) {
	switch {
	case s.Role == plan.StoreID, s.Role == plan.StoreRef:
		v.refuse(path, "an embedded %v would promote methods that hide the rest of the entity; give the field a name", s.Go)
	case pointsAtEntity(s):
		v.refuse(path, "the base %v is embedded as a pointer; embed it by value", s.Go.Elem())
	case s.Role == plan.StoreEntity && v.base != "":
		v.refuse(path, "store.Entity is already embedded at %s, and an entity has one base; remove one of the two", v.base)
	case s.Role == plan.StoreEntity:
		v.base = path
	}
}

func (v *validator) checkEntityPointers() {
	v.root.WalkFields(func(path string, f *plan.Field) bool {
		if f.Tags.Extern && (f.Storage == plan.Inline || f.Storage == plan.Column && f.Type.Bases == 0) {
			return false
		}
		found := f.Declared.Find(pointsAtEntity)
		if found == nil && !f.Tags.Extern {
			found = f.Type.Find(pointsAtEntity)
		}
		if found != nil {
			v.refuse(path, "%v points at an entity and would dangle after a Flush; keep a store.Ref[%v] or a store.ID, "+
				"or tag the field `entity:\"extern\"` if it points outside the store", found.Go, found.Go.Elem())
		}
		return !f.Tags.Extern
	})
}

func pointsAtEntity(s *plan.Type) bool {
	return s.Go.Kind() == reflect.Pointer && plan.Of(s.Go.Elem()).Bases > 0
}
