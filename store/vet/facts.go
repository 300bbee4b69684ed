package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// A source says which world a function works on, in terms that the function's callers can resolve.
type source struct {
	Parameter int    // the index of the parameter that leads to the world; -1 for the receiver
	Global    string // if not empty, the package variable that leads to the world instead
	Path      string // the fields from that parameter or variable to the world, as in ".level.w"
}

// sourceOf converts a world, as named inside the function f, into a source. It returns false if f's callers cannot name
// that world.
func (c *checker) sourceOf(f *types.Func, w world) (s source, ok bool) {
	s = source{Parameter: slices.Index(slices.Collect(f.Signature().Params().Variables()), w.root), Path: w.path}
	if isGlobal(w.root) && w.root.Pkg() == f.Pkg() {
		s.Global = w.root.Name()
	}
	callersNameIt := s.Global != "" || s.Parameter >= 0 || w.root == f.Signature().Recv()
	return s, callersNameIt && w.root != nil && !c.isReassigned(w)
}

// worldAt resolves the source s of the function f to the world that it means in one call of f.
func (c *checker) worldAt(call *ast.CallExpr, f *types.Func, s source) (w world) {
	switch {
	case s.Global != "":
		w.root = globalOf(f.Pkg(), s.Global)
	case s.Parameter >= len(call.Args):
	case f.Signature().Recv() != nil && c.receiverOf(call) == nil: // a method expression has its arguments shifted
	case s.Parameter >= 0:
		w = c.worldOf(call.Args[s.Parameter])
	default:
		w = c.worldOfCall(&ast.CallExpr{Fun: call.Fun})
	}
	w.path += s.Path
	return w
}

// globalOf returns a package's variable by name. Under go vet, imported packages come without their unexported
// variables, so globalOf adds a placeholder for a variable that is missing.
func globalOf(p *types.Package, name string) *types.Var {
	if p.Scope().Lookup(name) == nil {
		p.Scope().Insert(types.NewVar(token.NoPos, p, name, types.Typ[types.Invalid]))
	}
	v, _ := p.Scope().Lookup(name).(*types.Var)
	return v
}

// gets is the fact that a function does nothing but return a pointer into a world.
type gets struct{ Source source }

func (*gets) AFact()         {}
func (*gets) String() string { return "gets" }

// flushes is the fact that each call of a function flushes a world.
type flushes struct{ Source source }

func (*flushes) AFact()         {}
func (*flushes) String() string { return "flushes" }

// writesReceiver is the fact that a method has no results, and writes to what it is called on.
type writesReceiver struct{}

func (*writesReceiver) AFact()         {}
func (*writesReceiver) String() string { return "writesReceiver" }

// A flush is a call that invalidates the pointers into a world: Flush itself, or a call such as Sort or Load.
type flush struct {
	world
	call     *ast.CallExpr
	name     string
	fallible bool // the call can return an error, and then it has invalidated nothing
}

func (c *checker) flushOf(call *ast.CallExpr) *flush {
	f := typeutil.StaticCallee(c.TypesInfo, call)
	switch _, name := c.libraryCall(call); name {
	case "store.World.Flush", "store.Store.Sort", "sidecar.Pool.Group", "snapshot.CheckReplay":
		return &flush{c.worldOfCall(call), call, f.Name(), false}
	case "snapshot.Load", "snapshot.LoadFile", "snapshot.LoadFS", "snapshot.Apply", "snapshot.State.Restore":
		return &flush{c.worldOfCall(call), call, f.Name(), true}
	}
	var fact flushes
	if f == nil || !c.ImportObjectFact(f.Origin(), &fact) {
		return nil
	}
	return &flush{c.worldAt(call, f, fact.Source), call, f.Name() + ", which flushes,", false}
}

// untilSettled calls learn for each function that has not gained its fact yet, and repeats until no more functions gain
// one. It must repeat because one function's fact can follow from another function's.
func (c *checker) untilSettled(learn func(f *types.Func, body *ast.BlockStmt) bool) {
	known := map[*ast.FuncDecl]bool{}
	for again := true; again; {
		again = false
		for _, decl := range each[*ast.FuncDecl](c.root) {
			f, ok := c.TypesInfo.Defs[decl.Name].(*types.Func)
			if ok && decl.Body != nil && !known[decl] && learn(f, decl.Body) {
				known[decl], again = true, true
			}
		}
	}
}

// findFlushers exports the fact flushes for each function that always flushes. A flush counts only if it is
// unconditional, and no return statement comes before it.
func (c *checker) findFlushers() {
	c.untilSettled(func(f *types.Func, body *ast.BlockStmt) bool {
		for _, statement := range body.List {
			if found := c.flushIn(statement); found != nil && !found.fallible {
				if s, ok := c.sourceOf(f, found.world); ok {
					c.ExportObjectFact(f, &flushes{s})
					return true
				}
			}
			for node := range ast.Preorder(statement) {
				if _, returns := node.(*ast.ReturnStmt); returns {
					return false
				}
			}
		}
		return false
	})
}

// findGetters exports the fact gets for each function whose body is a single statement that returns a pointer into a
// world.
func (c *checker) findGetters() {
	c.untilSettled(func(f *types.Func, body *ast.BlockStmt) bool {
		if len(body.List) != 1 {
			return false
		}
		statement, ok := body.List[0].(*ast.ReturnStmt)
		if !ok || len(statement.Results) != 1 || c.originOf(statement.Results[0]) == nil {
			return false
		}
		s, ok := c.sourceOf(f, c.originOf(statement.Results[0]).world)
		if ok {
			c.ExportObjectFact(f, &gets{s})
		}
		return ok
	})
}

// flushIn returns the flush that a statement consists of, or defers.
func (c *checker) flushIn(statement ast.Stmt) *flush {
	switch statement := statement.(type) {
	case *ast.ExprStmt:
		if call, ok := ast.Unparen(statement.X).(*ast.CallExpr); ok {
			return c.flushOf(call)
		}
	case *ast.DeferStmt:
		return c.flushOf(statement.Call)
	}
	return nil
}

func (c *checker) findWriters() {
	c.untilSettled(func(f *types.Func, body *ast.BlockStmt) bool {
		receiver := f.Signature().Recv()
		if receiver == nil || !is[*types.Pointer](receiver.Type()) || f.Signature().Results().Len() > 0 {
			return false
		}
		writes, doesMore := false, false
		for node := range ast.Preorder(body) {
			for _, target := range c.targetsOf(node) {
				switch v := c.holderOf(target, receiver); {
				case v == receiver:
					writes = true
				case v == nil || isGlobal(v):
					doesMore = true
				}
			}
			if statement, ok := node.(*ast.ExprStmt); ok && c.targetsOf(statement) == nil {
				call, isCall := statement.X.(*ast.CallExpr)
				doesMore = doesMore || !isCall || !c.isBuiltin(call, "panic")
			}
		}
		if writes && !doesMore { // a method that also draws or sends may be called on a copy for that effect
			c.ExportObjectFact(f, new(writesReceiver))
		}
		return writes && !doesMore
	})
}

// targetsOf returns what a statement writes to.
func (c *checker) targetsOf(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.AssignStmt:
		return node.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{node.X}
	case *ast.ExprStmt:
		call, ok := ast.Unparen(node.X).(*ast.CallExpr)
		if !ok || c.receiverOf(call) == nil {
			return nil
		}
		if f := typeutil.StaticCallee(c.TypesInfo, call); f != nil && c.ImportObjectFact(f.Origin(), new(writesReceiver)) {
			return []ast.Expr{call.Fun}
		}
	}
	return nil
}

// holderOf returns the variable whose own memory contains the target of a write: v for v.Pos.X or v.Array[0]. It
// returns nil if the target is reached through a pointer, a slice or a map. The only pointer that it looks through is
// the variable through, which may be nil.
func (c *checker) holderOf(target ast.Expr, through *types.Var) *types.Var {
	var outer ast.Expr
	switch e := ast.Unparen(target).(type) {
	case *ast.StarExpr:
		outer = e.X
	case *ast.IndexExpr:
		outer = e.X
		if !is[*types.Array](pointee(c.typeOf(outer))) {
			return nil
		}
	case *ast.SelectorExpr:
		s, route := c.TypesInfo.Selections[e], c.route(e)
		if s == nil {
			return c.variable(e)
		}
		if s.Kind() == types.FieldVal && len(route) > 0 {
			route = route[:len(route)-1]
		}
		outer = e.X
		if slices.ContainsFunc(route, func(f field) bool { return is[*types.Pointer](f.Type()) }) {
			return nil
		}
	default:
		return c.variable(e)
	}
	if points(c.typeOf(outer)) && (through == nil || c.variable(outer) != through) {
		return nil
	}
	return c.holderOf(outer, through)
}
