package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis/passes/ctrlflow"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/cfg"
)

// graphOf returns the control-flow graph of the function around a cursor, or nil.
func (c *checker) graphOf(at inspector.Cursor) *cfg.CFG {
	graphs := c.ResultOf[ctrlflow.Analyzer].(*ctrlflow.CFGs)
	switch function := functionOf(at).Node().(type) {
	case *ast.FuncDecl:
		return graphs.FuncDecl(function)
	case *ast.FuncLit:
		return graphs.FuncLit(function)
	}
	return nil
}

// checkStalePointers finds pointers that are used after a flush. From each place where a variable gets a pointer into a
// world, it follows every control-flow path, and looks for a flush of that world and then a use of the variable.
func (c *checker) checkStalePointers() {
	for _, name := range each[*ast.Ident](c.root) {
		v, _ := c.TypesInfo.Defs[name].(*types.Var)
		if v == nil || !isLocal(v) || c.untracked[v] {
			continue
		}
		for _, def := range c.definitions[v] {
			o, graph := c.originOfDefinition(v, def), c.graphOf(def.at)
			if o == nil || o.root == nil || graph == nil {
				continue
			}
			t := &trail{checker: c, v: v, origin: *o, seen: map[leg]bool{}}
			for _, block := range graph.Blocks {
				if i := slices.Index(block.Nodes, def.at.Node()); i >= 0 {
					t.follow(leg{block: block}, i+1)
				} else if block.Kind == cfg.KindRangeBody && block.Stmt == def.at.Node() {
					t.follow(leg{block: block}, 0)
				}
			}
		}
	}
}

// A trail is the search of the control-flow graph for one pointer variable, v.
type trail struct {
	*checker
	v *types.Var
	origin
	seen map[leg]bool
}

// A leg is one state of that search: a block, and what has happened on the path to the block.
type leg struct {
	block   *cfg.Block
	ended   *ast.CallExpr // the flush that invalidated the pointer; nil if there has been none
	failure *types.Var    // the variable that holds that flush's error, until the error is tested
}

func (t *trail) follow(l leg, from int) {
	next := l.block.Succs
	for _, node := range l.block.Nodes[from:] {
		_, isCondition := node.(ast.Expr)
		if l.failure != nil && t.mentions(node, l.failure) {
			if isCondition {
				next = t.onSuccess(node, l.block)
				l.failure = nil
			} else if !t.insistsOnSuccess(node) {
				return
			}
		}
		if l.ended != nil && (t.mayKnowOf(node, l.ended) || t.reportsUse(node, l.ended)) {
			return
		}
		for _, f := range t.flushesIn(node) {
			if l.ended != nil || !f.is(t.world) {
				continue
			}
			l.ended = f.call
			if !f.fallible {
				continue
			}
			switch node := node.(type) {
			case *ast.ExprStmt:
				if node.X != f.call && !t.insistsOnSuccess(node) { // the error goes to code that may act on it
					return
				}
			case *ast.AssignStmt:
				l.failure = t.variable(node.Lhs[0])
			case ast.Expr:
				next = t.onSuccess(node, l.block)
			}
		}
		if t.isEndedBy(node) || l.ended == nil && t.maySwapWorld(node) {
			return
		}
	}
	for _, l.block = range next {
		if !t.seen[l] && !t.isSetOnEntering(l.block) {
			t.seen[l] = true
			t.follow(l, 0)
		}
	}
}

// reportsUse looks for a use of the pointer in a node that follows a flush. If there is a use, reportsUse issues a
// diagnostic and returns true.
func (t *trail) reportsUse(node ast.Node, flush *ast.CallExpr) bool {
	use := t.useIn(node)
	if use == nil {
		return false
	}
	t.report(use.Pos(), "%s points into the world, and is used after the %s on line %d; "+
		"keep an ID or a Ref, and get the pointer again",
		types.ExprString(use), t.flushOf(flush).name, t.line(flush.Pos()))
	return true
}

// isSetOnEntering reports whether a block starts an iteration of a loop that assigns the pointer variable afresh.
func (t *trail) isSetOnEntering(block *cfg.Block) bool {
	loop, ok := block.Stmt.(*ast.RangeStmt)
	if !ok || block.Kind != cfg.KindRangeBody {
		return false
	}
	return t.variable(loop.Key) == t.v || t.variable(loop.Value) == t.v
}

var insistence = regexp.MustCompile(`(?i)\b(NoError\w*|must\w*|check\w*)$`)

// insistsOnSuccess reports whether a statement that receives a load's error appears to end the program on an error, as
// must(err) or require.NoError(t, err) does. It judges by the function's name.
func (c *checker) insistsOnSuccess(node ast.Node) bool {
	if statement, ok := node.(*ast.ExprStmt); ok {
		call, ok := statement.X.(*ast.CallExpr)
		return ok && insistence.MatchString(types.ExprString(call.Fun))
	}
	return false
}

// mayKnowOf reports whether a node is a condition that may depend on whether the flush has happened. That is assumed if
// the flush is inside an if statement, and the node mentions a variable that this if statement tests or assigns.
func (t *trail) mayKnowOf(node ast.Node, flush *ast.CallExpr) bool {
	at, _ := t.root.FindNode(flush)
	if _, isCondition := node.(ast.Expr); !isCondition {
		return false
	}
	for outer := range at.Enclosing((*ast.IfStmt)(nil)) {
		guard := outer.Node().(*ast.IfStmt)
		if contains(guard, node.Pos()) || flush.Pos() < guard.Body.Pos() {
			continue
		}
		for use, name := range each[*ast.Ident](outer) {
			v := t.variable(name)
			tells := contains(guard.Cond, name.Pos()) || use.ParentEdgeKind() == edge.AssignStmt_Lhs
			if v != nil && v != t.v && tells && t.mentions(node, v) {
				return true
			}
		}
	}
	return false
}

// maySwapWorld reports whether a statement calls code that could assign a different world to the field that holds the
// trail's world.
func (t *trail) maySwapWorld(node ast.Node) bool {
	statement, ok := node.(*ast.ExprStmt)
	if !ok || t.path == "" || len(t.flushesIn(node)) > 0 || !t.mentions(node, t.origin.root) {
		return false
	}
	if _, name := t.libraryCall(statement.X); name != "" {
		return false
	}
	for k := range t.keepings(t.root) {
		_, f, ok := t.selected(k.place)
		if ok && isWorld(f.Type()) && strings.HasSuffix(t.path, "."+f.Name()) && !isLocal(t.rootOf(k.place)) {
			return true
		}
	}
	return false
}

// onSuccess returns the block that a test of a load's error leads to if the load succeeded. It understands only err ==
// nil and err != nil, and returns no block for any other condition.
func (t *trail) onSuccess(condition ast.Node, block *cfg.Block) []*cfg.Block {
	if test, ok := condition.(*ast.BinaryExpr); ok && len(block.Succs) == 2 && t.isNil(test.Y) {
		if test.Op == token.EQL {
			return block.Succs[:1]
		}
		return block.Succs[1:]
	}
	return nil
}

// inspectNow is like ast.Inspect, but skips code that runs at another time: function literals, and defer and go
// statements.
func inspectNow(node ast.Node, visit func(ast.Node) bool) {
	ast.Inspect(node, func(node ast.Node) bool {
		switch node.(type) {
		case nil, *ast.FuncLit, *ast.DeferStmt, *ast.GoStmt:
			return false
		}
		return visit(node)
	})
}

func (c *checker) flushesIn(node ast.Node) (found []*flush) {
	inspectNow(node, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok && c.flushOf(call) != nil {
			found = append(found, c.flushOf(call))
		}
		return true
	})
	return found
}

func (c *checker) mentions(node ast.Node, v *types.Var) bool {
	for node := range ast.Preorder(node) {
		if name, ok := node.(*ast.Ident); ok && c.TypesInfo.Uses[name] == v {
			return true
		}
	}
	return false
}

// useIn returns the first expression in a node that dereferences the pointer or passes it on. Comparing the pointer,
// taking its length or assigning it to _ does not count as a use.
func (t *trail) useIn(node ast.Node) (use ast.Expr) {
	// Of a view that is held by value, only the terms point into the world.
	onlyTermsPoint := t.view && !is[*types.Pointer](t.v.Type())
	harmless := map[ast.Node]bool{node: true} // a node that is just the name is a range loop's variable
	inspectNow(node, func(node ast.Node) bool {
		if use != nil {
			return false
		}
		t.markHarmless(node, harmless)
		switch node := node.(type) {
		case *ast.SelectorExpr:
			if !onlyTermsPoint || t.variable(node.X) != t.v {
				break
			}
			route := t.route(node)
			if len(route) > 0 && t.isTermPointer(node.X, route[0]) && (len(route) > 1 || !harmless[node]) {
				use = node
			}
			return false
		case *ast.Ident:
			if t.TypesInfo.Uses[node] == t.v && !harmless[node] && !onlyTermsPoint {
				use = node
			}
		}
		return true
	})
	return use
}

// markHarmless marks the operands that a node only assigns to, discards, compares or takes the length of.
func (c *checker) markHarmless(node ast.Node, harmless map[ast.Node]bool) {
	switch node := node.(type) {
	case *ast.AssignStmt:
		for i, target := range node.Lhs {
			harmless[target] = c.variable(target) != nil
			if types.ExprString(target) == "_" && len(node.Lhs) == len(node.Rhs) {
				harmless[node.Rhs[i]] = true
			}
		}
	case *ast.BinaryExpr:
		harmless[node.X] = true
		harmless[node.Y] = true
	case *ast.CallExpr:
		if c.isBuiltin(node, "len") {
			harmless[node.Args[0]] = true
		}
	}
}

// isEndedBy reports whether a statement ends the trail, because it assigns to the pointer variable or to the variable
// or field that names the world.
func (t *trail) isEndedBy(node ast.Node) bool {
	if declaration, ok := node.(*ast.ValueSpec); ok {
		return contains(declaration, t.v.Pos())
	}
	assignment, ok := node.(*ast.AssignStmt)
	return ok && slices.ContainsFunc(assignment.Lhs, func(target ast.Expr) bool {
		w := t.worldOf(target)
		return t.variable(target) == t.v || w.root == t.origin.root && strings.HasPrefix(t.path+".", w.path+".")
	})
}
