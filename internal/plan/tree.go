package plan

import (
	"errors"
	"fmt"
	"sync"
)

// Copying or encoding a value follows every path through it. If several pointers or slices lead to the same part, as in
// a grid of cells that each point at two neighbours, the number of paths can be exponential. The checks in this file
// run first and refuse such a value. Their cost is at most a constant multiple of the value's size.

var errNoTree = errors.New("is reached by more than one way, or contains itself; what an entity owns must be a tree, " +
	"so link such data by IDs or indexes")

const (
	// unwatchedWork is how many elements are walked before the check begins to remember which it has seen. So small
	// values do not pay for that.
	unwatchedWork = 1024
	// maxRepeats bounds the elements walked, as a multiple of the number of distinct elements.
	maxRepeats = 64
)

// CheckPaths returns an error if following every path through v would visit its parts far too often: more than
// maxRepeats times each, on average. Only recursive types are checked.
func (v Value) CheckPaths(scope Scope) error {
	if !v.Type.holds(scope, recursive) {
		return nil
	}
	return v.countPaths(walk{scope: scope, wants: recursive}, false)
}

// checkTree returns an error if, within any one member of v, the same owning pointer is reached twice.
func (v Value) checkTree() error {
	w := walk{scope: Spawned, wants: anOwner}
	if v.Type.Kind != Struct {
		return v.countPaths(w, true)
	}
	for i := range v.Type.Members {
		f := &v.Type.Members[i]
		if member := v.Field(f); w.enters(f) && !member.Absent() {
			if err := member.countPaths(w, true); err != nil {
				return fmt.Errorf("in the field %s, %w", f.Name, err)
			}
		}
	}
	return nil
}

// A pathCounter is the job of CheckPaths and checkTree.
type pathCounter struct {
	onlyTrees  bool // an owning pointer may not be met twice
	seen       map[extent]bool
	work, size int // how many elements have been walked, and how many of those were distinct
}

var pathCounters = sync.Pool{New: func() any { return &pathCounter{seen: map[extent]bool{}} }}

func (v Value) countPaths(w walk, onlyTrees bool) error {
	c := pathCounters.Get().(*pathCounter)
	*c = pathCounter{onlyTrees: onlyTrees, seen: c.seen}
	w.job = c
	err := w.value(v, v)
	if len(c.seen) <= unwatchedWork { // a larger map would be slow to clear for every small value after it
		clear(c.seen)
		pathCounters.Put(c)
	}
	return err
}

func (c *pathCounter) visit(w walk, v, _ Value) (descend bool, err error) {
	if v.Type.isOpaque() {
		return false, nil
	}
	v = v.Structure()
	switch kind := v.Type.Kind; {
	case kind == Struct, kind == Array:
		return v.Type.holds(w.scope, w.wants), nil
	case !v.Type.holds(w.scope, aContainer) || v.IsNil():
		return false, nil
	case kind == Interface:
		return true, nil
	case !c.count(v):
		return false, fmt.Errorf("a %v %w", v.Type.Go, errNoTree)
	case !v.Type.Elem.holds(w.scope, w.wants):
		return false, nil
	case kind == Map:
		return false, w.deeper().mapValues(v)
	}
	return true, nil
}

// count notes a slice, a map or an owning pointer, and reports whether the walk may go on.
func (c *pathCounter) count(v Value) bool {
	isPointer := v.Type.Kind == Pointer
	elements := 1
	if !isPointer && v.Type.Elem.holds(Whole, recursive|anOwner) { // other elements cannot lead to more paths
		elements += v.Reflect().Len()
	}
	c.work += elements
	mustBeNew := c.onlyTrees && isPointer && v.Type.Elem.Size > 0
	if c.work < unwatchedWork && !mustBeNew {
		c.size = c.work
		return true
	}
	e := extentOf(v)
	if c.seen[e] {
		return !mustBeNew && c.work <= maxRepeats*c.size
	}
	c.seen[e] = true
	c.size += elements
	return true
}
