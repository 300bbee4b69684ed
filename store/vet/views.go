package main

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// checkViews finds a view struct that is passed to Each or EachWith as a term. The query would take the view for a
// fragment that no entity has, and the loop's body would never run.
func (c *checker) checkViews() {
	for _, call := range each[*ast.CallExpr](c.root) {
		_, name := c.libraryCall(call)
		if name != "reflectq.Each" && name != "reflectq.EachWith" {
			continue
		}
		function, arguments, _ := c.typeArguments(call)
		for _, t := range arguments {
			if slices.ContainsFunc(allFields(t), field.isColumn) {
				c.report(call.Pos(), "a copy of %s would share its columns, so the query panics; "+
					"ask for *%[1]s", c.spell(t))
			}
			if !c.isView(pointee(t)) {
				continue
			}
			var fix *analysis.SuggestedFix
			if name == "reflectq.Each" {
				fix = newFix("Use EachView", replace(function.Pos(), function.End(), "EachView"))
			}
			c.reportWithFix(call.Pos(), fix, "%s is a view, which %s would take for a fragment that no entity has; "+
				"use reflectq.EachView", c.spell(pointee(t)), name)
		}
	}
}

// isView reports whether a struct looks like a view. It does if it has a field tagged optional. It also does if it is
// not a fragment of any known entity type, all its fields are query terms, and at least one field is a pointer.
func (c *checker) isView(t types.Type) bool {
	fields := fieldsOf(t)
	if slices.ContainsFunc(fields, func(f field) bool { return f.has("optional") }) {
		return true
	}
	hasPointer := slices.ContainsFunc(fields, func(f field) bool { return is[*types.Pointer](f.Type()) })
	if !hasPointer || isEntity(t) || c.isFragment(t) {
		return false
	}
	// No entity of another package can have a type that is unnamed, or declared in a function.
	named, _ := types.Unalias(t).(*types.Named)
	isLocal := named == nil || named.Obj().Pkg() == c.Pkg && named.Obj().Parent() != c.Pkg.Scope()
	for _, f := range fields {
		term := pointee(f.Type())
		isTerm := isLocal || c.isFragment(term) || isEntity(term) || libraryType(term) == "store.ID"
		if !isTerm || f.words() != nil {
			return false
		}
	}
	return true
}

// isFragment reports whether one of the known entity types has a field of type t.
func (c *checker) isFragment(t types.Type) bool {
	return slices.ContainsFunc(c.entities, func(entity *types.Named) bool {
		return slices.ContainsFunc(allFields(entity), func(f field) bool { return types.Identical(f.fragment(), t) })
	})
}
