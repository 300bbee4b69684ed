package plan

import (
	"sync"
)

// Unshare turns v, a copy that was made by assignment, into a deep copy: afterwards no part of v that is in the scope
// shares memory with the original. A slice keeps its spare capacity, up to its length or maxSpare bytes, whichever is
// more. After an error v is still valid, but is partly shared.
func (v Value) Unshare(scope Scope) error { return v.unshare(scope, true) }

const maxSpare = 4096

func (v Value) unshare(scope Scope, keepSpare bool) error {
	if !v.Type.Deep(scope) {
		return nil
	}
	if err := v.CheckPaths(scope); err != nil {
		return err
	}
	c := copiers.Get().(*Copier)
	c.Scope = scope
	c.keepSpare = keepSpare
	err := c.Unshare(v)
	copiers.Put(c)
	return err
}

var copiers = sync.Pool{New: func() any { return new(Copier) }}

// Adopt is Unshare for the template of a spawn, in the scope Spawned. It does not write to the values that the
// template's sidecar and column fields point at: if such a value needs unsharing, the field is first pointed at a copy.
// Adopt returns an error if the values in a field tagged own do not form a tree.
func (v Value) Adopt() error {
	if v.Type.Owns() {
		if err := v.checkTree(); err != nil {
			return err
		}
	}
	v.copyIndirect(func(f *Field) bool { return f.In(Spawned) && f.Type.Deep(Spawned) })
	return v.Unshare(Spawned)
}

// Isolate turns v, a copy that was made by assignment, into a deep copy with its own sidecar and column values.
// Afterwards v shares only what is behind fields of the kind Reference. Its slices keep no spare capacity.
func (v Value) Isolate() error { return v.IsolateIn(Whole) }

// IsolateIn is like Isolate, but copies only the slices, maps and owned values that are in the scope.
func (v Value) IsolateIn(scope Scope) error {
	v.copyIndirect(func(*Field) bool { return true })
	return v.unshare(scope, false)
}

// copyIndirect points each non-nil sidecar or column field for which isWanted is true at a shallow copy of its value.
func (v Value) copyIndirect(isWanted func(*Field) bool) {
	for _, fields := range [...][]Field{v.Type.Sidecars, v.Type.Columns} {
		for i := range fields {
			f := &fields[i]
			if inner := v.Field(f); !inner.Absent() && isWanted(f) {
				v.Declared(f).Point(inner.Copy())
			}
		}
	}
}

// Clone returns a deep copy of v: a Copy on which Isolate has been called.
func (v Value) Clone() (Value, error) {
	clone := v.Copy()
	return clone, clone.Isolate()
}
