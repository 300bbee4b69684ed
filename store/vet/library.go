package main

import (
	"go/ast"
	"go/types"
	"path"
	"reflect"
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

// usesLibrary is false for the library itself.
func usesLibrary(p *types.Package, seen map[*types.Package]bool) bool {
	if seen[p] || inLibrary(p) {
		return false
	}
	seen[p] = true
	return slices.ContainsFunc(p.Imports(), func(imported *types.Package) bool { return inLibrary(imported) || usesLibrary(imported, seen) })
}

// libraryType returns the name of one of the library's types, such as store.Ref, or "".
func libraryType(t types.Type) string {
	if named, ok := types.Unalias(t).(*types.Named); ok && inLibrary(named.Obj().Pkg()) {
		return path.Base(named.Obj().Pkg().Path()) + "." + named.Obj().Name()
	}
	return ""
}

// libraryCall returns an expression that calls the library, and a name such as store.Get or store.World.Flush. For any
// other the name is empty.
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

// typeArguments returns the type arguments of the generic function that is called, and as much of them as is written.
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

// pointee returns what a pointer points at, and any other type as it is.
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

// A field is one of a struct, with its tag.
type field struct {
	*types.Var
	tag string
}

// fieldsOf returns nothing for a type that is no struct.
func fieldsOf(t types.Type) (fields []field) {
	if s, ok := t.Underlying().(*types.Struct); ok {
		for i := range s.NumFields() {
			fields = append(fields, field{s.Field(i), s.Tag(i)})
		}
	}
	return fields
}

// allFields also has those of the structs that are embedded, by value or as columns.
func allFields(t types.Type) (fields []field) {
	for _, f := range fieldsOf(t) {
		if fields = append(fields, f); f.Embedded() && !is[*types.Pointer](f.Type()) {
			fields = append(fields, allFields(f.Type())...)
		} else if f.Embedded() && f.has("column") {
			fields = append(fields, fieldsOf(pointee(f.Type()))...)
		}
	}
	return fields
}

func (f field) words() (words []string) {
	for word := range strings.SplitSeq(reflect.StructTag(f.tag).Get("entity"), ",") {
		if word = strings.TrimSpace(word); word != "" {
			words = append(words, word)
		}
	}
	return words
}

func (f field) has(word string) bool { return slices.Contains(f.words(), word) }

func (f field) isPrivate() bool {
	return slices.ContainsFunc(f.words(), func(word string) bool { return word == "private" || strings.HasPrefix(word, "private=") })
}

// isManaged reports whether the field is a pointer that only the library may set.
func (f field) isManaged() bool {
	return is[*types.Pointer](f.Type()) && (f.has("sidecar") || f.has("column"))
}

// fragment returns the type by which a query knows the field.
func (f field) fragment() types.Type {
	if f.isManaged() {
		return pointee(f.Type())
	}
	return f.Type()
}

func (f field) holdsBase() bool { return f.Embedded() && isEntity(f.Type()) }

// isEntity reports whether t is store.Entity, or embeds it by value.
func isEntity(t types.Type) bool {
	return libraryType(t) == "store.Entity" || slices.ContainsFunc(fieldsOf(t), field.holdsBase)
}

// route returns the fields that a selector goes through, those that are embedded on the way too. For a method it has
// only the latter.
func (c *checker) route(selector *ast.SelectorExpr) (fields []field) {
	s := c.TypesInfo.Selections[selector]
	if s == nil || s.Kind() == types.MethodExpr {
		return nil
	}
	t, indexes := s.Recv(), s.Index()
	if s.Kind() == types.MethodVal {
		indexes = indexes[:len(indexes)-1]
	}
	for _, i := range indexes {
		all := fieldsOf(pointee(t))
		if i >= len(all) { // behind a type parameter
			return nil
		}
		fields, t = append(fields, all[i]), all[i].Type()
	}
	return fields
}

// selected returns the field that an expression is, if it is one.
func (c *checker) selected(e ast.Expr) (selector *ast.SelectorExpr, f field, ok bool) {
	selector, ok = ast.Unparen(e).(*ast.SelectorExpr)
	if !ok || len(c.route(selector)) == 0 || c.TypesInfo.Selections[selector].Kind() != types.FieldVal {
		return nil, f, false
	}
	route := c.route(selector)
	return selector, route[len(route)-1], true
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
