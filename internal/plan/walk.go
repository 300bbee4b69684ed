package plan

import (
	"errors"
	"fmt"
)

// MaxDepth bounds how deeply slices, maps, and owning pointers and interfaces may nest. It applies to every operation
// that follows all of them.
const MaxDepth = 1000

// TooDeep returns the error for a value of type t that passes MaxDepth.
func (t *Type) TooDeep() error { return fmt.Errorf("a %v %w", t.Go, ErrTooDeep) }

// ErrTooDeep is wrapped by the result of TooDeep.
var ErrTooDeep = fmt.Errorf(
	"is nested more than %d deep, or contains itself; link such data by IDs or indexes", MaxDepth)

var errDiffer = errors.New("the values differ")

// A walk traverses two values of one type in step, and calls its job for each pair of parts. It goes through the fields
// that are in its scope, arrays, slices, sidecars, columns, and owning pointers and interfaces. A job that needs only
// one value passes that value as both. The walk follows sidecar and column fields, so they must hold pointers that the
// store has set.
type walk struct {
	scope Scope
	wants trait // if not 0, fields that hold none of these traits are skipped
	depth int
	job   job
}

// A job is the operation that a walk carries out, such as comparing or copying.
type job interface {
	// visit is called for each pair of values, and reports whether the walk should descend into their parts. For a type
	// that marshals itself, those are the parts of its Structure. The walk never descends into a map, since the entries
	// of two maps cannot be paired by position. The job has to do that itself.
	visit(w walk, a, b Value) (descend bool, err error)
}

// deeper returns the walk for what is inside a container.
func (w walk) deeper() walk {
	w.depth++
	return w
}

func (w walk) value(a, b Value) error {
	if w.depth > MaxDepth && a.Type.Deep(w.scope) {
		return a.Type.TooDeep()
	}
	descend, err := w.job.visit(w, a, b)
	if !descend || err != nil {
		return err
	}
	switch a.Type.Structure.Kind {
	case Struct:
		return w.fields(a, b)
	case Array:
		return w.elements(a.List(), b.List())
	case Slice:
		return w.deeper().elements(a.List(), b.List())
	case Pointer, Interface:
		if !a.IsNil() { // a job asks to descend only if a and b hold the same type
			return w.deeper().value(a.Held(), b.Held())
		}
	}
	return nil
}

func (w walk) fields(a, b Value) error {
	for i := range a.Type.Fields {
		f := &a.Type.Fields[i]
		if !w.enters(f) {
			continue
		}
		inA, inB := a.Field(f), b.Field(f)
		if inA.Absent() != inB.Absent() {
			return errDiffer
		}
		if inA.Absent() {
			continue
		}
		if err := w.value(inA, inB); err != nil {
			return err
		}
	}
	return nil
}

func (w walk) enters(f *Field) bool {
	return f.In(w.scope) && (w.wants == 0 || f.Type.holds(w.scope, w.wants)) && f.Name != "_"
}

func (w walk) elements(a, b List) error {
	for i := range a.Len {
		if err := w.value(a.At(i), b.At(i)); err != nil {
			return err
		}
	}
	return nil
}
