package main

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
)

// checkCopies finds writes to a term that is a copy. One that the loop's body goes on to read may be scratch work, and
// is let be.
func (c *checker) checkCopies() {
	for at, loop := range each[*ast.RangeStmt](c.root) {
		query, name := c.libraryCall(loop.X)
		if o := c.originOf(loop.X); o != nil && is[*types.Slice](c.typeOf(loop.X)) {
			c.checkChunkWrites(at, c.variable(loop.Value))
		}
		if name != "reflectq.Each" && name != "reflectq.EachWith" && name != "reflectq.EachView" {
			continue
		}
		for i, declared := range []ast.Expr{loop.Key, loop.Value} {
			v := c.variable(declared)
			if v == nil || !contains(loop, v.Pos()) {
				continue
			}
			for statement := range at.Preorder((*ast.AssignStmt)(nil), (*ast.IncDecStmt)(nil), (*ast.ExprStmt)(nil)) {
				for _, target := range c.targetsOf(statement.Node()) {
					if name == "reflectq.EachView" {
						c.checkViewWrite(at, statement, target, v)
					} else if !is[*types.Pointer](v.Type()) && !is[*types.Interface](v.Type()) && c.holderOf(target, nil) == v && !c.isReadAfter(at, statement, v, nil) {
						c.reportWithFix(target.Pos(), c.starFix(at, query, i, v), "%s is a copy, so this write is lost; ask for *%s", v.Name(), c.spell(v.Type()))
					}
				}
			}
		}
	}
}

func (c *checker) checkChunkWrites(loop inspector.Cursor, v *types.Var) {
	for statement := range loop.Preorder((*ast.AssignStmt)(nil), (*ast.IncDecStmt)(nil), (*ast.ExprStmt)(nil)) {
		for _, target := range c.targetsOf(statement.Node()) {
			if v != nil && contains(loop.Node(), v.Pos()) && c.holderOf(target, nil) == v && !c.isReadAfter(loop, statement, v, nil) {
				c.report(target.Pos(), "%s is a copy, so this write is lost; range over the indexes, and write to %s[i]", v.Name(), types.ExprString(loop.Node().(*ast.RangeStmt).X))
			}
		}
	}
}

func (c *checker) checkViewWrite(loop, statement inspector.Cursor, target ast.Expr, v *types.Var) {
	switch term := c.termOf(target, v); {
	case term == nil, c.holderOf(target, v) != v, c.isReadAfter(loop, statement, v, term), is[*types.Interface](term.Type()):
	case is[*types.Pointer](term.Type()):
		c.report(target.Pos(), "this changes only the view, and not the entity; write through the pointer, or use sidecar.Attach or Detach")
	default:
		c.report(target.Pos(), "%s.%s is a copy, so this write is lost; declare the view's field as *%s", v.Name(), term.Name(), c.spell(term.Type()))
	}
}

// isReadAfter reports whether a variable, or one term of a view, can be read after a statement in the same turn. Being
// written again does not count.
func (c *checker) isReadAfter(loop, statement inspector.Cursor, v, term *types.Var) bool {
	from := statement.Node().Pos()
	for outer := range statement.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil), (*ast.FuncLit)(nil)) {
		if outer == loop {
			break
		}
		if _, isClosure := outer.Node().(*ast.FuncLit); isClosure {
			return true
		}
		from = outer.Node().Pos()
	}
	for at, name := range each[*ast.Ident](loop) {
		if c.TypesInfo.Uses[name] != v {
			continue
		}
		if selector, ok := at.Parent().Node().(*ast.SelectorExpr); ok && term != nil && cmp.Or(c.termOf(selector, v), term) != term {
			continue
		}
		if functionOf(at) != functionOf(loop) || c.isAddressed(at) || name.Pos() >= from && !c.isInWriteTo(at, v, term) {
			return true
		}
	}
	return false
}

// isAddressed reports whether a pointer to a variable or a part of it is taken, through which it could be read later.
func (c *checker) isAddressed(name inspector.Cursor) bool {
	for outer := range name.Enclosing((*ast.UnaryExpr)(nil), (*ast.SliceExpr)(nil)) {
		if unary, ok := outer.Node().(*ast.UnaryExpr); !ok || unary.Op == token.AND {
			return true
		}
	}
	return false
}

// isInWriteTo reports whether a name is in a statement that writes to nothing but v, or that term of it.
func (c *checker) isInWriteTo(name inspector.Cursor, v, term *types.Var) bool {
	for outer := range name.Enclosing((*ast.AssignStmt)(nil), (*ast.IncDecStmt)(nil), (*ast.ExprStmt)(nil)) {
		targets := c.targetsOf(outer.Node())
		return targets != nil && !slices.ContainsFunc(targets, func(target ast.Expr) bool {
			return c.holderOf(target, v) != v || term != nil && c.termOf(target, v) != term
		})
	}
	return false
}

// starFix asks for a pointer, if the body would still compile: if it only selects from the variable.
func (c *checker) starFix(loop inspector.Cursor, query *ast.CallExpr, i int, v *types.Var) *analysis.SuggestedFix {
	_, _, written := c.typeArguments(query)
	for at, name := range each[*ast.Ident](loop) {
		if _, selects := at.Parent().Node().(*ast.SelectorExpr); c.TypesInfo.Uses[name] == v && !selects {
			return nil
		}
	}
	if i >= len(written) {
		return nil
	}
	return newFix("Ask for a pointer", insert(written[i].Pos(), "*"))
}

// termOf returns the field of a view that an expression begins with, or nil.
func (c *checker) termOf(e ast.Expr, view *types.Var) *types.Var {
	for node := range ast.Preorder(e) {
		if selector, ok := node.(*ast.SelectorExpr); ok && c.variable(selector.X) == view && len(c.route(selector)) > 0 {
			return c.route(selector)[0].Var
		}
	}
	return nil
}
