package describe

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

const (
	maxDepth    = 10
	maxElements = 32
	maxString   = 200
	// maxSorted bounds the maps that are listed: even their first keys take a sort of all.
	maxSorted = 512
	// sharedBudget bounds every budget. Where nothing is cut, it is spent only on what lies behind pointers.
	sharedBudget = 4000
)

type walker struct {
	w        *world.World
	style    Style
	budget   int
	uncut    bool // the limits and the budget do not apply
	visiting map[visit]bool
}

// A visit is a pointer, slice or map on the way to the current value.
type visit struct {
	at  uintptr
	typ reflect.Type
	len int
}

type place struct {
	path     string
	depth    int
	settable bool // the value is the entity's own, and has an address
	owning   bool // it is in a field that is tagged own
	boxed    bool // it would be settable, but is held by an interface
}

func (p place) inside(step string) place {
	p.path, p.depth = p.path+step, p.depth+1
	return p
}

// inField is inside for a field of a struct.
func (p place) inField(f *shape.Field) place {
	p.owning = f.Tags.Own
	return p.inside("." + f.Name)
}

func (p place) shared() place { return place{path: p.path, depth: p.depth + 1} }

// value describes v, which is addressable and not read-only.
func (d *walker) value(v reflect.Value, at place) Node {
	n := d.unkeyed(v, at)
	n.Key = cmp.Or(n.Key, at.path)
	return n
}

func (d *walker) unkeyed(v reflect.Value, at place) Node {
	if !d.uncut {
		d.budget--
	}
	n, isLeaf := d.leaf(v)
	switch {
	case isLeaf:
		if at.settable && n.value.IsValid() {
			n.Path = at.path
		} else {
			n.Input = ""
		}
		return n
	case at.depth >= maxDepth && !d.uncut, at.depth > 10*shape.MaxDepth:
		return Node{Text: "… (too deep)"}
	case v.Kind() == reflect.Struct:
		return d.fields(v, at)
	case v.Kind() == reflect.Array:
		return d.elements(v, at)
	case v.IsNil():
		return Node{Text: "nil"}
	case v.Kind() == reflect.Interface:
		if at.boxed, at.settable = at.settable || at.boxed, false; !at.owning {
			at = at.shared()
		}
		n = d.value(addressable(v.Elem()), at)
		n.Text = "(" + v.Elem().Type().String() + ") " + n.Text
		return n
	default:
		return d.follow(v, at)
	}
}

// idIn returns the ID that is v, an addressable value of that class.
func idIn(v reflect.Value) *ids.ID { return (*ids.ID)(v.Addr().UnsafePointer()) }

func (d *walker) leaf(v reflect.Value) (n Node, ok bool) {
	if shape.Of(v.Type()).Class == shape.ID {
		n = d.style.Reference(d.w, *idIn(v))
		n.Input, n.value = idIn(v).String(), v
		return n, true
	}
	switch v.Kind() {
	case reflect.Struct:
		if shape.Of(v.Type()).Class != shape.Time {
			return n, false
		}
		t, _ := reflect.TypeAssert[time.Time](v.Convert(reflect.TypeFor[time.Time]()))
		return Node{Text: t.Format(time.RFC3339Nano)}, true
	case reflect.Array, reflect.Slice, reflect.Map, reflect.Pointer, reflect.Interface:
		return n, false
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		if v.IsNil() {
			return Node{Text: "nil"}, true
		}
		return Node{Text: v.Type().String()}, true
	case reflect.String:
		limit := maxString
		if d.uncut {
			limit = v.Len()
		}
		n.Text, n.IsString, n.value, n.TooLong = d.style.quote(v.String(), limit), true, v, v.Len() > MaxInput
		if !n.TooLong {
			n.Input, n.Quoted = inputFor(v.String())
		}
		return n, true
	}
	n.Input, n.value, n.Number = shape.FormatNumber(v), v, v.CanInt() || v.CanUint() || v.CanFloat()
	if n.Text = n.Input; v.Type().Implements(reflect.TypeFor[fmt.Stringer]()) {
		// fmt survives a String method that panics.
		n.Text += " (" + strings.Trim(d.style.quote(fmt.Sprint(v.Interface()), 60), `"`) + ")"
	}
	return n, true
}

func (d *walker) fields(v reflect.Value, at place) Node {
	n, s := Node{Parts: []Node{}}, shape.Of(v.Type())
	for i, f := range s.Own {
		if d.budget <= 0 && !d.uncut {
			return n.cut(len(s.Own) - i)
		}
		field := f.Declared(v.Addr().UnsafePointer())
		if f.Storage == shape.Column && !field.IsNil() {
			field = field.Elem()
		}
		part := d.value(field, at.inField(&f))
		if f.Embedded && len(s.Own) == 1 {
			part.Key = at.path
			return part // a wrapper such as struct{ Gauge[int] } adds nothing to read
		}
		part.Name = f.Name
		n.Parts = append(n.Parts, part)
	}
	return n
}

func (d *walker) elements(v reflect.Value, at place) Node {
	n := Node{Parts: []Node{}, List: true}
	for i := range v.Len() {
		if d.enough(i) {
			return n.cut(v.Len() - i)
		}
		index := "[" + strconv.Itoa(i) + "]"
		part := d.value(v.Index(i), at.inside(index))
		part.Name = index
		n.Parts = append(n.Parts, part)
	}
	return n
}

// enough reports whether a list or map must be cut after so many members.
func (d *walker) enough(listed int) bool { return !d.uncut && (listed >= maxElements || d.budget <= 0) }

func (n Node) cut(left int) Node {
	n.Parts = append(n.Parts, Node{Text: fmt.Sprintf("… and %d more", left)})
	return n
}

// follow describes what a pointer, slice or map refers to.
func (d *walker) follow(v reflect.Value, at place) Node {
	key := visit{at: v.Pointer(), typ: v.Type()}
	if v.Kind() == reflect.Slice {
		key.len = v.Len()
	}
	if d.visiting[key] {
		d.uncut = false // the ways through cyclic data can be too many to list
		return Node{Text: "… (cycle)"}
	}
	if d.visiting == nil {
		d.visiting = map[visit]bool{}
	}
	d.visiting[key] = true
	defer delete(d.visiting, key)

	switch {
	case v.Kind() == reflect.Slice:
		return d.elements(v, at)
	case v.Kind() == reflect.Map:
		return d.entries(v, at)
	case at.owning:
		at.settable = at.settable || at.boxed
		n := d.value(v.Elem(), at)
		n.Text = "&" + n.Text
		return n
	case isGuarded(v.Type().Elem()):
		return Node{Text: v.Type().String() + " (holds a lock, so not followed)"}
	}
	// What is behind a pointer is not the entity's, and may be a whole level that all entities share.
	uncut := d.uncut
	d.uncut = false
	n := d.value(v.Elem(), at.shared())
	d.uncut = uncut
	n.Text = "&" + n.Text
	return n
}

// isGuarded reports whether other goroutines may be writing a t, to judge by the locks in it.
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

func (d *walker) entries(v reflect.Value, at place) Node {
	if !d.uncut && (v.Len() > maxSorted || v.Len() > 8*d.budget) {
		return Node{Text: fmt.Sprintf("… (a map of %d entries, too many to list)", v.Len())}
	}
	// Keys and ties are described apart, so that map order cannot decide what the budget is spent on.
	brief := func(style Style, v reflect.Value) string {
		apart := walker{w: d.w, style: style, budget: 8, uncut: d.uncut, visiting: d.visiting}
		n := apart.value(addressable(v), place{depth: max(at.depth+1, maxDepth-2)})
		return n.Line()
	}
	type entry struct {
		name       string
		key, value reflect.Value
	}
	var entries []entry
	for key, value := range v.Seq2() {
		entries = append(entries, entry{brief(d.style, key), key, value})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if order := cmp.Or(compareNumbers(a.key, b.key), cmp.Compare(a.name, b.name)); order != 0 {
			return order
		}
		return cmp.Compare(brief(d.style, a.value), brief(d.style, b.value))
	})
	n := Node{Parts: []Node{}}
	if !d.uncut {
		d.budget -= len(entries) / 8
	}
	for i, e := range entries {
		if d.enough(i) {
			return n.cut(len(entries) - i)
		}
		index := e.name
		if d.style == Page && e.key.Kind() == reflect.Struct { // which stays the same if it names an entity that dies
			index = brief(Bare, e.key)
		}
		part := d.value(addressable(e.value), place{path: at.path + "[" + index + "]", depth: at.depth + 1, owning: at.owning})
		part.Name = e.name
		n.Parts = append(n.Parts, part)
	}
	return n
}

func compareNumbers(a, b reflect.Value) int {
	switch {
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	default:
		return 0
	}
}

func addressable(v reflect.Value) reflect.Value {
	own := reflect.New(v.Type()).Elem()
	own.Set(v)
	return own
}
