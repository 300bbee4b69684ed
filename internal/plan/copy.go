package plan

import (
	"sync"
)

// Unshare turns a copy that was made by assignment into one that shares nothing that is in a scope. A slice keeps its
// spare capacity, up to its length or maxSpare bytes, whichever is more. After an error the value is still valid, but
// partly shared.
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

// Adopt is Unshare for what a spawn takes from its template. It leaves alone the values that the template's sidecar and
// column fields point at, and refuses own values that are no tree.
func (v Value) Adopt() error {
	if v.Type.Owns() {
		if err := v.checkTree(); err != nil {
			return err
		}
	}
	v.copyIndirect(func(f *Field) bool { return f.In(Spawned) && f.Type.Deep(Spawned) })
	return v.Unshare(Spawned)
}

// Isolate has a copy that was made by assignment share only what is behind references, and keep no spare capacity.
func (v Value) Isolate() error { return v.IsolateIn(Whole) }

// IsolateIn is Isolate for the slices, maps and own values that are in a scope.
func (v Value) IsolateIn(scope Scope) error {
	v.copyIndirect(func(*Field) bool { return true })
	return v.unshare(scope, false)
}

// copyIndirect points some of the sidecar and column fields at copies, by assignment, of their values.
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

// Clone returns a copy that is isolated.
func (v Value) Clone() (Value, error) {
	clone := v.Copy()
	return clone, clone.Isolate()
}
