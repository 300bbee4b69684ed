package describe

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"

	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

const (
	maxDepth    = 10
	maxElements = 32
	maxString   = 200
	// sharedBudget is the upper limit on an entity's budget. When the entity's own data is not being cut, this budget
	// is spent only on data behind plain pointers.
	sharedBudget = 4000
)

// A walker turns values into nodes.
type walker struct {
	w        *world.World
	style    Style
	budget   int
	uncut    bool // the limits and the budget do not apply
	visiting map[visit]bool
}

// A visit identifies a pointer, slice or map on the way to the current value. Meeting a visit again means a cycle.
type visit struct {
	at  uintptr
	typ reflect.Type
	len int
}

// A place is where a value is in its entity.
type place struct {
	path     string
	depth    int
	settable bool // the value is the entity's own, and has an address
	boxed    bool // it would be settable, but is held by an interface
}

func (p place) inside(step string) place {
	p.path += step
	p.depth++
	return p
}

// shared returns the place of a value behind a plain pointer or interface. Such a value is not part of the entity, so
// it cannot be set.
func (p place) shared() place { return place{path: p.path, depth: p.depth + 1} }

func (d *walker) value(v plan.Value, at place) Node {
	n := d.unkeyed(v, at)
	n.Key = cmp.Or(n.Key, at.path)
	if v.Type.Validates {
		n.judges = append(n.judges, v)
	}
	return n
}

func (d *walker) unkeyed(v plan.Value, at place) Node {
	if !d.uncut {
		d.budget--
	}
	switch t := v.Type; {
	case isLeaf(t):
		return d.leaf(v, at)
	case t.Kind.CanBeNil() && v.IsNil():
		return Node{Text: "nil"}
	case at.depth >= maxDepth && !d.uncut, at.depth > 10*plan.MaxDepth:
		return Node{Text: "… (too deep)"}
	case t.Kind == plan.Struct:
		return d.fields(v, at)
	case t.Kind == plan.Array:
		return d.elements(v.List(), at)
	case t.Go.Kind() == reflect.Interface:
		return d.held(v, at)
	case t.Kind == plan.Reference && t.Go.Kind() != reflect.Pointer:
		return Node{Text: t.Go.String()}
	}
	return d.follow(v, at)
}

func (d *walker) leaf(v plan.Value, at place) Node {
	limit := maxString
	if d.uncut {
		limit = noLimit
	}
	n := Node{Number: v.Type.Structure.Kind.IsReal(), IsString: v.Type.Kind == plan.String}
	if v.Type.IsID() {
		n = d.style.Reference(d.w, *v.ID())
	} else {
		n.Text = d.style.spell(v, limit)
	}
	if at.settable {
		n.offerToSet(v, at.path)
	}
	return n
}

func (d *walker) fields(v plan.Value, at place) Node {
	n, members := Node{Parts: []Node{}}, v.Type.Members
	for i := range members {
		if d.budget <= 0 && !d.uncut {
			return n.cut(len(members) - i)
		}
		f := &members[i]
		field := v.Field(f)
		// Outside the store, a sidecar or column field is an ordinary pointer.
		if f.Storage == plan.Sidecar || field.Absent() {
			field = v.Declared(f)
		}
		if f.Embedded && len(members) == 1 { // a wrapper such as struct{ Gauge[int] } adds nothing to read
			return d.value(field, at.inside(""))
		}
		part := d.value(field, at.inside("."+f.Name))
		part.Name = f.Name
		n.Parts = append(n.Parts, part)
	}
	return n
}

func (d *walker) elements(list plan.List, at place) Node {
	n := Node{Parts: []Node{}, List: true}
	for i := range list.Len {
		if d.enough(i) {
			return n.cut(list.Len - i)
		}
		index := "[" + strconv.Itoa(i) + "]"
		part := d.value(list.At(i), at.inside(index))
		part.Name = index
		n.Parts = append(n.Parts, part)
	}
	return n
}

// enough reports whether a list or a map must be cut, given how many of its elements have been listed.
func (d *walker) enough(listed int) bool { return !d.uncut && (listed >= maxElements || d.budget <= 0) }

func (n Node) cut(left int) Node {
	n.Parts = append(n.Parts, Node{Text: fmt.Sprintf("… and %d more", left)})
	return n
}

// held describes an interface that is not nil.
func (d *walker) held(v plan.Value, at place) Node {
	var n Node
	concrete := v.Reflect().Elem()
	if v.Type.Kind == plan.Interface {
		at.boxed = at.settable || at.boxed
		at.settable = false
		n = d.value(v.Held(), at)
	} else {
		copied := plan.Of(concrete.Type()).At(nil).Copy()
		copied.Reflect().Set(concrete)
		n = d.value(copied, at.shared())
	}
	n.Text = "(" + concrete.Type().String() + ") " + n.Text
	return n
}

// follow describes what a pointer, a slice or a map refers to.
func (d *walker) follow(v plan.Value, at place) Node {
	key := visit{at: v.Reflect().Pointer(), typ: v.Type.Go}
	if v.Type.Kind == plan.Slice {
		key.len = v.List().Len
	}
	if d.visiting[key] {
		d.uncut = false // start cutting, since cyclic data can have too many paths to list
		return Node{Text: "… (cycle)"}
	}
	if d.visiting == nil {
		d.visiting = map[visit]bool{}
	}
	d.visiting[key] = true
	defer delete(d.visiting, key)

	switch v.Type.Kind {
	case plan.Slice:
		return d.elements(v.List(), at)
	case plan.Map:
		return d.entries(v, at)
	case plan.Pointer:
		at.settable = at.settable || at.boxed
		return d.value(v.Held(), at).behindPointer()
	}
	if isGuarded(v.Type.Go.Elem()) {
		return Node{Text: v.Type.Go.String() + " (holds a lock, so not followed)"}
	}
	// Data behind a plain pointer is not part of the entity, and may be a whole level that all entities share. So it is
	// always subject to the limits.
	uncut := d.uncut
	d.uncut = false
	n := d.value(plan.ValueOf(v.Reflect().Elem()), at.shared())
	d.uncut = uncut
	n.Shared = true
	return n.behindPointer()
}

func (n Node) behindPointer() Node {
	n.Text = "&" + n.Text
	return n
}

// isGuarded reports whether t contains a type from sync or sync/atomic. That suggests that other goroutines may be
// writing to it, so reading it would be a data race.
func isGuarded(t reflect.Type) bool {
	if t.PkgPath() == "sync" || t.PkgPath() == "sync/atomic" {
		return true
	}
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if isGuarded(f.Type) {
				return true
			}
		}
	}
	return false
}
