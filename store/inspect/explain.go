package inspect

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// Explain says, for each entity type known to the world, whether the query term
// A matches it: through which field if so, and why not if not.
func Explain[A any](w *store.World) string {
	typ := reflect.TypeFor[A]()
	asked, err := world.ParseTerm(typ)
	if err != nil {
		return fmt.Sprintf("%v is not a term: %v", typ, err)
	}
	lines := []string{fmt.Sprintf("the term %v", typ)}
	for _, t := range (*world.World)(w).Known() {
		lines = append(lines, fmt.Sprintf("  %v (%d): %s", t.Type(), t.Rows().Live(), verdict[A](asked, t)))
	}
	if len(lines) == 1 {
		return lines[0] + " matches nothing: the world knows no entity type yet"
	}
	if looksLikeView(asked.Fragment, (*world.World)(w).Known()) {
		lines = append(lines, "it looks like a view, but Each and EachWith take it for one fragment; pass it to reflectq.EachView")
	}
	return strings.Join(lines, "\n")
}

// looksLikeView reports whether no type has a struct as a fragment, though some have a field of it as a term.
func looksLikeView(typ reflect.Type, tables []*world.Table) bool {
	matches := func(typ reflect.Type) bool {
		term, err := world.ParseTerm(typ)
		return err == nil && slices.ContainsFunc(tables, func(t *world.Table) bool {
			place, _ := term.Locate(t)
			return place.Origin != world.Nowhere
		})
	}
	return !matches(typ) && slices.ContainsFunc(shape.Of(typ).Fields, func(f shape.Field) bool {
		predeclared := f.Shape.Type.Name() != "" && f.Shape.Type.PkgPath() == "" // an int is a field of anything
		return !predeclared && matches(f.Shape.Type)
	})
}

func verdict[A any](asked world.Term, t *world.Table) string {
	source, err := asked.Locate(t)
	field, _, _ := t.Layout().Find(asked.Fragment)
	switch role := shape.Of(asked.Fragment).Role; {
	case err != nil:
		return "a query that yields it panics: " + err.Error()
	case source.Origin == world.Nowhere && asked.Form == world.AsInterface:
		return "no: " + missingMethod[A](t)
	case source.Origin == world.Nowhere:
		return "no: " + nearMiss(t, asked.Fragment)
	case asked.Form == world.AsInterface:
		return "matches, as its pointer implements the interface"
	case role == shape.StoreID || role == shape.StoreEntity:
		return "matches, as every entity does"
	case source.Origin == world.InPool:
		return "matches through the sidecar " + field.Path + ", while it is attached"
	case field.Path == "":
		return "matches as a whole"
	default:
		return "matches through the field " + field.Path
	}
}

// missingMethod goes by the runtime's own report. Asking reflect for methods
// would keep the linker from dropping unused ones from the whole program.
func missingMethod[A any](t *world.Table) (reason string) {
	defer func() {
		_, method, _ := strings.Cut(fmt.Sprint(recover()), "missing method ")
		reason = "it has no method " + method + " with the interface's signature"
	}()
	_ = t.Bases()[0].Nil.(A)
	return ""
}

// nearMiss looks for the field that the caller may have expected to be the fragment.
func nearMiss(t *world.Table, wanted reflect.Type) (reason string) {
	t.Shape().Walk(func(path string, f *shape.Field) bool {
		switch isWanted := f.Shape.Type == wanted || f.Value.Type == wanted; {
		case reason != "":
		case isWanted && slices.ContainsFunc(t.Shape().All, func(f shape.Field) bool { return f.Path == path }):
			reason = path + " is hidden by noquery, or is padding"
		case isWanted:
			reason = path + " is inside a named field, and only embedded structs are looked into"
		case f.Shape.Type == reflect.PointerTo(wanted):
			reason = path + " is a plain pointer; tag it `entity:\"sidecar\"`, or hold the value"
		case f.Name == shape.BareName(wanted):
			reason = fmt.Sprintf("%s has the right name, but its type is %v; fragments are known by type", path, f.Shape.Type)
		}
		return true
	})
	return cmp.Or(reason, fmt.Sprintf("it has no field of type %v", wanted))
}
