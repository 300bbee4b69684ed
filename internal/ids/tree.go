package ids

import (
	"slices"

	"github.com/entities/entities/internal/mem"
)

// A Tree is a forest of IDs. The zero Tree is empty, and takes no memory. No operation recurses, so a deep tree cannot
// overflow the stack.
//
// The children of a node form a circular list through next and prev, and the node's field first links to the first
// child. The node of an ID that was never linked, or was forgotten, is zero.
type Tree struct {
	nodes   []node // by slot
	changes uint64
}

type node struct {
	parent            ID
	generation        uint32
	first, next, prev link
}

// A link refers to a node. It is the index of the node's slot plus one, or 0 for no node.
type link uint32

func linkTo(id ID) link { return link(id.Index() + 1) }

func (t *Tree) at(l link) *node { return &t.nodes[l-1] }

func (t *Tree) id(l link) ID { return New(uint32(l-1), t.at(l).generation) }

// Changes returns a counter that increases whenever a link changes.
func (t *Tree) Changes() uint64 { return t.changes }

// InUse reports whether the tree may have any links. If it is false, there are none.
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

// LinkBefore inserts child among the siblings of next, just before next. The child must have no parent, and next must
// have a parent.
func (t *Tree) LinkBefore(child, next ID) {
	parent := t.Parent(next)
	first := t.at(linkTo(parent)).first
	t.at(linkTo(parent)).first = linkTo(next) // for the moment, as Link inserts just before the first
	t.Link(child, parent)
	if first == linkTo(next) {
		first = linkTo(child)
	}
	t.at(linkTo(parent)).first = first
}

// Cut removes id from its parent's children. Parent(id) still returns that parent until Unlink or Forget.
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

// Forget zeroes the node of id. It does not update other nodes, so the caller must also forget every node that links to
// id.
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

// AppendFamilies lists the forest. For each ID that has children and for which wanted is true, in slot order, it
// appends a Family to families, and that ID's children to children.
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

// Child returns the n'th child of id, counting from 0, or the zero ID if there is no such child.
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

// after returns the node that follows l in a pre-order walk of the descendants of root, or 0 at the end.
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

// Contains reports whether id is root or a descendant of root.
//
// It climbs from id, but takes no more steps than root has descendants. So the cost is the smaller of id's depth and
// the size of root's subtree, and a long chain can be built in linear time from either end.
func (t *Tree) Contains(root, id ID) bool {
	for l := t.firstChild(root); l != 0 && id != root && id != (ID{}); l = t.after(l, linkTo(root)) {
		id = t.Parent(id)
	}
	return id == root
}
