package read

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/jsonc"
)

// A Namer resolves the names by which a file refers to entities in its tree, its disabled list and its pools.
type Namer interface {
	// EntityOf returns the ID that a token stands for. It returns false for the name of an entity that is left out.
	EntityOf(token jsonc.Token) (ids.ID, bool)
	// Link is like Builder.Link, but may add detail to the fault.
	Link(parent, child ids.ID)
}

// ReadRelations reads the tree, which entities are disabled, and the order of the pools.
func (d *Document) ReadRelations(names Namer) {
	d.top.Read("children", func() { d.readChildren(names) })
	d.top.Read("disabled", func() {
		for range d.Items() {
			if id, isLoaded := names.EntityOf(d.Next()); isLoaded {
				d.Builder.Disable(id)
			}
		}
	})
	d.top.Read("pools", func() {
		for range d.Items() {
			for field := range d.Keys() {
				d.Builder.Order(field, d.readOwners(names))
			}
		}
	})
}

func (d *Document) readChildren(names Namer) {
	leftOut := d.findLeftOutParents(names)
	listed := map[ids.ID]bool{}
	for name := range d.Keys() {
		parent, hasParent := names.EntityOf(jsonc.Token{Form: jsonc.Key, Text: name})
		if !hasParent {
			d.Skip()
			continue
		}
		if listed[parent] {
			fault.Raise("duplicate key: the children of %v are listed twice; merge the two lists", fault.Quote(name))
		}
		listed[parent] = true
		d.readChildrenOf(parent, names, leftOut)
	}
}

// findLeftOutParents finds the parents that are left out and have no ID. It maps the name of each to the offset of its
// list of children, and leaves the position unchanged.
func (d *Document) findLeftOutParents(names Namer) map[string]int {
	offsets := map[string]int{}
	start := d.Offset()
	for name := range d.Keys() {
		if _, hasParent := names.EntityOf(jsonc.Token{Form: jsonc.Key, Text: name}); !hasParent {
			offsets[name] = d.Offset()
		}
		d.Skip()
	}
	d.Seek(start)
	return offsets
}

// readChildrenOf reads a list of children, and links them to parent. A child that is left out is replaced by its own
// children.
func (d *Document) readChildrenOf(parent ids.ID, names Namer, leftOut map[string]int) {
	for range d.Items() {
		token := d.Next()
		if child, hasChild := names.EntityOf(token); hasChild {
			names.Link(parent, child)
		} else if offset, isParent := leftOut[token.Text]; isParent {
			delete(leftOut, token.Text)
			end := d.Offset()
			d.Seek(offset)
			d.readChildrenOf(parent, names, leftOut)
			d.Seek(end)
		}
	}
}

func (d *Document) readOwners(names Namer) (owners []ids.ID) {
	listed := map[ids.ID]bool{}
	for range d.Items() {
		token := d.Next()
		id, isLoaded := names.EntityOf(token)
		if listed[id] {
			fault.Raise("duplicate ID: %v is listed twice in this pool; keep one of the two",
				fault.Quote(token.Text))
		}
		if isLoaded {
			listed[id] = true
			owners = append(owners, id)
		}
	}
	return owners
}
