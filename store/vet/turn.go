package main

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// checkTurns finds what a loop only lends for one turn, and that is kept for longer.
func (c *checker) checkTurns() {
	for at, call := range each[*ast.CallExpr](c.root) {
		if f := typeutil.StaticCallee(c.TypesInfo, call); f != nil && (f.FullName() == "slices.Collect" || f.FullName() == "slices.AppendSeq") {
			query, name := c.libraryCall(call.Args[len(call.Args)-1])
			if name == "reflectq.Watcher.Changes" && c.followsOldAfter(at) {
				c.report(call.Pos(), "each Old is good for its turn only; range over the changes, and keep copies")
			} else if name == "reflectq.EachView" {
				if _, arguments, _ := c.typeArguments(query); is[*types.Pointer](arguments[0]) {
					c.report(call.Pos(), "this collects one view, which is filled again on every turn; drop the * from EachView's type")
				}
			}
		}
	}
	for at, loop := range each[*ast.RangeStmt](c.root) {
		_, query := c.libraryCall(loop.X)
		v := c.variable(loop.Key)
		var advice func(e ast.Expr, place *types.Var) string
		switch {
		case v == nil || len(c.definitions[v]) != 1:
			continue
		case query == "reflectq.EachView" && is[*types.Pointer](v.Type()):
			advice = func(e ast.Expr, _ *types.Var) string {
				if c.variable(e) != v {
					return ""
				}
				return "is one view that is filled again on every turn; keep *" + v.Name() + ", or drop the * from EachView's type"
			}
		case query == "reflectq.Watcher.Changes":
			advice = func(e ast.Expr, place *types.Var) string {
				if selector, f, ok := c.selected(e); ok && c.variable(selector.X) == v && f.Name() == "Old" {
					return "is good for this turn only; keep a copy of *" + v.Name() + ".Old"
				}
				if c.variable(e) == v && place != nil && c.followsOldAfter(at) {
					return "has an Old that is good for this turn only; keep a copy of *" + v.Name() + ".Old"
				}
				return ""
			}
		default:
			continue
		}
		for k := range c.keepings(at) {
			if said := advice(k.value, c.rootOf(k.place)); said != "" && c.outlastsTurn(k, at) {
				c.report(k.value.Pos(), "%s %s", types.ExprString(k.value), said)
			}
		}
		for inner, statement := range each[*ast.ReturnStmt](at) {
			for _, result := range statement.Results {
				if said := advice(result, nil); said != "" && functionOf(inner) == functionOf(at) {
					c.report(result.Pos(), "%s %s", types.ExprString(result), said)
				}
			}
		}
	}
}

// outlastsTurn reports whether a place is outside the loop, and is there for more than the rest of the turn.
func (c *checker) outlastsTurn(k keeping, loop inspector.Cursor) bool {
	root := c.rootOf(k.place)
	switch {
	case root == nil || contains(loop.Node(), root.Pos()):
		return false
	case k.collective:
		for _, cut := range each[*ast.SliceExpr](loop) { // as in append(scratch[:0], v)
			if c.slotOf(cut.X) == c.slotOf(k.place) {
				return false
			}
		}
		return true
	case c.variable(k.place) == nil || !isLocal(root):
		return !c.isUsedAfter(k, root)
	}
	for at, name := range each[*ast.Ident](functionOf(loop)) {
		_, isAssigned := at.Parent().Node().(*ast.AssignStmt)
		_, isCompared := at.Parent().Node().(*ast.BinaryExpr)
		if c.TypesInfo.Uses[name] == root && !isAssigned && !isCompared && name.Pos() > loop.Node().Pos() &&
			(name.Pos() < k.at.Node().Pos() || name.Pos() > loop.Node().End()) {
			return true
		}
	}
	return false
}

// followsOldAfter reports whether the function looks behind the Old of some change, after a loop.
func (c *checker) followsOldAfter(loop inspector.Cursor) bool {
	for at, selector := range each[*ast.SelectorExpr](functionOf(loop)) {
		_, isCompared := at.Parent().Node().(*ast.BinaryExpr)
		if selector.Pos() > loop.Node().End() && selector.Sel.Name == "Old" && !isCompared &&
			libraryType(c.typeOf(selector.X)) == "reflectq.Change" && c.loopOf(c.variable(selector.X)) == "" {
			return true
		}
	}
	return false
}
