// Package form turns entities into images, which are the bytes that replication sends of them, and images back into
// entities. It also finds the entities whose images have changed. Whatever can fail raises a fault.
package form

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// A node says how the values of one type are sent. It never changes, and may refer to itself.
type node struct {
	*plan.Type
	step      float64 // if not 0, what its floats are rounded to
	key, elem *node
	fields    []field
	// padded is set for a struct or an array that may have nothing to send. It sends a zero byte, so that a count is never larger than what follows it.
	padded bool
	// exact is set if a value's image says all about it, for any peer. A client keeps such a slice or map while its image stays the same.
	exact bool

	own, sum uint64 // hashes of what the node itself says, and of that with all below it
}

type field struct {
	*plan.Field
	value *node
}

type nodeKey struct {
	typ  *plan.Type
	step float64
}

// A builder makes the nodes of one type.
type builder struct{ nodes map[nodeKey]*node }

func (b *builder) of(t *plan.Type, step float64) *node {
	t = t.As(plan.Sent)
	if !t.HoldsFloats() || t.Kind == plan.Marshalled {
		step = 0
	}
	if n := b.nodes[nodeKey{t, step}]; n != nil {
		return n
	}
	n := &node{Type: t, step: step}
	if b.nodes == nil {
		b.nodes = map[nodeKey]*node{}
	}
	b.nodes[nodeKey{t, step}] = n
	switch t.Kind {
	case plan.Map:
		n.key = b.of(t.Key, 0)
		n.elem = b.of(t.Elem, step)
	case plan.Array, plan.Slice, plan.Pointer:
		n.elem = b.of(t.Elem, step)
		n.padded = t.Kind == plan.Array && t.Len == 0
	case plan.Struct:
		n.padded = true
		stored := t.Stored(plan.Sent)
		for i := range stored {
			f := &stored[i]
			n.fields = append(n.fields, field{f, b.of(f.Type, cmp.Or(f.Step, step))})
			n.padded = n.padded && f.Private
		}
	}
	return n
}

func (f field) at(p mem.Addr) mem.Addr { return f.value.At(p).Field(f.Field).Addr() }

func (n *node) hasPrivate() bool {
	return slices.ContainsFunc(n.fields, func(f field) bool { return f.Private })
}

// holds reports whether match is true for n or for any node below it.
func (n *node) holds(match func(*node) bool, seen map[*node]bool) bool {
	if n == nil || seen[n] {
		return false
	}
	seen[n] = true
	return match(n) || n.key.holds(match, seen) || n.elem.holds(match, seen) ||
		slices.ContainsFunc(n.fields, func(f field) bool { return f.value.holds(match, seen) })
}

// finish completes the nodes.
func (b *builder) finish() {
	b.addUp()
	for _, n := range b.nodes {
		n.exact = !n.holds(func(n *node) bool {
			return n.step > 0 || n.hasPrivate() || slices.Contains([]plan.Kind{plan.ID, plan.Interface, plan.Marshalled}, n.Kind)
		}, map[*node]bool{})
	}
}

// A concrete is a type that an own interface holds.
type concrete struct {
	tag
	*node
}

var concretes sync.Map // from nodeKey to *concrete

func concreteOf(s *plan.Type, step float64) *concrete {
	if c, known := concretes.Load(nodeKey{s, step}); known {
		return c.(*concrete)
	}
	var b builder
	fault.Check(s.CheckConcrete(plan.Sent))
	c := &concrete{node: b.of(s, step)}
	b.finish()
	c.tag = newTag(s.SavedName(), c.sum)
	concretes.Store(nodeKey{s, step}, c)
	return c
}

// maxSteps bounds the multiples of a step that are sent as such. Past it, a float has no fraction of a step to lose.
const maxSteps = 1 << 52

// multiple returns n steps. For a step such as 0.01 it divides by 100, which gives the float that is nearest to the decimal.
func multiple(n int64, step float64) float64 {
	if perUnit := math.Round(1 / step); perUnit > 1 && 1/perUnit == step {
		return float64(n) / perUnit
	}
	return float64(n) * step
}
