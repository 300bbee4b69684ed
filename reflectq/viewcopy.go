package reflectq

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// A term that a view holds by value must be up to date, so it is copied at the entity's turn, not when the batch is
// filled. The copying of each such term is split into moves of a fixed size. The entity's record holds the source
// address of each move.

// A copyPlan lists the moves of one view. The moves are derived from the view's own type, so each move stays within the
// view, and only moves of the kind movePointer write to words that the garbage collector treats as pointers.
type copyPlan struct {
	moves []move // sorted by kind
	copier
}

// A move copies part of one term.
type move struct {
	kind     moveKind
	term     int
	from, to uintptr // the offset of the part in the term, and in the view
}

func (m move) shifted(by uintptr) move { return move{term: m.term, from: m.from + by, to: m.to + by} }

type moveKind int

const (
	move16 moveKind = iota // the number in each name is the size of the move in bytes
	move8
	move4
	move1
	move128
	movePointer
	moveKinds
)

var moveSizes = [...]uintptr{move16: 16, move8: 8, move4: 4, move1: 1, move128: 128}

// add adds the moves that copy a value of type t.
func (p *copyPlan) add(t *plan.Type, at move) {
	switch {
	case t.PointerFree:
		p.addBytes(t.Size, at)
	case t.Go.Kind() == reflect.Struct:
		for _, f := range t.Fields {
			p.add(f.Declared, at.shifted(f.Offset))
		}
	case t.Go.Kind() == reflect.Array:
		for i := range uintptr(t.Go.Len()) {
			p.add(t.Elem, at.shifted(i*t.Elem.Size))
		}
	case t.Go.Kind() == reflect.Interface:
		p.addMove(movePointer, at)
		p.addMove(movePointer, at.shifted(mem.WordSize))
	default: // one pointer, which in a string or a slice is followed by the length and any capacity
		p.addMove(movePointer, at)
		p.addBytes(t.Size-mem.WordSize, at.shifted(mem.WordSize))
	}
}

func (p *copyPlan) addBytes(size uintptr, at move) {
	for _, kind := range []moveKind{move128, move16, move8, move4, move1} {
		for step := moveSizes[kind]; size >= step; size -= step {
			p.addMove(kind, at)
			at = at.shifted(step)
		}
	}
}

func (p *copyPlan) addMove(kind moveKind, m move) {
	m.kind = kind
	p.moves = append(p.moves, m)
}

// finish sorts the moves by kind and fills in the copier. Sources is the offset from the view to the source addresses
// in the view's record.
func (p *copyPlan) finish(sources uintptr) {
	slices.SortStableFunc(p.moves, func(a, b move) int { return cmp.Compare(a.kind, b.kind) })
	targets := make([]uintptr, len(p.moves)+1)
	for i, m := range p.moves {
		targets[i] = m.to
		for kind := m.kind; kind < moveKinds; kind++ {
			p.ends[kind] = uintptr(i + 1)
		}
	}
	p.sources, p.targets = sources, mem.Of(&targets[0])
}

// A copier is a copyPlan in the form that a loop carries.
type copier struct {
	ends    [moveKinds]uintptr // for each kind, the index after its last move
	sources uintptr            // the offset from the view to the moves' source addresses in the record
	targets unsafe.Pointer     // the first element of a []uintptr with each move's target offset in the view
}

// refresh copies the current values of the by-value terms into the view of one record. It is inlined into the loop, and
// makes no function call.
func (c *copier) refresh(view unsafe.Pointer) {
	mem.Inline(func() bool {
		i, m := uintptr(0), moves{view, unsafe.Add(view, c.sources), c.targets}
		for ; i < c.ends[move16]; i++ {
			*(*[16]byte)(m.to(i)) = *(*[16]byte)(m.from(i))
		}
		for ; i < c.ends[move8]; i++ {
			*(*[8]byte)(m.to(i)) = *(*[8]byte)(m.from(i))
		}
		for ; i < c.ends[move4]; i++ {
			*(*[4]byte)(m.to(i)) = *(*[4]byte)(m.from(i))
		}
		for ; i < c.ends[movePointer]; i++ {
			switch {
			case i < c.ends[move1]:
				*(*byte)(m.to(i)) = *(*byte)(m.from(i))
			case i < c.ends[move128]:
				part := *(*[128]byte)(m.from(i)) // a temporary, which the compiler knows cannot overlap the target
				*(*[128]byte)(m.to(i)) = part
			default:
				*(*unsafe.Pointer)(m.to(i)) = *(*unsafe.Pointer)(m.from(i))
			}
		}
		return true
	})
}

// moves finds the source and the target of each move of one record.
type moves struct{ view, sources, targets unsafe.Pointer }

func (m moves) from(i uintptr) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Add(m.sources, i*mem.WordSize))
}

func (m moves) to(i uintptr) unsafe.Pointer {
	return unsafe.Add(m.view, *(*uintptr)(unsafe.Add(m.targets, i*mem.WordSize)))
}
