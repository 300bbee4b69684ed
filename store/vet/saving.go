package main

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// countsByIota is the fact that a type's constants are numbered by iota, and that the type has neither a String method
// nor marshalling. Inserting a constant then changes the meaning of saved numbers.
type countsByIota struct{}

func (*countsByIota) AFact()         {}
func (*countsByIota) String() string { return "countsByIota" }

func (c *checker) findIotaTypes() {
	for _, group := range each[*ast.GenDecl](c.root) {
		if group.Tok != token.CONST || len(group.Specs) < 2 {
			continue
		}
		first := group.Specs[0].(*ast.ValueSpec)
		isIota := func(node ast.Node) bool {
			name, _ := node.(*ast.Ident)
			return name != nil && c.TypesInfo.Uses[name] == types.Universe.Lookup("iota")
		}
		if first.Type == nil || !slices.ContainsFunc(slices.Collect(ast.Preorder(first)), isIota) {
			continue
		}
		named, ok := c.typeOf(first.Type).(*types.Named)
		if ok && named.Obj().Pkg() == c.Pkg && !hasMethod(named, "String") && !marshals(named) {
			c.ExportObjectFact(named.Obj(), new(countsByIota))
		}
	}
}

func (c *checker) isCountedByIota(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && c.ImportObjectFact(named.Obj(), new(countsByIota))
}

func (c *checker) saves() bool {
	for _, call := range each[*ast.CallExpr](c.root) {
		switch _, name := c.libraryCall(call); name {
		case "snapshot.Save", "snapshot.SaveJSON", "snapshot.SaveFile", "snapshot.State.Save", "snapshot.State.SaveFile":
			return true
		}
	}
	return false
}

// checkSavedFields finds the fields that a save would refuse, or that a later release of the game could misread. It
// runs only in a package that writes saves.
func (c *checker) checkSavedFields() {
	if !c.saves() {
		return
	}
	for _, entity := range c.entities {
		if !c.isMeantToBeStored(entity) || slices.ContainsFunc(allFields(entity), field.isUnsavedBase) {
			continue
		}
		c.walk(entity, func(at site) bool {
			if at.has("nosave") || at.Name() == "_" || marshals(at.fragment()) {
				return false
			}
			return c.checkSavedField(at)
		})
	}
}

func isGenerator(t types.Type) bool {
	name := types.Unalias(t).String()
	return name == "math/rand.Rand" || name == "math/rand/v2.Rand"
}

// checkSavedField checks one field. It returns true if the fields inside that field should be checked too.
func (c *checker) checkSavedField(at site) bool {
	for t := range partsOf(at.fragment(), at.has("own")) {
		isReference := is[*types.Pointer](t) && !isEntity(pointee(t)) || is[*types.Interface](t)
		switch {
		case isTypeParameter(t) || marshals(t) && !is[*types.Pointer](t):
			return true
		case isGenerator(pointee(t)):
			c.report(at.pos, "%s holds a %s, whose state cannot be saved; keep a rand.PCG of math/rand/v2 there, "+
				"and call rand.New on a pointer to that where you need numbers", at.Name(), c.spell(t))
			return false
		case is[*types.Signature](t) || is[*types.Chan](t):
			c.report(at.pos, "%s holds a %s, which cannot be saved; "+
				"tag the field `entity:\"nosave\"`", at.Name(), c.spell(t))
		case isReference && !at.has("own"):
			c.report(at.pos, "%s holds a %s, which cannot be saved as it is; "+
				"tag the field `entity:\"own\"` or `entity:\"nosave\"`", at.Name(), c.spell(t))
		case c.isCountedByIota(t) && !at.has("bynumber") && !hasMethod(t, "MarshalJSON"):
			c.report(at.pos, "%s is saved by its number, so a constant added in the middle would change old saves; "+
				"give %s a String method, or tag the field `entity:\"bynumber\"`", at.Name(), c.spell(t))
		}
	}
	return true
}

// checkMigratedFlags finds a migration that writes store.Entity{Flags: f}. If f is zero, the whole Entity is zero, and
// Migrate takes that as a request to keep the old flags.
func (c *checker) checkMigratedFlags() {
	for at, call := range each[*ast.CallExpr](c.root) {
		if _, name := c.libraryCall(call); name != "snapshot.Migrate" {
			continue
		}
		for _, literal := range each[*ast.CompositeLit](c.migrationOf(at, call.Args[0])) {
			flags := onlyField(literal, "Flags")
			if flags == nil || libraryType(c.typeOf(literal)) != "store.Entity" {
				continue
			}
			if known := c.TypesInfo.Types[flags].Value; known == nil || constant.Sign(known) == 0 {
				c.report(literal.Pos(), "if no flag is left here, the entity gets its old flags back; "+
					"copy the old Entity, and set its Flags")
			}
		}
	}
}

// migrationOf returns the declaration of the function that is passed to Migrate. If the argument is not the name of a
// function of this package, as for a function literal, it returns the call itself.
func (c *checker) migrationOf(call inspector.Cursor, function ast.Expr) inspector.Cursor {
	name, _ := ast.Unparen(function).(*ast.Ident)
	for at, declaration := range each[*ast.FuncDecl](c.root) {
		if name != nil && c.TypesInfo.Defs[declaration.Name] == c.TypesInfo.Uses[name] {
			return at
		}
	}
	return call
}
