package mem

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTypesWithoutPointersAreCopiedAsBytes(t *testing.T) {
	for _, v := range []any{0, uintptr(0), 1i, [2]struct{ A bool }{}, [0]*int{}, struct{}{}} {
		assert.True(t, PointerFree(reflect.TypeOf(v)), "%T", v)
	}
	for _, v := range []any{"", new(int), Addr(nil), []int{}, map[int]int{}, func() {}, make(chan int), [1]string{}, [1]struct{ A any }{}} {
		assert.False(t, PointerFree(reflect.TypeOf(v)), "%T", v)
	}
}
