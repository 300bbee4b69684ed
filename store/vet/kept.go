package main

import (
	"go/ast"
	"go/types"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// A keeping is an assignment that puts a value somewhere.
type keeping struct {
	at         inspector.Cursor
	place      ast.Expr // without any index
	value      ast.Expr
	collective bool // the place is a slice, an array or a map, which has one for each time
}

// keepings yields each value that is assigned or appended below a cursor.
func (c *checker) keepings(in inspector.Cursor) iter.Seq[keeping] {
	return func(yield func(keeping) bool) {
		for at, assignment := range each[*ast.AssignStmt](in) {
			for i, target := range assignment.Lhs[:min(len(assignment.Lhs), len(assignment.Rhs))] {
				k, values := keeping{at: at, place: ast.Unparen(target)}, assignment.Rhs[i:i+1]
				for index, ok := k.place.(*ast.IndexExpr); ok; index, ok = k.place.(*ast.IndexExpr) {
					k.place, k.collective = ast.Unparen(index.X), true
				}
				if call, ok := ast.Unparen(values[0]).(*ast.CallExpr); ok && c.isBuiltin(call, "append") {
					if values, k.collective = call.Args[1:], true; call.Ellipsis.IsValid() { // which copies the elements
						continue
					}
				}
				for _, k.value = range values {
					if !yield(k) {
						return
					}
				}
			}
		}
	}
}

// slotOf returns the variable or the field that an expression is, or nil.
func (c *checker) slotOf(e ast.Expr) *types.Var {
	if _, f, ok := c.selected(e); ok {
		return f.Origin()
	}
	return c.variable(e)
}

// rootOf returns the variable that a chain of fields and indexes begins with, or nil.
func (c *checker) rootOf(e ast.Expr) *types.Var {
	switch outer := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		if c.TypesInfo.Selections[outer] != nil {
			return c.rootOf(outer.X)
		}
	case *ast.IndexExpr:
		return c.rootOf(outer.X)
	}
	return c.variable(e)
}

const keepAnID = "%s outlives the frame, and this pointer into the world ends at the next Flush; keep a store.Ref or a store.ID instead"

// checkKeptPointers finds pointers in places that last. Many games fill such a place anew in every frame, so any sign of that withholds the report.
func (c *checker) checkKeptPointers() {
	for k := range c.keepings(c.root) {
		o, root := c.originOf(k.value), c.rootOf(k.place)
		if o == nil || o.view || root == nil || !c.lasts(k.place, root) || c.isEmptied(c.slotOf(k.place)) {
			continue
		}
		function := functionOf(k.at)
		if c.isSetUp(function, k.value) && !c.isSetAgain(k) || !c.followsFlush(k) && !c.isUsedAfter(k, root) && !c.isSetAgain(k) {
			c.report(k.value.Pos(), keepAnID, types.ExprString(k.place))
		}
	}
	for at, literal := range each[*ast.CompositeLit](c.root) {
		if !c.makesWorld(functionOf(at)) || !slices.ContainsFunc(fieldsOf(c.typeOf(literal)), func(f field) bool { return isWorld(f.Type()) }) {
			continue
		}
		for _, element := range literal.Elts {
			pair, ok := element.(*ast.KeyValueExpr)
			if ok && c.originOf(pair.Value) != nil && !c.isEmptied(c.variable(pair.Key)) && !c.isSetAgain(keeping{at: at, place: pair.Key}) && !c.isTransient(c.typeOf(literal)) {
				c.report(pair.Value.Pos(), keepAnID, types.ExprString(pair.Key))
			}
		}
	}
	for _, spec := range each[*ast.ValueSpec](c.root) {
		for i, value := range spec.Values {
			if v := c.variable(spec.Names[i]); isGlobal(v) && len(c.definitions[v]) == 1 && c.originOf(value) != nil {
				c.report(value.Pos(), keepAnID, v.Name())
			}
		}
	}
}

// lasts reports whether a place is in a package variable, in an entity, or in a struct that the function was handed or that holds a world.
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
	holdsWorld := slices.ContainsFunc(fieldsOf(pointee(root.Type())), func(f field) bool { return isWorld(f.Type()) })
	return is[*types.Pointer](root.Type()) && (root.Kind() == types.RecvVar || holdsWorld)
}

// isTransient reports whether some function, other than one that sets up a game, makes a struct of a type only for its own use.
func (c *checker) isTransient(t types.Type) bool {
	for at, name := range each[*ast.Ident](c.root) {
		v, _ := c.TypesInfo.Defs[name].(*types.Var)
		if v == nil || !isLocal(v) || !types.Identical(pointee(v.Type()), t) {
			continue
		}
		function := functionOf(at)
		declaration, _ := function.Node().(*ast.FuncDecl)
		if declaration != nil && (declaration.Name.Name == "main" || strings.HasSuffix(c.Fset.Position(v.Pos()).Filename, "_test.go")) {
			continue
		}
		handedOn := false
		for _, statement := range each[*ast.ReturnStmt](function) {
			handedOn = handedOn || slices.ContainsFunc(statement.Results, func(result ast.Expr) bool {
				if address, ok := result.(*ast.UnaryExpr); ok {
					result = address.X
				}
				return c.variable(result) == v
			})
		}
		if !handedOn && !c.makesWorld(function) {
			return true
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

// isEmptied reports whether any code of the package sets a variable or a field to nothing.
func (c *checker) isEmptied(slot *types.Var) bool {
	for node := range c.root.Preorder((*ast.AssignStmt)(nil), (*ast.SliceExpr)(nil), (*ast.CallExpr)(nil)) {
		switch node := node.Node().(type) {
		case *ast.SliceExpr:
			if c.slotOf(node.X) == slot {
				return true
			}
		case *ast.CallExpr:
			if c.isBuiltin(node, "clear") && c.slotOf(node.Args[0]) == slot {
				return true
			}
		case *ast.AssignStmt:
			for i, value := range node.Rhs {
				call, _ := ast.Unparen(value).(*ast.CallExpr)
				_, isLiteral := ast.Unparen(value).(*ast.CompositeLit)
				if c.slotOf(node.Lhs[i]) == slot && (c.isNil(value) || isLiteral || call != nil && c.isBuiltin(call, "make")) {
					return true
				}
			}
		}
	}
	return false
}

// isSetUp reports whether a pointer comes from where a game begins, and so is not fetched in every frame.
func (c *checker) isSetUp(function inspector.Cursor, value ast.Expr) bool {
	if call, name := c.libraryCall(value); name == "store.Ref.Get" {
		if _, name = c.libraryCall(c.receiverOf(call)); name == "store.Spawn" || name == "store.Store.Spawn" {
			return true
		}
	}
	return c.makesWorld(function)
}

// isSetAgain reports whether the place also gets a pointer in a function that flushes, or that goes on to use it.
func (c *checker) isSetAgain(k keeping) bool {
	for other := range c.keepings(c.root) {
		if other.at != k.at && !other.collective && c.slotOf(other.place) == c.slotOf(k.place) && !c.isSetUp(functionOf(other.at), other.value) &&
			(c.followsFlush(other) || c.isUsedAfter(other, c.rootOf(other.place))) {
			return true
		}
	}
	return false
}

// followsFlush reports whether the function flushes before the assignment, or is one that is called after each flush.
func (c *checker) followsFlush(k keeping) bool {
	flushesBefore := func(at inspector.Cursor) bool {
		for _, call := range each[*ast.CallExpr](functionOf(at)) {
			if call.Pos() < at.Node().Pos() && c.flushOf(call) != nil {
				return true
			}
		}
		return false
	}
	if declaration, ok := functionOf(k.at).Node().(*ast.FuncDecl); ok {
		for at, name := range each[*ast.Ident](c.root) {
			if c.TypesInfo.Uses[name] == c.TypesInfo.Defs[declaration.Name] && (flushesBefore(at) || c.isPartOfFrame(at)) {
				return true
			}
		}
	}
	return flushesBefore(k.at)
}

// isPartOfFrame reports whether a flush follows a cursor in the same block, in a function that sets up no game. Then the two take turns.
func (c *checker) isPartOfFrame(at inspector.Cursor) bool {
	for block := range at.Enclosing((*ast.BlockStmt)(nil)) {
		_, inLoop := block.Parent().Node().(*ast.ForStmt)
		return (inLoop || isLoop(block.Parent()) || !c.makesWorld(functionOf(at))) &&
			slices.ContainsFunc(block.Node().(*ast.BlockStmt).List, func(s ast.Stmt) bool { return s.Pos() > at.Node().Pos() && c.flushIn(s) != nil })
	}
	return false
}

// isUsedAfter reports whether the function goes on to read the place, or to call code of this package that could, before it flushes.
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
		case call != nil && name == "" && !c.TypesInfo.Types[call.Fun].IsType() && !c.TypesInfo.Types[call.Fun].IsBuiltin() && (isGlobal(root) || c.mentions(call, root)):
			return true
		}
	}
	return false
}
