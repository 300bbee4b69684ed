package main

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// mayBeForThisFrame reports whether a pointer that is stored in a long-lived place may be fetched again before each
// use, which would be correct.
func (c *checker) mayBeForThisFrame(k keeping) bool {
	return c.isUsedAfter(k, c.rootOf(k.place)) || c.mayRunEachFrame(k.at, map[types.Object]bool{})
}

// everyFrame matches the names that games give to what they call in each frame.
var everyFrame = regexp.MustCompile(`(?i)^(begin|update|draw|render|tick|step|run|frame|refresh|rebuild|prepare|` +
	`sync|cache|fill|gather|collect|pre[A-Z]|post[A-Z])`)

// mayRunEachFrame reports whether the code at a cursor may run in every frame. It looks at the surrounding function
// and, recursively, at that function's callers. seen holds the functions that have been visited.
func (c *checker) mayRunEachFrame(at inspector.Cursor, seen map[types.Object]bool) bool {
	function := functionOf(at)
	declaration, named := function.Node().(*ast.FuncDecl)
	if !named || c.isInFrameLoop(at) {
		return true
	}
	if c.makesWorld(function) {
		return false
	}
	for flush, call := range each[*ast.CallExpr](function) {
		// Two kinds of flush are no sign of per-frame code. One follows the assignment in the same function, and so
		// makes the stored pointer useless. The other is in a caller's frame loop, after a call that is therefore
		// set-up.
		if c.flushOf(call) != nil && (len(seen) > 0 && !c.isInFrameLoop(flush) || call.Pos() < at.Node().Pos()) {
			return true
		}
	}
	f := c.TypesInfo.Defs[declaration.Name]
	if seen[f] {
		return false
	}
	seen[f] = true
	for use, name := range each[*ast.Ident](c.root) {
		used, ok := c.TypesInfo.Uses[name].(*types.Func)
		if !ok {
			continue
		}
		throughInterface := declaration.Recv != nil && isAbstract(used) && used.Name() == f.Name()
		if used.Origin() != f && !throughInterface {
			continue
		}
		if !isCalled(use) || c.mayRunEachFrame(use, seen) {
			return true
		}
	}
	return f.Exported() && everyFrame.MatchString(f.Name())
}

var (
	setUp    = regexp.MustCompile(`(?i)^(init|setup|new)`)
	updating = regexp.MustCompile(`(?i)^(update|tick|step)$`)
)

// setsUpSystem reports whether a cursor is in the constructor or the initialiser of a type that is updated in each frame.
func (c *checker) setsUpSystem(at inspector.Cursor) bool {
	declaration, named := functionOf(at).Node().(*ast.FuncDecl)
	if !named || !setUp.MatchString(declaration.Name.Name) {
		return false
	}
	signature := c.TypesInfo.Defs[declaration.Name].(*types.Func).Signature()
	system := signature.Recv()
	if system == nil && signature.Results().Len() > 0 {
		system = signature.Results().At(0)
	}
	isUpdate := func(m *types.Func) bool { return updating.MatchString(m.Name()) }
	return system != nil && slices.ContainsFunc(methodsOf(system.Type()), isUpdate) && !c.mayRunEachFrame(at, map[types.Object]bool{})
}

func methodsOf(t types.Type) []*types.Func {
	if named, ok := types.Unalias(pointee(t)).(*types.Named); ok {
		return slices.Collect(named.Origin().Methods())
	}
	return nil
}

func isAbstract(method *types.Func) bool {
	return method.Signature().Recv() != nil && types.IsInterface(method.Signature().Recv().Type())
}

// isCalled reports whether a function's name is used in a call. It is false if the function is used as a value, as in a
// list of systems.
func isCalled(name inspector.Cursor) bool {
	if name.ParentEdgeKind() == edge.SelectorExpr_Sel {
		name = name.Parent()
	}
	return name.ParentEdgeKind() == edge.CallExpr_Fun
}
