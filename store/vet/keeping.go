package main

import (
	"go/ast"
	"go/types"
	"iter"

	"golang.org/x/tools/go/ast/inspector"
)

// A keeping is one value that an assignment stores, with the place where it is stored. The checks use keepings to find
// pointers that are kept for too long.
type keeping struct {
	at         inspector.Cursor
	place      ast.Expr // the assignment's target without its indexes: g.list for g.list[i]
	value      ast.Expr
	appends    bool
	collective bool // the place is a slice, an array or a map, so it can collect many values
}

// keepings yields each value that is assigned or appended below a cursor.
func (c *checker) keepings(in inspector.Cursor) iter.Seq[keeping] {
	return func(yield func(keeping) bool) {
		for at, assignment := range each[*ast.AssignStmt](in) {
			for i, target := range assignment.Lhs[:min(len(assignment.Lhs), len(assignment.Rhs))] {
				k, values := keeping{at: at, place: withoutIndexes(target)}, assignment.Rhs[i:i+1]
				k.collective = k.place != ast.Unparen(target)
				if call, ok := ast.Unparen(values[0]).(*ast.CallExpr); ok && c.isBuiltin(call, "append") {
					values, k.collective, k.appends = call.Args[1:], true, true
					if call.Ellipsis.IsValid() { // which copies the elements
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

// slotOf returns the variable or the struct field that an expression names, or nil. The checks call either a "slot".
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

func withoutIndexes(e ast.Expr) ast.Expr {
	if index, ok := ast.Unparen(e).(*ast.IndexExpr); ok {
		return withoutIndexes(index.X)
	}
	return ast.Unparen(e)
}
