package store

import (
	"iter"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// Copy spawns in dst deep copies of the roots and their descendants in src, which may be dst. So a prefab is just a
// world.
//
// The copies keep the tree and its order. A root keeps its parent within one world, and has none
// in another. A dead root is skipped, and one below another root is only its descendant.
//
// Every ID in a copy that names a copied entity names its copy: in an [ID], a [Ref] or a type declared from
// them, at any depth, map keys included. Any other ID is kept within one world, and is zero in another, where a
// map entry with such a key is dropped. What is behind a pointer or an interface that is not tagged own is shared, as
// by [World.Clone], and stays as it is.
//
// Src is only read, so many worlds may copy from it at once. Dst learns the types. The hooks run
// when all copies are in place and linked. Copy takes time in proportion to what it copies. It panics,
// with nothing copied, if a slice or map in an entity contains itself.
func Copy(dst, src *World, roots ...ID) Copies {
	return Copies{dst.in().Copy(src.in(), mem.Cast[ids.ID](roots))}
}

// Merge is [Copy] for all of src. Each type's copies are in the order of their originals.
func Merge(dst, src *World) Copies { return Copies{dst.in().Merge(src.in())} }

// Copies says which entity is the copy of which. It stays good for as long as it is kept.
type Copies struct{ pairs ids.Pairs }

// Of returns the copy of an entity, or the zero ID if that was not copied.
func (c Copies) Of(original ID) ID {
	if pair := c.pairs.Find(ids.ID(original)); pair != nil {
		return ID(pair.To)
	}
	return ID{}
}

// All yields each original with its copy, in the order in which they were spawned.
func (c Copies) All() iter.Seq2[ID, ID] {
	return func(yield func(original, copied ID) bool) {
		for _, pair := range c.pairs.List {
			if !yield(ID(pair.From), ID(pair.To)) {
				return
			}
		}
	}
}

// Len returns the number of copies.
func (c Copies) Len() int { return len(c.pairs.List) }
