package main

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// checkAttachedTypes finds the plain pointers that were meant to be sidecars.
func (c *checker) checkAttachedTypes() {
	for _, call := range each[*ast.CallExpr](c.root) {
		if _, name := c.libraryCall(call); name != "sidecar.Attach" && name != "sidecar.Of" {
			continue
		}
		_, arguments, _ := c.typeArguments(call)
		attached := arguments[0]
		hasSidecar := func(entity *types.Named) bool {
			return slices.ContainsFunc(allFields(entity), func(f field) bool {
				return f.isManaged() && types.Identical(f.fragment(), attached)
			})
		}
		// If some entity type does have this sidecar, a plain pointer in another type may well point at shared data on
		// purpose.
		isSidecarSomewhere := slices.ContainsFunc(c.entities, hasSidecar)
		for _, entity := range c.entities {
			if !hasSidecar(entity) && (!isSidecarSomewhere || c.isAttachedTo(call, entity)) {
				c.checkPlainPointers(call, entity, attached)
			}
		}
	}
}

// checkPlainPointers reports an entity type's untagged pointer to the type that a call attaches.
func (c *checker) checkPlainPointers(call *ast.CallExpr, entity *types.Named, attached types.Type) {
	plain := slices.DeleteFunc(allFields(entity), func(f field) bool {
		return !types.Identical(f.Type(), types.NewPointer(attached)) || strings.Contains(f.tag, "entity")
	})
	if len(plain) == 0 {
		return
	}
	const message = "%s is attached as a sidecar, but the field %s is a plain pointer, which Attach does not set; " +
		"tag it `entity:\"sidecar\"`"
	f := plain[0]
	switch declared := c.declarationOf(f); {
	case declared == nil:
		c.report(call.Pos(), message, c.spell(attached), c.spell(entity)+"."+f.Name())
	case len(plain) > 1: // only one of them can be the sidecar, so suggest no fix
		c.report(f.Pos(), message, c.spell(attached), f.Name())
	default:
		c.reportWithFix(f.Pos(), tagFix(declared), message, c.spell(attached), f.Name())
	}
}

// declarationOf returns the syntax that declares a field, or nil for a field of another package.
func (c *checker) declarationOf(f field) (found *ast.Field) {
	for _, declared := range each[*ast.Field](c.root) {
		if contains(declared, f.Pos()) {
			found = declared // the innermost comes last
		}
	}
	return found
}

func tagFix(declared *ast.Field) *analysis.SuggestedFix {
	switch {
	case len(declared.Names) > 1:
		return nil
	case declared.Tag == nil:
		return newFix("Tag it sidecar", insert(declared.End(), " `entity:\"sidecar\"`"))
	case strings.HasPrefix(declared.Tag.Value, "`"):
		return newFix("Tag it sidecar", insert(declared.Tag.End()-1, " entity:"+strconv.Quote("sidecar")))
	}
	return nil
}

// isAttachedTo reports whether the ID passed to Attach evidently belongs to an entity of the given type, because it is
// written as p.ID or ref.ID().
func (c *checker) isAttachedTo(call *ast.CallExpr, entity *types.Named) bool {
	if len(call.Args) < 2 {
		return false
	}
	if inner, name := c.libraryCall(call.Args[1]); name == "store.Ref.ID" {
		ref, _ := types.Unalias(pointee(c.typeOf(c.receiverOf(inner)))).(*types.Named)
		return ref != nil && ref.TypeArgs().Len() == 1 && types.Identical(ref.TypeArgs().At(0), entity)
	}
	selector, f, ok := c.selected(call.Args[1])
	return ok && inLibrary(f.Pkg()) && types.Identical(pointee(c.typeOf(selector.X)), entity)
}
