// Package form turns entities into images, which are the bytes that replication sends of them, and images back into
// entities. It also finds the entities whose images have changed. Whatever can fail raises a fault.
package form

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/shape"
)

// A node says how the values of one type are sent. It never changes, and may refer to itself.
type node struct {
	*schema.Type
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
	*schema.Field
	value *node
}

type nodeKey struct {
	shape *shape.Shape
	step  float64
}

// A builder makes the nodes of one type.
type builder struct{ nodes map[nodeKey]*node }

// of returns the node of a type that is at the given path.
func (b *builder) of(t *schema.Type, step float64, path string) *node {
	if !t.Go.HoldsFloats() {
		step = 0
	}
	if n := b.nodes[nodeKey{t.Go, step}]; n != nil {

		return n
	}
	n := &node{Type: structureIfNeeded(t, step, path), step: step}
	if b.nodes == nil {
		b.nodes = map[nodeKey]*node{}
	}
	b.nodes[nodeKey{t.Go, step}] = n
	if n.Key != nil {
		n.key = b.of(n.Key, 0, path)
		if n.key.holds(func(n *node) bool { return n.Go.Holder || n.hasPrivate() || n.step > 0 }, map[*node]bool{}) {
			schema.Raise("%s: a key of %v has a field tagged own, private or step=, so two keys could become one; use a plain key", path, n.Go.Type)
		}
	}
	if n.Elem != nil {
		n.elem = b.of(n.Elem, step, path)
	}
	n.padded = n.Kind == schema.Struct || n.Kind == schema.Array && n.Len == 0
	for i := range n.Fields {
		f := &n.Fields[i]

		n.fields, n.padded = append(n.fields, field{f, b.of(f.Type, cmp.Or(f.Step, step), path+"."+f.Name)}), n.padded && f.Private
	}
	return n
}

// structureIfNeeded passes over a type's own marshalling if that would hide something that is translated, rounded or kept back.
func structureIfNeeded(t *schema.Type, step float64, path string) *schema.Type {
	if t.Kind != schema.Binary && t.Kind != schema.Text {
		return t
	}
	needed := step > 0 || t.Go.HoldsIDs(shape.Synced)
	t.Go.Walk(func(_ string, f *shape.Field) bool {
		needed = needed || f.Private || f.Step > 0
		return true
	})
	if !needed {
		return t
	}
	if t.Plain() == nil {
		schema.Raise("%s: %v marshals itself, which would hide its IDs, private fields or steps, and it has a field that cannot be sent otherwise; "+
			"tag that one `entity:\"nosave\"`, or move the others out", path, t.Go.Type)
	}
	return t.Plain()
}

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
			return n.step > 0 || n.hasPrivate() || slices.Contains([]schema.Kind{schema.ID, schema.Interface, schema.Binary, schema.Text}, n.Kind)
		}, map[*node]bool{})
	}
}

// A concrete is a type that an own interface holds.
type concrete struct {
	tag
	*node
}

var concretes sync.Map // from nodeKey to *concrete

func concreteOf(s *shape.Shape, step float64) *concrete {
	if c, known := concretes.Load(nodeKey{s, step}); known {
		return c.(*concrete)
	}
	var b builder
	stored := schema.ConcreteOf(s, schema.Sync)
	c := &concrete{node: b.of(stored.Type, step, s.Type.String())}
	b.finish()
	c.tag = newTag(stored.Name, c.sum)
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
