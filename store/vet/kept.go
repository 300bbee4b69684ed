package main

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

const keepAnID = "%s outlives the frame, and this pointer into the world ends at the next Flush; " +
	"keep a store.Ref or a store.ID instead"

// checkKeptPointers finds pointers into a world that are stored in places that outlive the frame. Many games refill
// such a place in every frame, which is correct, so any sign of refilling suppresses the report.
func (c *checker) checkKeptPointers() {
	c.checkKeptByStatements()
	c.checkKeptByLiterals()
	c.checkKeptByGlobals()
}

func (c *checker) checkKeptByStatements() {
	for k := range c.keepings(c.root) {
		o, root := c.heldBy(k.value), c.rootOf(k.place)
		if o == nil || o.view || root == nil || !c.lasts(k.place, root) || c.isRefilled(c.slotOf(k.place)) {
			continue
		}
		if c.isFromSetUp(k.at, k.value) || !isLocal(root) && c.outlivesFrame(k) {
			c.report(k.value.Pos(), keepAnID, types.ExprString(k.place))
		}
	}
}

// outlivesFrame reports whether a stored pointer appears to survive into the next frame: nothing suggests that it is
// cleared or fetched again first.
func (c *checker) outlivesFrame(k keeping) bool {
	return c.staysBehind(k) || !c.isDropped(c.slotOf(k.place)) && !c.mayBeForThisFrame(k)
}

func (c *checker) checkKeptByLiterals() {
	for at, literal := range each[*ast.CompositeLit](c.root) {
		fields := fieldsOf(c.typeOf(literal))
		for i, value := range literal.Elts[:min(len(literal.Elts), len(fields))] {
			slot := fields[i].Var
			if pair, ok := value.(*ast.KeyValueExpr); ok {
				slot, value = c.variable(pair.Key), pair.Value
			}
			if slot == nil || c.originOf(value) == nil {
				continue
			}
			if c.isFromSetUp(at, value) && (c.isInAGame(at) || c.setsUpSystem(at)) && !c.isRefilled(slot) {
				c.report(value.Pos(), keepAnID, slot.Name())
			}
		}
	}
}

func (c *checker) checkKeptByGlobals() {
	for _, spec := range each[*ast.ValueSpec](c.root) {
		for i, value := range spec.Values {
			if v := c.variable(spec.Names[i]); isGlobal(v) && len(c.definitions[v]) == 1 && c.originOf(value) != nil {
				c.report(value.Pos(), keepAnID, v.Name())
			}
		}
	}
}

func holdsWorld(t types.Type) bool {
	return slices.ContainsFunc(fieldsOf(pointee(t)), func(f field) bool { return isWorld(f.Type()) })
}

// isInAGame reports whether a literal is, or is inside, the literal of a long-lived struct that holds a world.
func (c *checker) isInAGame(at inspector.Cursor) bool {
	for outer := range at.Enclosing((*ast.CompositeLit)(nil)) {
		if t := c.typeOf(outer.Node().(ast.Expr)); holdsWorld(t) && !c.isTransient(t) {
			return true
		}
	}
	return false
}

// lasts reports whether a place is in a package variable, in an entity, in a method's receiver, or in a struct that
// holds a world.
func (c *checker) lasts(place ast.Expr, root *types.Var) bool {
	selector, f, isField := c.selected(place)
	switch {
	case isField && f.isManaged():
		return false // which has a check of its own
	case isGlobal(root), isField && c.placeOf(selector) != nil:
		return true
	case !isField || c.isTransient(pointee(root.Type())):
		return false
	}
	return is[*types.Pointer](root.Type()) && (root.Kind() == types.RecvVar || holdsWorld(root.Type()))
}

// isFromSetUp reports whether a pointer is obtained only once, and not in every frame. That is so if it points at an
// entity that has just been spawned, or if it is obtained in code that creates a world or a system.
func (c *checker) isFromSetUp(at inspector.Cursor, value ast.Expr) bool {
	for node := range ast.Preorder(value) {
		e, _ := node.(ast.Expr)
		if _, name := c.libraryCall(e); name == "store.Spawn" || name == "store.Store.Spawn" {
			return true
		}
		v := c.variable(e)
		assigned := c.onlyValueOf(v)
		if assigned == nil || !isLocal(v) || c.resolving[v] || isWorld(v.Type()) {
			continue
		}
		c.resolving[v] = true
		spawned := c.isFromSetUp(c.root, assigned)
		delete(c.resolving, v)
		if spawned && !c.isInFrameLoop(at) {
			return true
		}
	}
	return at != c.root && (c.makesWorld(functionOf(at)) && !c.isInFrameLoop(at) || c.setsUpSystem(at))
}

// isInFrameLoop reports whether a cursor is inside a loop that may run once per frame. A loop over a query is not such
// a loop. Neither is a loop over a slice, such as a list of systems, unless it flushes.
func (c *checker) isInFrameLoop(at inspector.Cursor) bool {
	for outer := range at.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		loop, ranges := outer.Node().(*ast.RangeStmt)
		if !ranges {
			return true
		}
		_, name := c.libraryCall(loop.X)
		if name == "" && (!is[*types.Slice](c.typeOf(loop.X)) || len(c.flushesIn(loop)) > 0) {
			return true
		}
	}
	return false
}

// isRefilled reports whether the package reslices or clears a variable or a field, or assigns it a pointer in code that
// may run in every frame.
func (c *checker) isRefilled(slot *types.Var) bool {
	for _, cut := range each[*ast.SliceExpr](c.root) {
		if c.slotOf(withoutIndexes(cut.X)) == slot {
			return true
		}
	}
	for _, call := range each[*ast.CallExpr](c.root) {
		if c.isBuiltin(call, "clear") && c.slotOf(withoutIndexes(call.Args[0])) == slot {
			return true
		}
	}
	for k := range c.keepings(c.root) {
		if c.slotOf(k.place) != slot || k.collective || c.heldBy(k.value) == nil {
			continue
		}
		if !c.isFromSetUp(k.at, k.value) && c.mayBeForThisFrame(k) && !c.staysBehind(k) {
			return true
		}
	}
	return false
}

// isDropped reports whether the package resets a variable or a field to nil, a literal or the result of make. Functions
// that create a world do not count.
func (c *checker) isDropped(slot *types.Var) bool {
	for k := range c.keepings(c.root) {
		call, _ := ast.Unparen(k.value).(*ast.CallExpr)
		_, isLiteral := ast.Unparen(k.value).(*ast.CompositeLit)
		isMade := call != nil && c.isBuiltin(call, "make")
		isEmpty := c.isNil(k.value) || isLiteral || isMade
		if c.slotOf(k.place) == slot && isEmpty && !c.makesWorld(functionOf(k.at)) {
			return true
		}
	}
	return false
}

// isTransient reports whether t looks like a short-lived helper: some function declares a local t or *t only for its
// own use. Functions that set up a game do not count.
func (c *checker) isTransient(t types.Type) bool {
	for at, name := range each[*ast.Ident](c.root) {
		v, _ := c.TypesInfo.Defs[name].(*types.Var)
		if !isLocal(v) || !types.Identical(pointee(v.Type()), t) {
			continue
		}
		function := functionOf(at)
		if !c.isMainOrTest(function) && !c.returnsVariable(function, v) && !c.makesWorld(function) && !c.outlastsFlushes(at, v) {
			return true
		}
	}
	return false
}

// outlastsFlushes reports whether a local variable is used in a later loop that flushes, or has a method that flushes.
func (c *checker) outlastsFlushes(declared inspector.Cursor, v *types.Var) bool {
	for loop := range functionOf(declared).Preorder((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		if loop.Node().Pos() > v.Pos() && c.mentions(loop.Node(), v) && len(c.flushesIn(loop.Node())) > 0 {
			return true
		}
	}
	return slices.ContainsFunc(methodsOf(v.Type()), func(m *types.Func) bool { return c.ImportObjectFact(m, new(flushes)) })
}

// isMainOrTest reports whether a function is main, or is declared in a test file.
func (c *checker) isMainOrTest(function inspector.Cursor) bool {
	declaration, named := function.Node().(*ast.FuncDecl)
	if !named {
		return false
	}
	return declaration.Name.Name == "main" || strings.HasSuffix(c.Fset.Position(declaration.Pos()).Filename, "_test.go")
}

// returnsVariable reports whether a function returns v, or its address.
func (c *checker) returnsVariable(function inspector.Cursor, v *types.Var) bool {
	for _, statement := range each[*ast.ReturnStmt](function) {
		for _, result := range statement.Results {
			if address, ok := result.(*ast.UnaryExpr); ok {
				result = address.X
			}
			if c.variable(result) == v {
				return true
			}
		}
	}
	return false
}

func (c *checker) makesWorld(function inspector.Cursor) bool {
	for _, call := range each[*ast.CallExpr](function) {
		if _, name := c.libraryCall(call); name == "store.NewWorld" {
			return true
		}
	}
	return false
}

// isUsedAfter reports whether, after an assignment and before its next flush, the function reads the assigned place or
// calls code outside the library that could read it.
func (c *checker) isUsedAfter(k keeping, root *types.Var) bool {
	for at := range functionOf(k.at).Preorder((*ast.CallExpr)(nil), (*ast.SelectorExpr)(nil), (*ast.Ident)(nil)) {
		e := at.Node().(ast.Expr)
		if e.Pos() < k.at.Node().End() {
			continue
		}
		call, name := c.libraryCall(e)
		switch {
		case name != "" && c.flushOf(call) != nil:
			return false
		case c.slotOf(e) == c.slotOf(k.place):
			return true
		case call != nil && name == "" && c.callsFunction(call) && c.canReach(call, root):
			return true
		}
	}
	return false
}

// callsFunction is false for a conversion, and for the call of a builtin.
func (c *checker) callsFunction(call *ast.CallExpr) bool {
	called := c.TypesInfo.Types[call.Fun]
	return !called.IsType() && !called.IsBuiltin()
}

// canReach reports whether the code that a call runs could read a variable.
func (c *checker) canReach(call *ast.CallExpr, v *types.Var) bool {
	return isGlobal(v) || c.mentions(call, v)
}
