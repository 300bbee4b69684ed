package reflectq

import (
	"reflect"
	"sync/atomic"

	"github.com/entities/entities/internal/mem"
)

// A viewLender keeps the views that are yielded by pointer. They are on the heap,
// since a loop knows only the pointer's type, and so cannot declare one.
type viewLender struct {
	padded reflect.Type
	spare  atomic.Pointer[byte] // for the one loop at a time that is usual, without a lock
	more   mem.Shelf[byte]
}

func newViewLender(view reflect.Type) *viewLender {
	// The padding is room for fillWords, and keeps the views of parallel parts out of each other's cache lines.
	padding := reflect.StructField{Name: "Padding", Type: reflect.TypeFor[[16]*byte]()}
	return &viewLender{padded: reflect.StructOf([]reflect.StructField{{Name: "View", Type: view}, padding})}
}

func (l *viewLender) take() mem.Addr {
	v := l.spare.Swap(nil)
	if v == nil {
		v = l.more.TakeSpare()
	}
	if v == nil {
		return reflect.New(l.padded).UnsafePointer()
	}
	return mem.Of(v)
}

func (l *viewLender) put(v mem.Addr) {
	mem.Value(l.padded, v).SetZero() // so that it keeps no rows from the collector
	if !l.spare.CompareAndSwap(nil, (*byte)(v)) {
		l.more.Put((*byte)(v))
	}
}
