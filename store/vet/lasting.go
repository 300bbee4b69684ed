package main

import (
	"go/ast"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// heldBy is like originOf, but also finds a pointer that is inside a composite literal or is captured by a closure.
func (c *checker) heldBy(value ast.Expr) *origin {
	if o := c.originOf(value); o != nil {
		return o
	}
	switch value := ast.Unparen(value).(type) {
	case *ast.FuncLit:
		return c.capturedBy(value)
	case *ast.UnaryExpr:
		return c.heldBy(value.X)
	case *ast.KeyValueExpr:
		return c.heldBy(value.Value)
	case *ast.CompositeLit:
		for _, element := range value.Elts {
			if o := c.heldBy(element); o != nil {
				return o
			}
		}
	case *ast.Ident:
		v := c.variable(value)
		if literal, ok := c.onlyValueOf(v).(*ast.CompositeLit); ok && isLocal(v) && !c.untracked[v] {
			return c.heldBy(literal)
		}
	}
	return nil
}

func (c *checker) capturedBy(closure *ast.FuncLit) *origin {
	for node := range ast.Preorder(closure.Body) {
		name, _ := node.(*ast.Ident)
		if name == nil {
			continue
		}
		if v := c.variable(name); isLocal(v) && !contains(closure, v.Pos()) && c.originOf(name) != nil {
			return c.originOf(name)
		}
	}
	return nil
}

// staysBehind reports whether a stored pointer survives into a later frame even if the code around its assignment runs
// in every frame. That happens if the pointer is appended to a list that is never emptied, or if it is assigned only
// under a condition and nothing else resets the place.
func (c *checker) staysBehind(k keeping) bool {
	branch := conditionOf(k.at)
	if !k.appends && (k.collective || branch == nil || c.servesBranch(k, branch)) {
		return false
	}
	slot := c.slotOf(k.place)
	for other := range c.keepings(c.root) {
		if other.at == k.at || c.slotOf(other.place) != slot || other.collective || c.makesWorld(functionOf(other.at)) {
			continue
		}
		// Another statement resets the place. That does not help if the reset is conditional and the pointer is fetched
		// only when the place is nil.
		otherBranch := conditionOf(other.at)
		if k.appends || otherBranch == nil || otherBranch == branch || !c.asksForNil(k, branch) {
			return false
		}
	}
	return true
}

// conditionOf returns the innermost if statement that guards a statement, within the same function, or nil.
func conditionOf(at inspector.Cursor) *ast.IfStmt {
	for outer := range at.Enclosing((*ast.IfStmt)(nil), (*ast.FuncLit)(nil)) {
		branch, isIf := outer.Node().(*ast.IfStmt)
		if !isIf || branch.Body.Pos() < at.Node().Pos() {
			return branch
		}
	}
	return nil
}

// asksForNil reports whether the branch's condition compares the assigned place with nil, as when a pointer is fetched
// once and then cached.
func (c *checker) asksForNil(k keeping, branch *ast.IfStmt) bool {
	test, isBinary := ast.Unparen(branch.Cond).(*ast.BinaryExpr)
	return isBinary && c.isNil(test.Y) && c.slotOf(test.X) == c.slotOf(k.place)
}

// servesBranch reports whether the rest of the same branch reads the place, or calls code that could.
func (c *checker) servesBranch(k keeping, branch *ast.IfStmt) bool {
	return slices.ContainsFunc(slices.Collect(ast.Preorder(branch)), func(node ast.Node) bool {
		e, isExpression := node.(ast.Expr)
		if !isExpression || e.Pos() < k.at.Node().End() {
			return false
		}
		call, name := c.libraryCall(e)
		mayRead := call != nil && name == "" && c.canReach(call, c.rootOf(k.place))
		return mayRead || c.slotOf(e) == c.slotOf(k.place)
	})
}
