package reflectq

import (
	"reflect"
	"slices"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// The batch record of a view holds, in order: the address of the entity's Flags, the view itself, and the source
// address of each move that copies a by-value term (see copyPlan).

// viewOffset is where the view is in its record. No type is aligned to more than 8 bytes.
const viewOffset = 8

func viewQuery(key reflect.Type) query {
	v := key.Field(0).Type.Field(0).Type
	q := query{name: "reflectq.EachView[" + v.String() + "]"}
	byPointer := v.Kind() == reflect.Pointer
	if byPointer {
		v = v.Elem()
	}
	if v.Kind() != reflect.Struct || byPointer && v.Name() != "" && isFragment(v) {
		world.Panicf("%s: a view is a struct with one field per term; use reflectq.Each for a single term", q.name)
	}
	for f := range v.Fields() {
		q.terms = append(q.terms, q.viewTerm(f))
	}
	q.layOutView(v)
	q.maySlide = !byPointer && v.Size() <= slidingSize && !slices.ContainsFunc(q.terms, world.Term.IsCopy)
	return q
}

// isFragment reports whether a struct looks like a fragment rather than a view: all its fields have predeclared types,
// such as float64 or string, which are of no use as terms.
func isFragment(v reflect.Type) bool {
	return v.NumField() > 0 && !slices.ContainsFunc(slices.Collect(v.Fields()), func(f reflect.StructField) bool {
		return f.Type.Name() == "" || f.Type.PkgPath() != ""
	})
}

func (q *query) viewTerm(f reflect.StructField) world.Term {
	term := q.mustYield(f.Type)
	switch tag := f.Tag.Get(plan.TagKey); {
	case tag == "":
	case tag != "optional":
		world.Panicf("%s: the field %s has the tag %q; a view knows only `entity:\"optional\"`", q.name, f.Name, tag)
	case term.IsCopy():
		world.Panicf("%s: the optional field %s is a copy, which cannot be nil; declare it as *%v", q.name, f.Name, f.Type)
	default:
		term.Optional = true
	}
	return term
}

func (q *query) layOutView(v reflect.Type) {
	var copies copyPlan
	words := []word{flagsWord: {}}
	for i, term := range q.terms {
		switch f := v.Field(i); term.Form {
		case world.ByPointer:
			words = append(words, word{offset: viewOffset + f.Offset, term: i})
		case world.OwnID: // an ID changes only when the world does, so it need not be copied at the entity's turn
			words = append(words, word{offset: viewOffset + f.Offset, term: i, isID: true})
		case world.AsInterface:
			words = append(words, word{offset: viewOffset + f.Offset, term: i, isItab: true})
			words = append(words, word{offset: viewOffset + f.Offset + mem.WordSize, term: i})
		default:
			copies.add(plan.Of(f.Type), move{term: i, to: f.Offset})
		}
	}
	address := reflect.TypeFor[mem.Addr]()
	record := reflect.StructOf([]reflect.StructField{
		{Name: "Flags", Type: reflect.ArrayOf(int(viewOffset/mem.WordSize), address)},
		{Name: "View", Type: v},
		{Name: "Sources", Type: reflect.ArrayOf(len(copies.moves), address)},
	})
	if len(copies.moves) > 0 {
		sources := record.Field(2).Offset
		copies.finish(sources - viewOffset)
		for i, m := range copies.moves {
			words = append(words, word{offset: sources + uintptr(i)*mem.WordSize, term: m.term, part: m.from})
		}
		q.copies = &copies
	}
	q.layout = recordLayout{record, words}
}
