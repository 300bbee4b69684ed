package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
)

// checkCopies finds writes that are lost because they go to a loop variable that is a copy of the entity's data. If the
// loop's body reads the copy afterwards, the write may be deliberate scratch work, and is not reported.
func (c *checker) checkCopies() {
	for at, loop := range each[*ast.RangeStmt](c.root) {
		if c.originOf(loop.X) != nil && is[*types.Slice](c.typeOf(loop.X)) {
			c.checkChunkWrites(at, loop)
		}
		query, name := c.libraryCall(loop.X)
		for i, declared := range []ast.Expr{loop.Key, loop.Value} {
			v := c.variable(declared)
			if v == nil || !contains(loop, v.Pos()) {
				continue
			}
			switch name {
			case "reflectq.Each", "reflectq.EachWith":
				c.checkTermWrites(at, query, i, v)
			case "reflectq.EachView":
				c.checkViewWrites(at, v)
			}
		}
	}
}

// writingStatements are the kinds of node for which targetsOf can return something.
var writingStatements = []ast.Node{(*ast.AssignStmt)(nil), (*ast.IncDecStmt)(nil), (*ast.ExprStmt)(nil)}

// writesIn yields each target that is written below a cursor, with its statement.
func (c *checker) writesIn(in inspector.Cursor) iter.Seq2[inspector.Cursor, ast.Expr] {
	return func(yield func(inspector.Cursor, ast.Expr) bool) {
		for statement := range in.Preorder(writingStatements...) {
			for _, target := range c.targetsOf(statement.Node()) {
				if !yield(statement, target) {
					return
				}
			}
		}
	}
}

// checkTermWrites reports lost writes to v, the loop variable for the query's i-th term.
func (c *checker) checkTermWrites(loop inspector.Cursor, query *ast.CallExpr, i int, v *types.Var) {
	if points(v.Type()) {
		return
	}
	for statement, target := range c.writesIn(loop) {
		if c.holderOf(target, nil) == v && !c.isReadAfter(loop, statement, v, nil) {
			c.reportWithFix(target.Pos(), c.starFix(loop, query, i, v),
				"%s is a copy, so this write is lost; ask for *%s", v.Name(), c.spell(v.Type()))
		}
	}
}

func (c *checker) checkChunkWrites(at inspector.Cursor, loop *ast.RangeStmt) {
	v := c.variable(loop.Value)
	if v == nil || !contains(loop, v.Pos()) {
		return
	}
	for statement, target := range c.writesIn(at) {
		if c.holderOf(target, nil) == v && !c.isReadAfter(at, statement, v, nil) {
			c.report(target.Pos(), "%s is a copy, so this write is lost; range over the indexes, and write to %s[i]",
				v.Name(), types.ExprString(loop.X))
		}
	}
}

func (c *checker) checkViewWrites(loop inspector.Cursor, view *types.Var) {
	for statement, target := range c.writesIn(loop) {
		term := c.termOf(target, view)
		if term == nil || c.holderOf(target, view) != view || c.isReadAfter(loop, statement, view, term) {
			continue
		}
		switch {
		case is[*types.Pointer](term.Type()):
			c.report(target.Pos(), "this changes only the view, and not the entity; "+
				"write through the pointer, or use sidecar.Attach or Detach")
		case !is[*types.Interface](term.Type()):
			c.report(target.Pos(), "%s.%s is a copy, so this write is lost; declare the view's field as *%s",
				view.Name(), term.Name(), c.spell(term.Type()))
		}
	}
}

// isReadAfter reports whether the variable v can be read after a statement, in the same iteration of the loop. If term
// is not nil, v is a view and only that field counts. Another write to v does not count as a read.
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
		if selector, ok := at.Parent().Node().(*ast.SelectorExpr); ok && term != nil {
			if other := c.termOf(selector, v); other != nil && other != term {
				continue
			}
		}
		canBeReadAnytime := functionOf(at) != functionOf(loop) || c.isAddressed(at)
		if canBeReadAnytime || name.Pos() >= from && !c.isInWriteTo(at, v, term) {
			return true
		}
	}
	return false
}

// isAddressed reports whether a use of a variable is inside an & or a slice expression. The variable could then be read
// later through the resulting pointer.
func (c *checker) isAddressed(name inspector.Cursor) bool {
	for outer := range name.Enclosing((*ast.UnaryExpr)(nil), (*ast.SliceExpr)(nil)) {
		if unary, ok := outer.Node().(*ast.UnaryExpr); !ok || unary.Op == token.AND {
			return true
		}
	}
	return false
}

// isInWriteTo reports whether a name is in a statement that writes only to v or, if term is not nil, only to that field
// of v.
func (c *checker) isInWriteTo(name inspector.Cursor, v, term *types.Var) bool {
	for outer := range name.Enclosing(writingStatements...) {
		targets := c.targetsOf(outer.Node())
		return targets != nil && !slices.ContainsFunc(targets, func(target ast.Expr) bool {
			return c.holderOf(target, v) != v || term != nil && c.termOf(target, v) != term
		})
	}
	return false
}

// starFix returns a fix that changes the query's i-th term from T to *T. It returns nil unless the loop's body would
// still compile, which is so if the body uses v only in selectors such as v.X.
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
