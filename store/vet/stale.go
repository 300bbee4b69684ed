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

// graphOf returns the ways through the function around a cursor, or nil.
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

// checkStalePointers follows each way from where a variable gets a pointer, through a flush of that world, to a use.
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

// A trail is the ways that one pointer can take.
type trail struct {
	*checker
	v *types.Var
	origin
	seen map[leg]bool
}

// A leg is a block, with what has happened on the way to it.
type leg struct {
	block   *cfg.Block
	ended   *ast.CallExpr // the flush, if there has been one
	failure *types.Var    // has the error of that, which has not been looked at yet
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

// reportsUse reports the use of the pointer in a node that follows a flush, and whether there is one.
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

// isSetOnEntering reports whether a block starts a turn of the loop whose variable is the pointer.
func (t *trail) isSetOnEntering(block *cfg.Block) bool {
	loop, ok := block.Stmt.(*ast.RangeStmt)
	if !ok || block.Kind != cfg.KindRangeBody {
		return false
	}
	return t.variable(loop.Key) == t.v || t.variable(loop.Value) == t.v
}

var insistence = regexp.MustCompile(`(?i)\b(NoError\w*|must\w*|check\w*)$`)

// insistsOnSuccess reports whether a statement that is handed a load's error looks as if it ends the program if there
// is one.
func (c *checker) insistsOnSuccess(node ast.Node) bool {
	if statement, ok := node.(*ast.ExprStmt); ok {
		call, ok := statement.X.(*ast.CallExpr)
		return ok && insistence.MatchString(types.ExprString(call.Fun))
	}
	return false
}

// mayKnowOf reports whether a node is a condition that may depend on whether a flush has happened: one that
// has a variable of an if statement around that, from its condition or set in it.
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

// maySwapWorld reports whether a statement calls code that could put another world in the field that has this one.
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

// onSuccess returns where a condition about a load's error leads if there was none. It gives up on any but the
// plainest.
func (t *trail) onSuccess(condition ast.Node, block *cfg.Block) []*cfg.Block {
	if test, ok := condition.(*ast.BinaryExpr); ok && len(block.Succs) == 2 && t.isNil(test.Y) {
		if test.Op == token.EQL {
			return block.Succs[:1]
		}
		return block.Succs[1:]
	}
	return nil
}

// inspectNow is ast.Inspect without the code that runs at another time.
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

// useIn returns the first expression that follows the pointer, or hands it on. Comparing it, taking a length or
// dropping it is no use.
func (t *trail) useIn(node ast.Node) (use ast.Expr) {
	// Of a view that is held by value, only the terms point into the world.
	onlyTermsPoint := t.view && !is[*types.Pointer](t.v.Type())
	harmless := map[ast.Node]bool{node: true} // the name by itself is a loop's variable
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

// markHarmless notes the operands that a node only sets, drops, compares or takes the length of.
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

// isEndedBy reports whether a statement sets the variable, or makes the world's name stand for another.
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
