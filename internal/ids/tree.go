package ids

import (
	"slices"

	"github.com/entities/entities/internal/mem"
)

// A Tree is a forest of IDs. The zero Tree is empty, and takes no memory. No operation recurses, so depth is no danger.
//
// The children of a node form a ring through next and prev, which begins at its
// first. The node of an ID that was never linked, or was forgotten, is zero.
type Tree struct {
	nodes   []node // by slot
	changes uint64
}

type node struct {
	parent            ID
	generation        uint32
	first, next, prev link
}

// A link is a slot plus one, or 0 for none.
type link uint32

func linkTo(id ID) link { return link(id.Index() + 1) }

func (t *Tree) at(l link) *node { return &t.nodes[l-1] }

func (t *Tree) id(l link) ID { return New(uint32(l-1), t.at(l).generation) }

// Changes moves whenever a link does.
func (t *Tree) Changes() uint64 { return t.changes }

// InUse reports whether anything may be linked.
func (t *Tree) InUse() bool { return len(t.nodes) > 0 }

// Has reports whether id has been linked, and not forgotten.
func (t *Tree) Has(id ID) bool {
	return uint(id.Index()) < uint(len(t.nodes)) && id.Generation() != 0 && t.nodes[id.Index()].generation == id.Generation()
}

// Parent returns the parent of id, or the zero ID.
func (t *Tree) Parent(id ID) ID {
	if !t.Has(id) {
		return ID{}
	}
	return t.at(linkTo(id)).parent
}

// Link makes child, which has no parent, the last child of parent.
func (t *Tree) Link(child, parent ID) {
	if n := int(max(child.Index(), parent.Index())) + 1; n > len(t.nodes) {
		t.nodes = slices.Grow(t.nodes, n-len(t.nodes))[:n] // past its length, nodes is zero
	}
	t.changes++
	l := linkTo(child)
	c, p := t.at(l), t.at(linkTo(parent))
	c.parent, c.generation, p.generation = parent, child.Generation(), parent.Generation()
	if p.first == 0 {
		p.first, c.next, c.prev = l, l, l
		return
	}
	c.next, c.prev = p.first, t.at(p.first).prev
	t.at(c.prev).next, t.at(c.next).prev = l, l
}

// LinkBefore makes child, which has no parent, the sibling before next, which has one.
func (t *Tree) LinkBefore(child, next ID) {
	parent := t.Parent(next)
	first := t.at(linkTo(parent)).first
	t.at(linkTo(parent)).first = linkTo(next) // in a ring, the last is the one before the first
	t.Link(child, parent)
	if first == linkTo(next) {
		first = linkTo(child)
	}
	t.at(linkTo(parent)).first = first
}

// Cut takes id out of its parent's children. Parent still answers for it until Unlink or Forget.
func (t *Tree) Cut(id ID) {
	if t.Parent(id).IsZero() {
		return
	}
	t.changes++
	l := linkTo(id)
	c := t.at(l)
	switch p := t.at(linkTo(c.parent)); {
	case c.next == l:
		p.first = 0
	case p.first == l:
		p.first = c.next
	}
	t.at(c.prev).next, t.at(c.next).prev = c.next, c.prev
}

// Unlink leaves id without a parent.
func (t *Tree) Unlink(id ID) {
	t.Cut(id)
	if t.Has(id) {
		t.at(linkTo(id)).parent = ID{}
	}
}

// Forget drops the node of id. Whatever links to it must be forgotten too.
func (t *Tree) Forget(id ID) {
	if t.Has(id) {
		*t.at(linkTo(id)) = node{}
		t.changes++
	}
}

// Clear forgets everything, and keeps the memory.
func (t *Tree) Clear() {
	clear(t.nodes)
	t.nodes = t.nodes[:0]
	t.changes++
}

// Shrink gives spare memory back.
func (t *Tree) Shrink() { t.nodes = mem.Trim(t.nodes) }

// Bytes returns the memory that t holds.
func (t *Tree) Bytes() int { return 24 * cap(t.nodes) }

// sibling returns the next child of l's parent, or 0 after the last.
func (t *Tree) sibling(l link) link {
	n := t.at(l)
	if n.next == t.at(linkTo(n.parent)).first {
		return 0
	}
	return n.next
}

// A Family is a parent, and how many children it has.
type Family struct {
	Parent ID
	Len    int
}

// AppendFamilies appends each ID that has children and is wanted, by slot, and the children of each in turn.
func (t *Tree) AppendFamilies(families []Family, children []ID, wanted func(ID) bool) ([]Family, []ID) {
	for i := range t.nodes {
		if parent := t.id(link(i + 1)); t.nodes[i].first != 0 && wanted(parent) {
			before := len(children)
			children = t.AppendChildren(children, parent, MaxSlots)
			families = append(families, Family{parent, len(children) - before})
		}
	}
	return families, children
}

// LinkFamilies links what AppendFamilies has listed.
func (t *Tree) LinkFamilies(families []Family, children []ID) {
	for _, f := range families {
		for _, child := range children[:f.Len] {
			t.Link(child, f.Parent)
		}
		children = children[f.Len:]
	}
}

func (t *Tree) firstChild(id ID) link {
	if !t.Has(id) {
		return 0
	}
	return t.at(linkTo(id)).first
}

// Child returns the child of id that has n before it, or the zero ID.
func (t *Tree) Child(id ID, n int) ID {
	for l := t.firstChild(id); l != 0; l, n = t.sibling(l), n-1 {
		if n == 0 {
			return t.id(l)
		}
	}
	return ID{}
}

// AppendChildren appends at most n of the children of id, in the order linked.
func (t *Tree) AppendChildren(list []ID, id ID, n int) []ID {
	for l := t.firstChild(id); l != 0 && n > 0; l, n = t.sibling(l), n-1 {
		list = append(list, t.id(l))
	}
	return list
}

// AppendDescendants appends everything below id, each parent before its children.
func (t *Tree) AppendDescendants(list []ID, id ID) []ID {
	for l := t.firstChild(id); l != 0; l = t.after(l, linkTo(id)) {
		list = append(list, t.id(l))
	}
	return list
}

func (t *Tree) after(l, root link) link {
	if first := t.at(l).first; first != 0 {
		return first
	}
	for ; l != root; l = linkTo(t.at(l).parent) {
		if next := t.sibling(l); next != 0 {
			return next
		}
	}
	return 0
}

// AppendChildrenFirst appends everything below id and then id, each parent after its children.
func (t *Tree) AppendChildrenFirst(list []ID, id ID) []ID {
	if t.Has(id) {
		for l := t.leaf(linkTo(id)); l != linkTo(id); {
			list = append(list, t.id(l))
			if next := t.sibling(l); next != 0 {
				l = t.leaf(next)
			} else {
				l = linkTo(t.at(l).parent)
			}
		}
	}
	return append(list, id)
}

func (t *Tree) leaf(l link) link {
	for t.at(l).first != 0 {
		l = t.at(l).first
	}
	return l
}

// Contains reports whether id is root or lies below it.
//
// It climbs from id, but no further than root has descendants. The cost is the
// smaller of the two, so a chain is built in linear time from either end.
func (t *Tree) Contains(root, id ID) bool {
	for l := t.firstChild(root); l != 0 && id != root && id != (ID{}); l = t.after(l, linkTo(root)) {
		id = t.Parent(id)
	}
	return id == root
}
