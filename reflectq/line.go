package reflectq

import (
	"unsafe"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// The functions here are inlined into the tightest loops. They use package unsafe directly, because each inlined call
// of a helper would leave a no-op instruction in those loops. They check no bounds: a line's index has an entry for
// each entity of the run, and each entry is a valid row of the line's array.

// A line locates one value, such as a term, for every entity of a run, where those values all lie in one array. The
// value of the run's i'th entity is at base + index[i]*stride.
type line struct {
	base   mem.Addr
	stride uintptr
	index  mem.Addr // the first element of a []uint32
}

// firstOf returns the address of list's first element, for use as line.index. A nil list stands for adjacent rows, and
// gives the index 0, 1, 2 and so on, which has only maxReach entries.
func firstOf(list []uint32) mem.Addr {
	if list == nil {
		return mem.Of(&counting)
	}
	return mem.Of(&list[0])
}

func (l line) indexOf(i int) uintptr { return uintptr(*(*uint32)(unsafe.Add(l.index, 4*i))) }

func (l line) at(i int) mem.Addr {
	return unsafe.Add(l.base, uintptr(*(*uint32)(unsafe.Add(l.index, 4*i)))*l.stride)
}

// The fill functions write one pointer for each of the first n entities of a line, starting at the address to, step
// bytes apart. Each is a separate function so that it has all the registers to itself. They write four pointers at a
// time, because pointers that are assigned together share one write barrier.

//go:noinline
func fillAdjacent(to mem.Addr, step uintptr, n int, from line) {
	i, stride := uintptr(0), from.stride
	for ; i+4 <= uintptr(n); i += 4 {
		first := mem.Add(from.base, i*stride)
		third := mem.Add(first, 2*stride)
		putFour(mem.Add(to, i*step), step, first, mem.Add(first, stride), third, mem.Add(third, stride))
	}
	for ; i < uintptr(n); i++ {
		*mem.Field[mem.Addr](to, i*step) = mem.Add(from.base, i*stride)
	}
}

//go:noinline
func fillListed(to mem.Addr, step uintptr, n int, from line) {
	i := 0
	for ; i+4 <= n; i += 4 {
		putFour(mem.Add(to, uintptr(i)*step), step, from.at(i), from.at(i+1), from.at(i+2), from.at(i+3))
	}
	for ; i < n; i++ {
		*mem.Field[mem.Addr](to, uintptr(i)*step) = from.at(i)
	}
}

//go:noinline
func fillFromFields(to mem.Addr, step uintptr, n int, from line) {
	field := func(i int) mem.Addr { return *mem.As[mem.Addr](from.at(i)) }
	i := 0
	for ; i+4 <= n; i += 4 {
		putFour(mem.Add(to, uintptr(i)*step), step, field(i), field(i+1), field(i+2), field(i+3))
	}
	for ; i < n; i++ {
		*mem.Field[mem.Addr](to, uintptr(i)*step) = field(i)
	}
}

// fillIDs is like the other fill functions, but copies the IDs that the line locates.
//
//go:noinline
func fillIDs(to mem.Addr, step uintptr, n int, from line) {
	for i := range n {
		*mem.Field[ids.ID](to, uintptr(i)*step) = *mem.As[ids.ID](from.at(i))
	}
}

func putFour(to mem.Addr, step uintptr, a, b, c, d mem.Addr) {
	second, third := unsafe.Add(to, step), unsafe.Add(to, 2*step)
	fourth := unsafe.Add(third, step)
	*(*mem.Addr)(to), *(*mem.Addr)(second), *(*mem.Addr)(third), *(*mem.Addr)(fourth) = a, b, c, d
}
