package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// A world identifies a store.World by the expression that names it: a variable, perhaps followed by fields. For
// g.level.w, root is g and path is ".level.w". The zero world means that the world is unknown.
type world struct {
	root *types.Var
	path string
}

func (w world) is(other world) bool { return w.root != nil && w == other }

// A definition is a place where a variable gets a value: an assignment, a declaration or a range loop.
type definition struct {
	at    inspector.Cursor // the statement or the declaration
	value ast.Expr         // the value assigned, or what the loop ranges over; nil if there is none
}

func (c *checker) findDefinitions() {
	add := func(at inspector.Cursor, target, value ast.Expr) {
		if v := c.variable(target); v != nil {
			c.definitions[v] = append(c.definitions[v], definition{at, value})
			c.untracked[v] = c.untracked[v] || !contains(functionOf(at).Node(), v.Pos())
		}
	}
	kinds := []ast.Node{(*ast.AssignStmt)(nil), (*ast.ValueSpec)(nil), (*ast.RangeStmt)(nil), (*ast.UnaryExpr)(nil)}
	for at := range c.root.Preorder(kinds...) {
		switch node := at.Node().(type) {
		case *ast.AssignStmt:
			for i, target := range node.Lhs {
				add(at, target, node.Rhs[min(i, len(node.Rhs)-1)])
			}
		case *ast.ValueSpec:
			for i, name := range node.Names {
				if len(node.Values) > 0 {
					add(at, name, node.Values[min(i, len(node.Values)-1)])
				}
			}
		case *ast.RangeStmt:
			add(at, node.Key, node.X)
			add(at, node.Value, node.X)
		case *ast.UnaryExpr:
			if v := c.variable(node.X); v != nil && node.Op == token.AND {
				c.untracked[v] = true
			}
		}
	}
}

// onlyValueOf returns the value of a variable that is set exactly once, and not by a loop. For any other variable it
// returns nil.
func (c *checker) onlyValueOf(v *types.Var) ast.Expr {
	if defs := c.definitions[v]; len(defs) == 1 && !isLoop(defs[0].at) {
		return defs[0].value
	}
	return nil
}

func isLocal(v *types.Var) bool { return v != nil && v.Kind() == types.LocalVar }

// worldOf returns the world that an expression is, or that a store, a pool, an index or a watcher belongs to.
func (c *checker) worldOf(e ast.Expr) world {
	switch call, name := c.libraryCall(e); name {
	case "store.Of", "reflectq.Of", "sidecar.Of", "reflectq.Watch":
		return c.worldOf(call.Args[0])
	}
	if selector, _, ok := c.selected(e); ok {
		return c.worldOfField(selector)
	}
	v := c.variable(e)
	if assigned := c.onlyValueOf(v); assigned != nil && isLocal(v) && !c.resolving[v] {
		c.resolving[v] = true
		defer delete(c.resolving, v)
		if w := c.worldOf(assigned); w.root != nil && !c.isReassigned(w) {
			return w
		}
	}
	return world{root: v}
}

func (c *checker) worldOfField(selector *ast.SelectorExpr) world {
	route := c.route(selector)
	if t := route[0].Type(); len(route) == 1 && libraryType(pointee(t)) != "" && !isWorld(t) {
		// If a struct holds a store and exactly one world, assume that the store belongs to that world.
		siblings := fieldsOf(pointee(c.typeOf(selector.X)))
		route = slices.DeleteFunc(siblings, func(f field) bool { return !isWorld(f.Type()) })
		if len(route) != 1 {
			return world{}
		}
	}
	w := c.worldOf(selector.X)
	for _, f := range route {
		w.path += "." + f.Name()
	}
	return w
}

// isReassigned reports whether the root variable of w may be assigned again, and so come to name a different world.
func (c *checker) isReassigned(w world) bool {
	switch assignments := len(c.definitions[w.root]); {
	case isGlobal(w.root):
		return false
	case isLocal(w.root):
		return assignments > 1
	default: // a parameter, which has its first value from the caller
		return assignments > 0
	}
}

func isLoop(at inspector.Cursor) bool {
	_, ok := at.Node().(*ast.RangeStmt)
	return ok
}

func isWorld(t types.Type) bool { return libraryType(pointee(t)) == "store.World" }

// worldOfCall returns the world that a call of the library works on.
func (c *checker) worldOfCall(call *ast.CallExpr) world {
	for _, argument := range call.Args {
		if isWorld(c.typeOf(argument)) {
			return c.worldOf(argument)
		}
	}
	receiver := c.receiverOf(call)
	if receiver == nil {
		return world{}
	}
	w := c.worldOf(receiver)
	for _, f := range c.route(ast.Unparen(call.Fun).(*ast.SelectorExpr)) { // a world that is embedded
		w.path += "." + f.Name()
	}
	return w
}
