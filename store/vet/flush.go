package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/cfg"
)

// checkFlushPlaces finds the flushes that would panic: those in a query loop that continues afterwards, and those in a
// hook or in a function passed to SpawnN, Sort or Parallel.
func (c *checker) checkFlushPlaces() {
	for at, call := range each[*ast.CallExpr](c.root) {
		if f := c.flushOf(call); f != nil {
			c.checkFlushInLoops(at, f)
			c.checkFlushInCallback(at, f)
		}
	}
}

func (c *checker) checkFlushInLoops(at inspector.Cursor, f *flush) {
	for outer := range at.Enclosing((*ast.RangeStmt)(nil)) {
		loop := outer.Node().(*ast.RangeStmt)
		query, name := c.libraryCall(loop.X)
		if !slices.Contains(queries, name) || !contains(functionOf(at).Node(), loop.Pos()) {
			continue
		}
		mayOnlyRetry := f.fallible && continues(outer)
		if f.is(c.worldOfCall(query)) && c.comesRound(at, loop) && !mayOnlyRetry {
			c.report(f.call.Pos(), "the %s is inside a loop over %s, which will panic when it goes on; "+
				"move the call after the loop, or break right after it", f.name, name)
		}
	}
}

func (c *checker) checkFlushInCallback(at inspector.Cursor, f *flush) {
	callback := functionOf(at)
	taker, ok := callback.Parent().Node().(*ast.CallExpr)
	if !ok {
		return
	}
	if _, name := c.libraryCall(taker); name == "reflectq.Part.Defer" { // which runs within its Parallel
		taker, ok = functionOf(callback.Parent()).Parent().Node().(*ast.CallExpr)
		if !ok {
			return
		}
	}
	switch _, name := c.libraryCall(taker); name {
	case "reflectq.OnAdd", "reflectq.OnRemove", "reflectq.Parallel", "store.Store.SpawnN", "store.Store.Sort":
		if f.is(c.worldOfCall(taker)) {
			c.report(f.call.Pos(), "the %s panics inside the function given to %s; "+
				"call it from the main loop, between systems", f.name, name)
		}
	}
}

// comesRound reports whether the loop is sure to go on to its next iteration after the flush at the cursor. It returns
// false if any path from the flush leaves the loop, because the program may take that path exactly when it has flushed.
// A return with an error does not count as such a path.
func (c *checker) comesRound(at inspector.Cursor, loop *ast.RangeStmt) bool {
	seen, round, out := map[*cfg.Block]bool{}, false, false
	var follow func(*cfg.Block)
	follow = func(from *cfg.Block) {
		out = out || from.Return() != nil && !c.returnsError(from.Return())
		for _, block := range from.Succs {
			switch {
			case block.Stmt == loop && block.Kind == cfg.KindRangeLoop:
				round = true
			case block.Stmt == nil || block.Stmt == loop || !contains(loop, block.Stmt.Pos()):
				out = true
			case !seen[block]:
				seen[block] = true
				follow(block)
			}
		}
	}
	for _, block := range c.graphOf(at).Blocks {
		for _, node := range block.Nodes {
			if slices.ContainsFunc(c.flushesIn(node), func(f *flush) bool { return f.call == at.Node() }) {
				follow(block)
			}
		}
	}
	return round && !out
}

func (c *checker) returnsError(statement *ast.ReturnStmt) bool {
	last := len(statement.Results) - 1
	return last >= 0 && c.typeOf(statement.Results[last]) == types.Universe.Lookup("error").Type()
}

// continues reports whether a loop has a continue statement. After a load, such a statement may be there to try again
// when the load has failed.
func continues(loop inspector.Cursor) bool {
	for _, branch := range each[*ast.BranchStmt](loop) {
		if branch.Tok == token.CONTINUE {
			return true
		}
	}
	return false
}
