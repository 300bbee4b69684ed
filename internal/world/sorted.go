package world

import (
	"cmp"
	"reflect"
	"slices"
)

// InsertSorted adds v to a list in query order. It leaves the elements of the
// list as they were, since a running loop may be reading them.
func InsertSorted[T any](list []T, v T, table func(T) *Table) []T {
	i, _ := slices.BinarySearchFunc(list, table(v), func(e T, t *Table) int { return compareTables(table(e), t) })
	if i == len(list) {
		return append(list, v)
	}
	return slices.Insert(slices.Clip(list), i, v)
}

func compareTables(a, b *Table) int {
	if order := compareTypes(a.Type(), b.Type()); order != 0 || a == b {
		return order
	}
	// Only types declared inside functions can share a name and a package.
	return cmp.Or(cmp.Compare(a.layout.String(), b.layout.String()), cmp.Compare(a.number, b.number))
}

func compareTypes(a, b reflect.Type) int {
	return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.PkgPath(), b.PkgPath()), cmp.Compare(a.String(), b.String()))
}
