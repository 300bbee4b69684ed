package main

import (
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

const module = "github.com/entities/entities/"

// inLibrary reports whether a package is one of the library's public ones.
func inLibrary(p *types.Package) bool {
	if p == nil {
		return false
	}
	name, found := strings.CutPrefix(p.Path(), module)
	return found && slices.Contains([]string{"store", "reflectq", "sidecar", "fragment", "store/snapshot"}, name)
}

// usesLibrary reports whether a package imports the library, directly or indirectly. It is false for the library's own
// public packages.
func usesLibrary(p *types.Package, seen map[*types.Package]bool) bool {
	if seen[p] || inLibrary(p) {
		return false
	}
	seen[p] = true
	return slices.ContainsFunc(p.Imports(), func(imported *types.Package) bool {
		return inLibrary(imported) || usesLibrary(imported, seen)
	})
}

// libraryType returns the name of one of the library's types, such as store.Ref, or "".
func libraryType(t types.Type) string {
	if named, ok := types.Unalias(t).(*types.Named); ok && inLibrary(named.Obj().Pkg()) {
		return path.Base(named.Obj().Pkg().Path()) + "." + named.Obj().Name()
	}
	return ""
}

// libraryCall returns e as a call, or nil if e is not a call. If the call is to the library, libraryCall also returns
// the function's name, such as store.Get or store.World.Flush. Otherwise the name is empty.
func (c *checker) libraryCall(e ast.Expr) (*ast.CallExpr, string) {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return nil, ""
	}
	f := typeutil.StaticCallee(c.TypesInfo, call)
	switch {
	case f == nil || !inLibrary(f.Pkg()):
		return call, ""
	case f.Signature().Recv() != nil:
		return call, libraryType(pointee(f.Signature().Recv().Type())) + "." + f.Name()
	}
	return call, path.Base(f.Pkg().Path()) + "." + f.Name()
}

// typeArguments returns the name of the generic function that is called, all of its type arguments, and the expressions
// for the type arguments that are written out and not inferred.
func (c *checker) typeArguments(call *ast.CallExpr) (name *ast.Ident, arguments []types.Type, written []ast.Expr) {
	fun := ast.Unparen(call.Fun)
	switch index := fun.(type) {
	case *ast.IndexExpr:
		fun, written = index.X, []ast.Expr{index.Index}
	case *ast.IndexListExpr:
		fun, written = index.X, index.Indices
	}
	name, _ = fun.(*ast.Ident)
	if selector, ok := fun.(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	return name, slices.Collect(c.TypesInfo.Instances[name].TypeArgs.Types()), written
}

// receiverOf returns what a method is called on, or nil.
func (c *checker) receiverOf(call *ast.CallExpr) ast.Expr {
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		if s := c.TypesInfo.Selections[selector]; s != nil && s.Kind() == types.MethodVal {
			return selector.X
		}
	}
	return nil
}

// pointee returns the element type of a pointer type. It returns any other type unchanged.
func pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

func is[U types.Type](t types.Type) bool {
	_, ok := t.Underlying().(U)
	return ok
}

// points reports whether t is a pointer or an interface, so that a copy of it shares what it refers to.
func points(t types.Type) bool { return is[*types.Pointer](t) || is[*types.Interface](t) }

func isTypeParameter(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.TypeParam)
	return ok
}

func (c *checker) findEntityTypes() {
	add := func(t types.Type) *types.Named {
		named, ok := types.Unalias(t).(*types.Named)
		if ok && isEntity(named) && !slices.Contains(c.entities, named) {
			c.entities = append(c.entities, named)
		}
		return named
	}
	for _, spec := range each[*ast.TypeSpec](c.root) {
		if declared := c.TypesInfo.Defs[spec.Name]; declared != nil {
			add(declared.Type())
		}
	}
	for _, imported := range c.Pkg.Imports() {
		for _, name := range imported.Scope().Names() {
			if declared, ok := imported.Scope().Lookup(name).(*types.TypeName); ok {
				add(declared.Type())
			}
		}
	}
	for _, call := range each[*ast.CallExpr](c.root) {
		switch _, name := c.libraryCall(call); name {
		case "store.Spawn", "store.Of", "store.Become", "store.EachEntity":
			if _, arguments, _ := c.typeArguments(call); len(arguments) > 0 && add(arguments[0]) != nil {
				c.stored[add(arguments[0])] = true
			}
		}
	}
}
