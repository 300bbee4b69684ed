package main

import (
	"go/token"
	"go/types"
	"iter"
)

// A site is a field that walk has reached inside an entity type, at any depth.
type site struct {
	field
	pos    token.Pos // the field's position, or else that of the nearest enclosing field in this package
	nested bool      // it is inside a named field, a sidecar or a column, and so is not the entity's own
	extern bool
}

// partsOf yields a type, and its key and element types at any depth. It follows pointers only if owning is set, as it
// is for a field tagged own.
func partsOf(t types.Type, owning bool) iter.Seq[types.Type] {
	return func(yield func(types.Type) bool) {
		seen := map[types.Type]bool{}
		for pending := []types.Type{t}; len(pending) > 0; pending = pending[1:] {
			t := pending[0]
			if seen[t] {
				continue
			}
			if seen[t] = true; !yield(t) {
				return
			}
			switch t := t.Underlying().(type) {
			case *types.Map:
				pending = append(pending, t.Key(), t.Elem())
			case *types.Slice:
				pending = append(pending, t.Elem())
			case *types.Array:
				pending = append(pending, t.Elem())
			case *types.Pointer:
				if owning {
					pending = append(pending, t.Elem())
				}
			}
		}
	}
}

// walk visits the same fields of an entity type that the library would. It descends into a field if visit returns true.
func (c *checker) walk(entity *types.Named, visit func(site) bool) {
	type visited struct {
		t      types.Type
		nested bool
	}
	seen := map[visited]bool{}
	var inside func(t types.Type, outer site)
	inside = func(t types.Type, outer site) {
		if seen[visited{t, outer.nested}] || libraryType(t) != "" {
			return
		}
		seen[visited{t, outer.nested}] = true
		for _, f := range fieldsOf(t) {
			at := site{f, outer.pos, outer.nested, outer.extern || f.has("extern")}
			if f.Pkg() == c.Pkg {
				at.pos = f.Pos()
			}
			if !visit(at) {
				continue
			}
			at.nested = at.nested || !f.Embedded() || !is[*types.Struct](f.Type())
			for part := range partsOf(f.fragment(), f.has("own")) {
				inside(part, at)
			}
		}
	}
	if entity.Obj().Pkg() == c.Pkg {
		inside(entity, site{pos: entity.Obj().Pos()})
	}
}
