package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// checkManagedFields finds sidecar and column fields that are set by hand, and columns that are compared by address.
func (c *checker) checkManagedFields() {
	for _, assignment := range each[*ast.AssignStmt](c.root) {
		for i, target := range assignment.Lhs[:min(len(assignment.Lhs), len(assignment.Rhs))] {
			if c.placeOf(target) != nil {
				c.checkWrite(assignment, target, ast.Unparen(assignment.Rhs[i]))
			}
		}
	}
	for _, comparison := range each[*ast.BinaryExpr](c.root) {
		isColumn := func(e ast.Expr) bool {
			_, f, ok := c.selected(e)
			return ok && f.isManaged() && f.has("column")
		}
		x, y := comparison.X, comparison.Y
		if (isColumn(x) || isColumn(y)) && (isColumn(x) || literalBehind(x) != nil) && (isColumn(y) || literalBehind(y) != nil) {
			c.report(comparison.Pos(), "%s compares the addresses of columns, which differ for any two entities; compare the values with *, or the entities by their IDs", comparison.Op)
		}
	}
}

// literalBehind returns the literal in &T{…}, or nil.
func literalBehind(e ast.Expr) *ast.CompositeLit {
	if address, ok := ast.Unparen(e).(*ast.UnaryExpr); ok && address.Op == token.AND {
		literal, _ := ast.Unparen(address.X).(*ast.CompositeLit)
		return literal
	}
	return nil
}

// checkWrite is for a target in a stored entity.
func (c *checker) checkWrite(assignment *ast.AssignStmt, target, value ast.Expr) {
	if literal, ok := value.(*ast.CompositeLit); ok && isEntity(c.typeOf(target)) && !c.keepsBase(literal) {
		c.report(target.Pos(), "this overwrites a stored entity with its ID, columns and sidecars; set its fields, or use store.Become")
	}
	selector, f, ok := c.selected(target)
	if !ok || !f.isManaged() {
		return
	}
	var fix *analysis.SuggestedFix
	literal := literalBehind(value)
	if len(assignment.Rhs) == 1 && assignment.Rhs[0] != value { // in parentheses, which an if statement may need
		literal = nil
	}
	if f.has("column") {
		if literal != nil {
			fix = newFix("Write through the pointer", insert(target.Pos(), "*"), replace(value.Pos(), literal.Pos(), ""))
		}
		c.reportWithFix(target.Pos(), fix, "%s is a column, whose pointer only the store may set; write through it: *%[1]s = …", types.ExprString(target))
		return
	}
	if c.mayBeAttached(value) {
		return
	}
	w, typ := c.placeOf(target).world, c.spell(f.fragment())
	if c.canCallSidecar(assignment, selector, w) {
		head := w.root.Name() + w.path + ", " + types.ExprString(selector.X) + ".ID"
		if typ, known := c.spellAt(target.Pos(), f.fragment()); known && c.isNil(value) {
			fix = newFix("Use sidecar.Detach", replace(assignment.Pos(), assignment.End(), "sidecar.Detach["+typ+"]("+head+")"))
		} else if literal != nil {
			fix = newFix("Use sidecar.Attach", replace(assignment.Pos(), literal.Pos(), "sidecar.Attach("+head+", "), insert(assignment.End(), ")"))
		}
	}
	c.reportWithFix(target.Pos(), fix, "%s is a sidecar, and its pool does not learn of this; use sidecar.Attach or sidecar.Detach[%s]", types.ExprString(target), typ)
}

// keepsBase reports whether a literal takes its base from an entity, as Bullet{Entity: b.Entity} does.
func (c *checker) keepsBase(literal *ast.CompositeLit) bool {
	for node := range ast.Preorder(literal) {
		if selector, ok := node.(*ast.SelectorExpr); ok && c.TypesInfo.Selections[selector] != nil && isEntity(c.typeOf(selector)) {
			return true
		}
	}
	return false
}

// mayBeAttached reports whether a value could be what Attach has returned for the entity.
func (c *checker) mayBeAttached(value ast.Expr) bool {
	if defs := c.definitions[c.variable(value)]; len(defs) == 1 && !isLoop(defs[0].at) {
		value = defs[0].value
	}
	_, f, isField := c.selected(value)
	_, isAddress := ast.Unparen(value).(*ast.UnaryExpr)
	call, _ := ast.Unparen(value).(*ast.CallExpr)
	return !c.isNil(value) && !isAddress && (!isField || !f.isManaged()) && (call == nil || !c.isBuiltin(call, "new"))
}

// canCallSidecar reports whether an assignment can be replaced by a call, with the names that are in scope.
func (c *checker) canCallSidecar(assignment *ast.AssignStmt, target *ast.SelectorExpr, w world) bool {
	if len(assignment.Lhs) != 1 || w.root == nil || c.variable(target.X) == nil {
		return false
	}
	scope := c.Pkg.Scope().Innermost(assignment.Pos())
	_, root := scope.LookupParent(w.root.Name(), assignment.Pos())
	_, imported := scope.LookupParent("sidecar", assignment.Pos())
	name, isPackage := imported.(*types.PkgName)
	id, _, _ := types.LookupFieldOrMethod(c.typeOf(target.X), true, c.Pkg, "ID")
	return isPackage && inLibrary(name.Imported()) && root == w.root && (w.path != "" || isWorld(root.Type())) && id != nil && inLibrary(id.Pkg())
}

// checkAttachedTypes finds the plain pointers that were meant to be sidecars.
func (c *checker) checkAttachedTypes() {
	for _, call := range each[*ast.CallExpr](c.root) {
		if _, name := c.libraryCall(call); name != "sidecar.Attach" && name != "sidecar.Of" {
			continue
		}
		_, arguments, _ := c.typeArguments(call)
		attached := arguments[0]
		hasSidecar := func(entity *types.Named) bool {
			return slices.ContainsFunc(allFields(entity), func(f field) bool { return f.isManaged() && types.Identical(f.fragment(), attached) })
		}
		for _, entity := range c.entities {
			if hasSidecar(entity) || slices.ContainsFunc(c.entities, hasSidecar) && !c.isAttachedTo(call, entity) { // then its pointer may well be to shared data
				continue
			}
			plain := slices.DeleteFunc(allFields(entity), func(f field) bool {
				return !types.Identical(f.Type(), types.NewPointer(attached)) || strings.Contains(f.tag, "entity")
			})
			if len(plain) == 0 {
				continue
			}
			const message = "%s is attached as a sidecar, but the field %s is a plain pointer, which Attach does not set; tag it `entity:\"sidecar\"`"
			switch f, declared := plain[0], c.declarationOf(plain[0]); {
			case declared == nil:
				c.report(call.Pos(), message, c.spell(attached), c.spell(entity)+"."+f.Name())
			case len(plain) > 1: // of which only one can be the sidecar
				c.report(f.Pos(), message, c.spell(attached), f.Name())
			default:
				c.reportWithFix(f.Pos(), tagFix(declared), message, c.spell(attached), f.Name())
			}
		}
	}
}

// declarationOf returns nil for a field of another package.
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

// isAttachedTo reports whether the ID in a call of Attach is plainly that of an entity of some type: p.ID, or ref.ID().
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
