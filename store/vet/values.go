package main

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// checkGauges finds a Gauge literal that sets Value but not Max. Max is then zero, so the gauge starts above its
// maximum.
func (c *checker) checkGauges() {
	for at, literal := range each[*ast.CompositeLit](c.root) {
		value := onlyField(literal, "Value")
		if value == nil || libraryType(pointee(c.typeOf(literal))) != "fragment.Gauge" {
			continue
		}
		known := c.TypesInfo.Types[value].Value
		isZero := known != nil && constant.Sign(known) == 0
		if !isZero && !c.setsMaxAfter(at) && !c.isHandedOnByAddress(at) {
			c.report(literal.Pos(), "this Gauge has no Max, so the first Add or Sub empties it; "+
				"give it one, or write fragment.Full(%s)", types.ExprString(value))
		}
	}
}

// onlyField returns the value in a literal of the form T{name: value}, or nil.
func onlyField(literal *ast.CompositeLit, name string) ast.Expr {
	if len(literal.Elts) != 1 {
		return nil
	}
	pair, ok := literal.Elts[0].(*ast.KeyValueExpr)
	if !ok || types.ExprString(pair.Key) != name {
		return nil
	}
	return pair.Value
}

// setsMaxAfter reports whether the function goes on to set the Max of some gauge.
func (c *checker) setsMaxAfter(at inspector.Cursor) bool {
	isMax := func(target ast.Expr) bool {
		_, f, ok := c.selected(target)
		return ok && f.Name() == "Max" && inLibrary(f.Pkg())
	}
	for _, assignment := range each[*ast.AssignStmt](functionOf(at)) {
		if assignment.Pos() > at.Node().Pos() && slices.ContainsFunc(assignment.Lhs, isMax) {
			return true
		}
	}
	return false
}

// isHandedOnByAddress reports whether a value is assigned to a variable whose address is taken later. Other code could
// then fill in the missing Max.
func (c *checker) isHandedOnByAddress(value inspector.Cursor) bool {
	for outer := range value.Enclosing((*ast.AssignStmt)(nil)) {
		v := c.rootOf(outer.Node().(*ast.AssignStmt).Lhs[0])
		for _, address := range each[*ast.UnaryExpr](functionOf(value)) {
			if v != nil && address.Op == token.AND && address.Pos() > value.Node().Pos() && c.rootOf(address.X) == v {
				return true
			}
		}
	}
	return false
}

// checkHiddenBase finds a field called ID or Flags that shadows the field of store.Entity, so that p.ID or p.Flags
// selects the wrong field.
func (c *checker) checkHiddenBase() {
	for _, entity := range c.entities {
		for _, name := range []string{"ID", "Flags"} {
			found, route, _ := types.LookupFieldOrMethod(entity, true, c.Pkg, name)
			f, isField := found.(*types.Var)
			if !isField || inLibrary(f.Pkg()) || !c.isMeantToBeStored(entity) {
				continue
			}
			if first := fieldsOf(entity)[route[0]]; !first.holdsBase() {
				c.report(first.Pos(), "this %s hides that of store.Entity, "+
					"which is the one that the library sets and reads; "+
					"give it another name, or use the base's", name)
			}
		}
	}
}

// isMeantToBeStored reports whether t is evidently an entity type: this package passes t to the library, or declares t
// with one of the library's bases embedded directly. Any other struct may be just a wrapper around an entity.
func (c *checker) isMeantToBeStored(t *types.Named) bool {
	if c.stored[t] {
		return true
	}
	isBase := func(f field) bool { return f.holdsBase() && libraryType(f.Type()) != "" }
	return t.Obj().Pkg() == c.Pkg && slices.ContainsFunc(fieldsOf(t), isBase)
}

// checkEnums finds the integer types that have a MarshalJSON method and no other marshalling. They look as if they were
// saved by name, but saves ignore MarshalJSON.
func (c *checker) checkEnums() {
	for _, entity := range c.entities {
		if !c.isMeantToBeStored(entity) || slices.ContainsFunc(fieldsOf(entity), field.isUnsavedBase) {
			continue
		}
		c.walk(entity, func(at site) bool {
			if at.has("nosave") || at.has("extern") || marshals(at.fragment()) {
				return false
			}
			for t := range partsOf(at.fragment(), at.has("own")) {
				c.checkEnum(at, t)
			}
			return true
		})
	}
}

func (c *checker) checkEnum(at site, t types.Type) {
	named, isNamed := types.Unalias(t).(*types.Named)
	basic, isBasic := t.Underlying().(*types.Basic)
	isInteger := isBasic && basic.Info()&types.IsInteger != 0
	if !isNamed || !isInteger || !hasMethod(t, "MarshalJSON") || marshals(t) {
		return
	}
	pos := at.pos
	if named.Obj().Pkg() == c.Pkg {
		pos = named.Obj().Pos()
	}
	c.report(pos, "%s is saved by its number, since saves do not use MarshalJSON, "+
		"so a constant added in the middle would change old ones; give it MarshalText and UnmarshalText", c.spell(t))
}

func hasMethod(t types.Type, name string) bool {
	found, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	_, isMethod := found.(*types.Func)
	return isMethod
}

func marshals(t types.Type) bool { return hasMethod(t, "MarshalText") || hasMethod(t, "MarshalBinary") }
