package inspect

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// Explain helps to debug a query. For each entity type that the world knows, it says whether the query term A matches:
// through which field if it does, and why not if it does not. If A is a struct of slices for reflectq.EachChunk,
// Explain says whether each type comes in long chunks or one entity at a time, and which fields keep the chunks short.
func Explain[A any](w *store.World) string {
	typ := reflect.TypeFor[A]()
	if terms, err := world.ParseChunk(typ); err == nil && !matchesAny(typ, (*world.World)(w).Known()) {
		return explainChunk(typ, terms, (*world.World)(w).Known())
	}
	asked, err := world.ParseTerm(typ)
	if err != nil {
		return fmt.Sprintf("%v is not a term: %v", typ, err)
	}
	lines := []string{fmt.Sprintf("the term %v", typ)}
	for _, t := range (*world.World)(w).Known() {
		lines = append(lines, fmt.Sprintf("  %v (%s): %s", t.Type(), population(t), verdict[A](asked, t)))
	}
	if len(lines) == 1 {
		return lines[0] + " matches nothing: the world knows no entity type yet"
	}
	if looksLikeView(asked.Fragment, (*world.World)(w).Known()) {
		lines = append(lines, "it looks like a view, but Each and EachWith take it for one fragment; pass it to reflectq.EachView")
	}
	return strings.Join(lines, "\n")
}

// population returns, as text, how many entities of a type are enabled, and how many a query skips because they are
// off.
func population(t *world.Table) string {
	all, off := t.Rows().Live(), 0
	for row := range t.Rows().Len() {
		if t.Rows().IsOff(row) && !t.Rows().IsDead(row) {
			off++
		}
	}
	if off == 0 {
		return strconv.Itoa(all)
	}
	return fmt.Sprintf("%d, and %d off", all-off, off)
}

// looksLikeView reports whether the struct typ was probably meant as a view: typ itself matches no entity type, but one
// of its fields does.
func looksLikeView(typ reflect.Type, tables []*world.Table) bool {
	return !matchesAny(typ, tables) && slices.ContainsFunc(plan.Of(typ).Fields, func(f plan.Field) bool {
		// Almost every entity type has a field of a type such as int, so that match proves nothing.
		predeclared := f.Declared.Go.Name() != "" && f.Declared.Go.PkgPath() == ""
		return !predeclared && matchesAny(f.Declared.Go, tables)
	})
}

func matchesAny(typ reflect.Type, tables []*world.Table) bool {
	term, err := world.ParseTerm(typ)
	return err == nil && slices.ContainsFunc(tables, func(t *world.Table) bool {
		place, _ := term.Locate(t)
		return place.Origin != world.Nowhere
	})
}

func explainChunk(typ reflect.Type, terms []world.Term, tables []*world.Table) string {
	lines := []string{fmt.Sprintf("the chunk %v", typ)}
	for _, t := range tables {
		lines = append(lines, fmt.Sprintf("  %v (%s): %s", t.Type(), population(t), chunkVerdict(terms, t)))
	}
	return strings.Join(lines, "\n")
}

func chunkVerdict(terms []world.Term, t *world.Table) string {
	var slow []string
	for _, term := range terms {
		place, err := term.Locate(t)
		field, _, _ := t.Layout().Find(term.Fragment)
		switch {
		case err != nil:
			return "a query that yields it panics: " + err.Error()
		case place.Origin == world.Nowhere && !term.Optional:
			return "no: " + nearMiss(t, term.Fragment)
		case term.Adjacent(place):
		case place.Origin == world.InPool:
			slow = append(slow, field.Path+" is a sidecar")
		case place.Lane > 0:
			slow = append(slow, field.Path+" is only a part of its column")
		default:
			slow = append(slow, field.Path+" is not a pointer tagged `entity:\"column\"`")
		}
	}
	if slow != nil {
		return "slow, one entity at a time: " + strings.Join(slow, "; ")
	}
	return "matches in whole runs"
}

func verdict[A any](asked world.Term, t *world.Table) string {
	source, err := asked.Locate(t)
	field, _, _ := t.Layout().Find(asked.Fragment)
	switch role := plan.Of(asked.Fragment).Role; {
	case err != nil:
		return "a query that yields it panics: " + err.Error()
	case source.Origin == world.Nowhere && asked.Form == world.AsInterface:
		return "no: " + missingMethod[A](t)
	case source.Origin == world.Nowhere:
		return "no: " + nearMiss(t, asked.Fragment)
	case asked.Form == world.AsInterface:
		return "matches, as its pointer implements the interface"
	case role == plan.StoreID || role == plan.StoreEntity:
		return "matches, as every entity does"
	case source.Origin == world.InPool:
		return "matches through the sidecar " + field.Path + ", while it is attached"
	case source.Lane > 0:
		return "matches through the field " + field.Path + ", in a column"
	case field.Path == "":
		return "matches as a whole"
	default:
		return "matches through the field " + field.Path
	}
}

// missingMethod names a method of the interface A that the table's type lacks. It takes the name from the panic message
// of a failed type assertion. Asking reflect for methods would keep the linker from dropping unused methods from the
// whole program.
func missingMethod[A any](t *world.Table) (reason string) {
	defer func() {
		_, method, _ := strings.Cut(fmt.Sprint(recover()), "missing method ")
		reason = "it has no method " + method + " with the interface's signature"
	}()
	_ = t.Key().Box(nil).(A)
	return ""
}

// nearMiss explains why the table's type lacks the wanted fragment. It looks for a field that the caller may have
// expected to match, and says why that field does not.
func nearMiss(t *world.Table, wanted reflect.Type) (reason string) {
	t.Plan().WalkFields(func(path string, f *plan.Field) bool {
		switch isWanted := f.Declared.Go == wanted || f.Type.Go == wanted; {
		case reason != "":
		case isWanted && slices.ContainsFunc(t.Plan().All, func(f plan.Field) bool { return f.Path == path }):
			reason = path + " is hidden by noquery, or is padding"
		case isWanted:
			reason = path + " is inside a named field, and only embedded structs are looked into"
		case f.Declared.Go == reflect.PointerTo(wanted):
			reason = path + " is a plain pointer; tag it `entity:\"sidecar\"` or `entity:\"column\"`, or hold the value"
		case f.Name == plan.BareName(wanted):
			reason = fmt.Sprintf("%s has the right name, but its type is %v; fragments are known by type", path, f.Declared.Go)
		}
		return true
	})
	return cmp.Or(reason, fmt.Sprintf("it has no field of type %v", wanted))
}
