package client

import (
	"slices"

	"github.com/entities/entities/internal/ids"
)

// references indexes the IDs in the data from the server, by the remote entity that they name. When that entity comes
// or goes, the index finds the fields that must be updated. Each map entry is the head of a doubly linked list.
type references map[ids.ID]*reference

// A reference is one occurrence of an ID in a mirror: in a blob, or as the mirror's parent.
type reference struct {
	id             ids.ID // remote
	previous, next *reference
	owner          *mirror
	blob           *blob // nil if the reference is the owner's parent
}

func (all references) add(r *reference) {
	r.next = all[r.id]
	if r.next != nil {
		r.next.previous = r
	}
	all[r.id] = r
}

func (all references) remove(r *reference) {
	if r.next != nil {
		r.next.previous = r.previous
	}
	switch {
	case r.previous != nil:
		r.previous.next = r.next
	case r.next != nil:
		all[r.id] = r.next
	default:
		delete(all, r.id)
	}
	*r = reference{}
}

func (all references) set(owner *mirror, b *blob, named []ids.ID) {
	if slices.EqualFunc(b.references, named, func(r reference, id ids.ID) bool { return r.id == id }) {
		return
	}
	for i := range b.references {
		all.remove(&b.references[i])
	}
	if cap(b.references) < len(named) || cap(b.references) > 2*len(named)+1 {
		b.references = make([]reference, len(named))
	}
	b.references = b.references[:len(named)]
	for i, id := range named {
		b.references[i] = reference{id: id, owner: owner, blob: b}
		all.add(&b.references[i])
	}
}

func (all references) setParent(m *mirror, parent ids.ID) {
	if !m.rest.parent.id.IsZero() {
		all.remove(&m.rest.parent)
	}
	m.hasParent = !parent.IsZero()
	if m.hasParent {
		m.rest.parent = reference{id: parent, owner: m}
		all.add(&m.rest.parent)
	}
}
