package main

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// checkTurns finds values that are valid for only one turn (iteration) of a loop, but are kept for longer. Those are
// the Old of a watcher's change, and a view that EachView yields by pointer.
func (c *checker) checkTurns() {
	for at, call := range each[*ast.CallExpr](c.root) {
		f := typeutil.StaticCallee(c.TypesInfo, call)
		if f != nil && (f.FullName() == "slices.Collect" || f.FullName() == "slices.AppendSeq") {
			c.checkCollected(at, call)
		}
	}
	for at, loop := range each[*ast.RangeStmt](c.root) {
		if advice := c.adviceFor(at, loop); advice != nil {
			c.checkKeptPastTurn(at, advice)
		}
	}
}

func (c *checker) checkCollected(at inspector.Cursor, call *ast.CallExpr) {
	switch query, name := c.libraryCall(call.Args[len(call.Args)-1]); name {
	case "reflectq.Watcher.Changes":
		if c.followsOldAfter(at) {
			c.report(call.Pos(), "each Old is good for its turn only; range over the changes, and keep copies")
		}
	case "reflectq.EachView":
		if _, arguments, _ := c.typeArguments(query); is[*types.Pointer](arguments[0]) {
			c.report(call.Pos(), "this collects one view, which is filled again on every turn; "+
				"drop the * from EachView's type")
		}
	}
}

// An adviser says what is wrong with keeping a value past its iteration, or returns "" if nothing is. place is the
// variable that the value is stored in, or nil if the value is returned.
type adviser func(value ast.Expr, place *types.Var) string

// adviceFor returns the adviser for a loop, or nil if the loop yields nothing that is valid for only one iteration.
func (c *checker) adviceFor(at inspector.Cursor, loop *ast.RangeStmt) adviser {
	_, query := c.libraryCall(loop.X)
	v := c.variable(loop.Key)
	switch {
	case v == nil || len(c.definitions[v]) != 1:
		return nil
	case query == "reflectq.EachView" && is[*types.Pointer](v.Type()):
		return func(e ast.Expr, _ *types.Var) string {
			if c.variable(e) != v {
				return ""
			}
			return "is one view that is filled again on every turn; " +
				"keep *" + v.Name() + ", or drop the * from EachView's type"
		}
	case query == "reflectq.Watcher.Changes":
		return func(e ast.Expr, place *types.Var) string {
			if selector, f, ok := c.selected(e); ok && c.variable(selector.X) == v && f.Name() == "Old" {
				return "is good for this turn only; keep a copy of *" + v.Name() + ".Old"
			}
			if c.variable(e) == v && place != nil && c.followsOldAfter(at) {
				return "has an Old that is good for this turn only; keep a copy of *" + v.Name() + ".Old"
			}
			return ""
		}
	}
	return nil
}

func (c *checker) checkKeptPastTurn(loop inspector.Cursor, advice adviser) {
	for k := range c.keepings(loop) {
		if said := advice(k.value, c.rootOf(k.place)); said != "" && c.outlastsTurn(k, loop) {
			c.report(k.value.Pos(), "%s %s", types.ExprString(k.value), said)
		}
	}
	for at, statement := range each[*ast.ReturnStmt](loop) {
		for _, result := range statement.Results {
			if said := advice(result, nil); said != "" && functionOf(at) == functionOf(loop) {
				c.report(result.Pos(), "%s %s", types.ExprString(result), said)
			}
		}
	}
}

// outlastsTurn reports whether a value is stored in a place that is declared outside the loop, and appears to be kept
// there beyond the current iteration.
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

// followsOldAfter reports whether, after a loop, the function uses the Old of some change other than in a comparison.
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
