package main

import (
	"go/ast"
	"go/token"
	"go/types"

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
		if c.comparesAddresses(comparison.X, comparison.Y) || c.comparesAddresses(comparison.Y, comparison.X) {
			c.report(comparison.Pos(), "%s compares the addresses of columns, which differ for any two entities; "+
				"compare the values with *, or the entities by their IDs", comparison.Op)
		}
	}
}

// comparesAddresses reports whether one operand is a column, and the other a column or &T{…}.
func (c *checker) comparesAddresses(one, other ast.Expr) bool {
	return c.isColumn(one) && (c.isColumn(other) || literalBehind(other) != nil)
}

func (c *checker) isColumn(e ast.Expr) bool {
	_, f, ok := c.selected(e)
	return ok && f.isColumn()
}

// literalBehind returns the literal in &T{…}, or nil.
func literalBehind(e ast.Expr) *ast.CompositeLit {
	if address, ok := ast.Unparen(e).(*ast.UnaryExpr); ok && address.Op == token.AND {
		literal, _ := ast.Unparen(address.X).(*ast.CompositeLit)
		return literal
	}
	return nil
}

// checkWrite checks an assignment whose target is inside an entity that is stored in a world.
func (c *checker) checkWrite(assignment *ast.AssignStmt, target, value ast.Expr) {
	if literal, ok := value.(*ast.CompositeLit); ok && isEntity(c.typeOf(target)) && !c.keepsBase(literal) {
		c.report(target.Pos(), "this overwrites a stored entity with its ID, columns and sidecars; "+
			"set its fields, or use store.Become")
	}
	selector, f, ok := c.selected(target)
	if !ok || !f.isManaged() {
		return
	}
	literal := literalBehind(value)
	// The value is in parentheses, which an if statement may need, so suggest no fix.
	if len(assignment.Rhs) == 1 && assignment.Rhs[0] != value {
		literal = nil
	}
	switch {
	case f.isColumn():
		c.reportWithFix(target.Pos(), columnFix(target, value, literal),
			"%s is a column, whose pointer only the store may set; write through it: *%[1]s = …",
			types.ExprString(target))
	case !c.mayBeAttached(value):
		c.reportWithFix(target.Pos(), c.sidecarFix(assignment, selector, value, literal),
			"%s is a sidecar, and its pool does not learn of this; use sidecar.Attach or sidecar.Detach[%s]",
			types.ExprString(target), c.spell(f.fragment()))
	}
}

// columnFix turns p.Column = &T{…} into *p.Column = T{…}. It returns nil for any other value.
func columnFix(target, value ast.Expr, literal *ast.CompositeLit) *analysis.SuggestedFix {
	if literal == nil {
		return nil
	}
	return newFix("Write through the pointer", insert(target.Pos(), "*"), replace(value.Pos(), literal.Pos(), ""))
}

// sidecarFix turns an assignment of nil into a call of Detach, and an assignment of &T{…} into a call of Attach. It
// returns nil for any other value.
func (c *checker) sidecarFix(
	assignment *ast.AssignStmt, target *ast.SelectorExpr, value ast.Expr, literal *ast.CompositeLit,
) *analysis.SuggestedFix {
	w := c.placeOf(target).world
	if !c.canCallSidecar(assignment, target, w) {
		return nil
	}
	_, f, _ := c.selected(target)
	arguments := w.root.Name() + w.path + ", " + types.ExprString(target.X) + ".ID"
	start, end := assignment.Pos(), assignment.End()
	if typ, known := c.spellAt(target.Pos(), f.fragment()); known && c.isNil(value) {
		return newFix("Use sidecar.Detach", replace(start, end, "sidecar.Detach["+typ+"]("+arguments+")"))
	}
	if literal == nil {
		return nil
	}
	opening := replace(start, literal.Pos(), "sidecar.Attach("+arguments+", ")
	return newFix("Use sidecar.Attach", opening, insert(end, ")"))
}

// keepsBase reports whether a literal takes its base from an entity, as Bullet{Entity: b.Entity} does.
func (c *checker) keepsBase(literal *ast.CompositeLit) bool {
	for node := range ast.Preorder(literal) {
		selector, ok := node.(*ast.SelectorExpr)
		if ok && c.TypesInfo.Selections[selector] != nil && isEntity(c.typeOf(selector)) {
			return true
		}
	}
	return false
}

// mayBeAttached reports whether a value could be what Attach has returned for the entity.
func (c *checker) mayBeAttached(value ast.Expr) bool {
	if assigned := c.onlyValueOf(c.variable(value)); assigned != nil {
		value = assigned
	}
	if _, f, isField := c.selected(value); isField {
		return !f.isManaged()
	}
	switch e := ast.Unparen(value).(type) {
	case *ast.UnaryExpr:
		return false
	case *ast.CallExpr:
		return !c.isNil(value) && !c.isBuiltin(e, "new")
	}
	return !c.isNil(value)
}

// canCallSidecar reports whether an assignment can be replaced by a call, with the names that are in scope.
func (c *checker) canCallSidecar(assignment *ast.AssignStmt, target *ast.SelectorExpr, w world) bool {
	if len(assignment.Lhs) != 1 || w.root == nil || c.variable(target.X) == nil {
		return false
	}
	scope := c.Pkg.Scope().Innermost(assignment.Pos())

	_, imported := scope.LookupParent("sidecar", assignment.Pos())
	name, isPackage := imported.(*types.PkgName)
	hasPackage := isPackage && inLibrary(name.Imported())

	_, root := scope.LookupParent(w.root.Name(), assignment.Pos())
	hasWorld := root == w.root && (w.path != "" || isWorld(root.Type()))

	id, _, _ := types.LookupFieldOrMethod(c.typeOf(target.X), true, c.Pkg, "ID")
	hasID := id != nil && inLibrary(id.Pkg())

	return hasPackage && hasWorld && hasID
}
