package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

var (
	lookups = []string{
		"store.Get", "store.Ref.Get", "store.Store.Get", "store.Store.First", "store.Store.Random", "store.World.Lookup",
		"reflectq.Get", "reflectq.Index.Get", "reflectq.As",
		"sidecar.Attach", "sidecar.Pool.Attach", "sidecar.Pool.Get",
	}
	queries = []string{
		"store.EachEntity", "store.Store.All", "store.Store.Chunks", "store.World.All", "store.World.Children",
		"sidecar.Pool.All", "sidecar.Pool.Chunks",
		"reflectq.Each", "reflectq.EachWith", "reflectq.EachView", "reflectq.EachChunk", "reflectq.Watcher.Changes",
	}
)

// An origin says that a value points into a world, and into which world.
type origin struct {
	world
	view bool // the value is (or points at) a view, a chunk or a change, whose fields point into the world
}

// originOf returns the origin of an expression that is known to point into a world, and nil for any other expression.
func (c *checker) originOf(e ast.Expr) *origin {
	if call, name := c.libraryCall(e); slices.Contains(lookups, name) {
		return &origin{world: c.worldOfCall(call)}
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.CallExpr:
		return c.originOfResult(e)
	case *ast.TypeAssertExpr:
		return c.originOf(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return c.placeOf(e.X)
		}
	case *ast.SelectorExpr:
		return c.originOfField(e)
	case *ast.Ident:
		return c.originOfVariable(c.variable(e))
	}
	return nil
}

// originOfResult is originOf for the call of a function outside the library.
func (c *checker) originOfResult(call *ast.CallExpr) *origin {
	var fact gets
	switch f := typeutil.StaticCallee(c.TypesInfo, call); {
	case f == nil:
		return nil
	case f.FullName() == "math/rand/v2.New": // the generator keeps the pointer to its source
		return c.originOf(call.Args[0])
	case c.ImportObjectFact(f.Origin(), &fact):
		return &origin{world: c.worldAt(call, f, fact.Source)}
	}
	return nil
}

// originOfField is originOf for a column or a sidecar of an entity, and for a term of a view.
func (c *checker) originOfField(selector *ast.SelectorExpr) *origin {
	_, f, ok := c.selected(selector)
	if !ok {
		return nil
	}
	if f.isManaged() {
		return c.placeOf(selector)
	}
	outer := c.originOf(selector.X)
	if outer != nil && outer.view && len(c.route(selector)) == 1 && c.isTermPointer(selector.X, f) {
		return &origin{world: outer.world}
	}
	return nil
}

// isTermPointer reports whether a field of a view, a chunk or a change points into the world.
func (c *checker) isTermPointer(view ast.Expr, f field) bool {
	if libraryType(c.typeOf(view)) == "reflectq.Change" {
		return f.Name() == "New"
	}
	if is[*types.Slice](f.Type()) {
		return c.loopOf(c.variable(view)) == "reflectq.EachChunk"
	}
	return points(f.Type())
}

// loopOf returns the name of the query whose loop sets a variable, or "".
func (c *checker) loopOf(v *types.Var) string {
	if defs := c.definitions[v]; len(defs) == 1 && isLoop(defs[0].at) {
		_, name := c.libraryCall(defs[0].value)
		return name
	}
	return ""
}

// originOfVariable is originOf for a variable. The variable must be local, and every value assigned to it must be nil
// or have the same origin.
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
	if isTypeParameter(v.Type()) {
		return nil
	}
	if !isLoop(def.at) {
		if points(v.Type()) || is[*types.Slice](v.Type()) {
			return c.originOf(def.value)
		}
		return nil
	}
	switch call, name := c.libraryCall(def.value); {
	case name == "reflectq.EachView", name == "reflectq.EachChunk", name == "reflectq.Watcher.Changes":
		return &origin{c.worldOfCall(call), true}
	case slices.Contains(queries, name) && points(v.Type()), name == "store.Store.Chunks", name == "sidecar.Pool.Chunks":
		return &origin{world: c.worldOfCall(call)}
	}
	return nil
}

// placeOf returns the origin of an expression that is known to denote memory inside a world, such as p.Health for an
// entity pointer p. It returns nil for any other expression. Compare originOf, which is for pointers to such memory.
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
		leavesWorld := func(f field) bool { return is[*types.Pointer](f.Type()) && !f.isManaged() }
		if slices.ContainsFunc(route[:len(route)-1], leavesWorld) {
			return nil
		}
	}
	if o == nil || o.view {
		return nil
	}
	return o
}
