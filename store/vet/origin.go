package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// A world is the expression that names one: a variable, and perhaps fields, as in g.level.w. The zero world is one that
// cannot be told.
type world struct {
	root *types.Var
	path string
}

func (w world) is(other world) bool { return w.root != nil && w == other }

// A definition gives a variable a value, or has a loop do so.
type definition struct {
	at    inspector.Cursor // an assignment, a declaration or a loop
	value ast.Expr         // or what the loop goes over; nil if there is none
}

func (c *checker) findDefinitions() {
	add := func(at inspector.Cursor, target, value ast.Expr) {
		if v := c.variable(target); v != nil {
			c.definitions[v] = append(c.definitions[v], definition{at, value})
			c.untracked[v] = c.untracked[v] || !contains(functionOf(at).Node(), v.Pos())
		}
	}
	for at := range c.root.Preorder((*ast.AssignStmt)(nil), (*ast.ValueSpec)(nil), (*ast.RangeStmt)(nil), (*ast.UnaryExpr)(nil)) {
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

func isLocal(v *types.Var) bool { return v != nil && v.Kind() == types.LocalVar }

// worldOf returns the world that an expression is, or that a store, a pool, an index or a watcher belongs to.
func (c *checker) worldOf(e ast.Expr) world {
	switch call, name := c.libraryCall(e); name {
	case "store.Of", "reflectq.Of", "sidecar.Of", "reflectq.Watch":
		return c.worldOf(call.Args[0])
	}
	if selector, _, ok := c.selected(e); ok {
		w := c.worldOf(selector.X)
		route := c.route(selector)
		if last := route[len(route)-1]; libraryType(pointee(last.Type())) != "" && !isWorld(last.Type()) && len(route) == 1 {
			// A store that a struct keeps beside its one world belongs to that.
			if route = slices.DeleteFunc(fieldsOf(pointee(c.typeOf(selector.X))), func(f field) bool { return !isWorld(f.Type()) }); len(route) != 1 {
				return world{}
			}
		}
		for _, f := range route {
			w.path += "." + f.Name()
		}
		return w
	}
	v := c.variable(e)
	if defs := c.definitions[v]; len(defs) == 1 && isLocal(v) && !c.resolving[v] && !isLoop(defs[0].at) {
		c.resolving[v] = true
		defer delete(c.resolving, v)
		if w := c.worldOf(defs[0].value); w.root != nil && !c.isReassigned(w) {
			return w
		}
	}
	return world{root: v}
}

// isReassigned reports whether a name for a world may come to stand for another.
func (c *checker) isReassigned(w world) bool {
	return len(c.definitions[w.root]) > 1 && !isGlobal(w.root) || len(c.definitions[w.root]) == 1 && !isLocal(w.root) && !isGlobal(w.root)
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

var (
	lookups = []string{
		"store.Get", "store.Ref.Get", "store.Store.Get", "store.Store.First", "store.World.Lookup",
		"reflectq.Get", "reflectq.Index.Get", "reflectq.As", "sidecar.Attach", "sidecar.Pool.Attach", "sidecar.Pool.Get",
	}
	queries = []string{
		"store.EachEntity", "store.Store.All", "store.Store.Chunks", "store.World.All", "store.World.Children", "sidecar.Pool.All", "sidecar.Pool.Chunks",
		"reflectq.Each", "reflectq.EachWith", "reflectq.EachView", "reflectq.EachChunk", "reflectq.Watcher.Changes",
	}
)

// An origin says that a value points into a world.
type origin struct {
	world
	view bool // it is a view, a chunk or a change, or points at one: its fields point into the world
}

// originOf returns nil unless an expression is known to point into a world.
func (c *checker) originOf(e ast.Expr) *origin {
	if call, name := c.libraryCall(e); slices.Contains(lookups, name) {
		return &origin{world: c.worldOfCall(call)}
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.CallExpr:
		if f := typeutil.StaticCallee(c.TypesInfo, e); f != nil && f.FullName() == "math/rand/v2.New" { // which keeps its argument
			return c.originOf(e.Args[0])
		}
		var fact gets
		if f := typeutil.StaticCallee(c.TypesInfo, e); f != nil && c.ImportObjectFact(f.Origin(), &fact) {
			return &origin{world: c.worldAt(e, f, fact.Source)}
		}
	case *ast.TypeAssertExpr:
		return c.originOf(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return c.placeOf(e.X)
		}
	case *ast.SelectorExpr:
		if _, f, ok := c.selected(e); ok && f.isManaged() {
			return c.placeOf(e)
		} else if outer := c.originOf(e.X); ok && outer != nil && outer.view && len(c.route(e)) == 1 && c.isTermPointer(e.X, f) {
			return &origin{world: outer.world}
		}
	case *ast.Ident:
		return c.originOfVariable(c.variable(e))
	}
	return nil
}

// isTermPointer reports whether a field of a view, a chunk or a change points into the world.
func (c *checker) isTermPointer(view ast.Expr, f field) bool {
	if libraryType(c.typeOf(view)) == "reflectq.Change" {
		return f.Name() == "New"
	}
	return is[*types.Pointer](f.Type()) || is[*types.Interface](f.Type()) || is[*types.Slice](f.Type()) && c.loopOf(c.variable(view)) == "reflectq.EachChunk"
}

// loopOf returns the name of the query whose loop sets a variable, or "".
func (c *checker) loopOf(v *types.Var) string {
	if defs := c.definitions[v]; len(defs) == 1 && isLoop(defs[0].at) {
		_, name := c.libraryCall(defs[0].value)
		return name
	}
	return ""
}

// originOfVariable is for a local one that holds nothing else, or nil.
func (c *checker) originOfVariable(v *types.Var) (found *origin) {
	if v == nil || !isLocal(v) || c.untracked[v] || c.resolving[v] {
		return nil
	}
	c.resolving[v] = true
	defer delete(c.resolving, v)
	for _, def := range c.definitions[v] {
		switch o := c.originOfDefinition(v, def); {
		case c.isNil(def.value):
		case o == nil || found != nil && *found != *o:
			return nil
		default:
			found = o
		}
	}
	return found
}

func (c *checker) originOfDefinition(v *types.Var, def definition) *origin {
	points := is[*types.Pointer](v.Type()) || is[*types.Interface](v.Type())
	if _, generic := types.Unalias(v.Type()).(*types.TypeParam); generic {
		return nil
	}
	if !isLoop(def.at) {
		if points || is[*types.Slice](v.Type()) {
			return c.originOf(def.value)
		}
		return nil
	}
	switch call, name := c.libraryCall(def.value); {
	case name == "reflectq.EachView", name == "reflectq.EachChunk", name == "reflectq.Watcher.Changes":
		return &origin{c.worldOfCall(call), true}
	case slices.Contains(queries, name) && points, name == "store.Store.Chunks", name == "sidecar.Pool.Chunks":
		return &origin{world: c.worldOfCall(call)}
	}
	return nil
}

// placeOf returns nil unless an expression is known to be memory of a world.
func (c *checker) placeOf(e ast.Expr) *origin {
	within := func(outer ast.Expr) *origin {
		if t := c.typeOf(outer); is[*types.Pointer](t) || is[*types.Slice](t) {
			return c.originOf(outer)
		}
		if o := c.originOf(outer); o != nil {
			return o
		}
		return c.placeOf(outer)
	}
	var o *origin
	switch e := ast.Unparen(e).(type) {
	case *ast.StarExpr:
		o = within(e.X)
	case *ast.IndexExpr:
		if !is[*types.Map](c.typeOf(e.X)) {
			o = within(e.X)
		}
	case *ast.SelectorExpr:
		route := c.route(e)
		if o = within(e.X); o == nil || len(route) == 0 {
			return nil
		}
		if o.view && len(route) > 1 && is[*types.Pointer](route[0].Type()) {
			o, route = &origin{world: o.world}, route[1:]
		}
		if slices.ContainsFunc(route[:len(route)-1], func(f field) bool { return is[*types.Pointer](f.Type()) && !f.isManaged() }) {
			return nil
		}
	}
	if o == nil || o.view {
		return nil
	}
	return o
}
