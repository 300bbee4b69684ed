package main

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// A field is a field of a struct, with its tag.
type field struct {
	*types.Var
	tag string
}

// fieldsOf returns the fields of a struct type, and nothing for any other type.
func fieldsOf(t types.Type) (fields []field) {
	if s, ok := t.Underlying().(*types.Struct); ok {
		for i := range s.NumFields() {
			fields = append(fields, field{s.Field(i), s.Tag(i)})
		}
	}
	return fields
}

// allFields is like fieldsOf, but includes the fields of the structs that are embedded by value or as columns.
func allFields(t types.Type) (fields []field) {
	for _, f := range fieldsOf(t) {
		fields = append(fields, f)
		if f.Embedded() && !is[*types.Pointer](f.Type()) {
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

// sets reports whether the tag has a word key=value.
func (f field) sets(key string) bool {
	return slices.ContainsFunc(f.words(), func(word string) bool { return strings.HasPrefix(word, key+"=") })
}

func (f field) isPrivate() bool {
	return f.has("private") || f.sets("private")
}

// isManaged reports whether the field is a pointer that only the library may set.
func (f field) isManaged() bool {
	return is[*types.Pointer](f.Type()) && (f.has("sidecar") || f.has("column"))
}

func (f field) isColumn() bool { return f.isManaged() && f.has("column") }

// fragment returns the type by which a query knows the field.
func (f field) fragment() types.Type {
	if f.isManaged() {
		return pointee(f.Type())
	}
	return f.Type()
}

func (f field) holdsBase() bool { return f.Embedded() && isEntity(f.Type()) }

// isUnsavedBase reports whether the field leaves its whole entity type out of saves.
func (f field) isUnsavedBase() bool { return f.holdsBase() && f.has("nosave") }

// isEntity reports whether t is store.Entity, or embeds it by value.
func isEntity(t types.Type) bool {
	return libraryType(t) == "store.Entity" || slices.ContainsFunc(fieldsOf(t), field.holdsBase)
}

// route returns the fields that a selector goes through, including the embedded fields that it passes implicitly. For a
// method, it returns only those embedded fields.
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
		fields = append(fields, all[i])
		t = all[i].Type()
	}
	return fields
}

// selected returns the field that an expression selects. It returns false if the expression is not a field selector.
func (c *checker) selected(e ast.Expr) (selector *ast.SelectorExpr, f field, ok bool) {
	selector, ok = ast.Unparen(e).(*ast.SelectorExpr)
	if !ok || len(c.route(selector)) == 0 || c.TypesInfo.Selections[selector].Kind() != types.FieldVal {
		return nil, f, false
	}
	route := c.route(selector)
	return selector, route[len(route)-1], true
}
