package store

import (
	"iter"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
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
	return dst.copiesOf(dst.in().Copy(src.in(), mem.Cast[ids.ID](roots)))
}

// Merge is [Copy] for all of src. Each type's copies are in the order of their originals.
func Merge(dst, src *World) Copies { return dst.copiesOf(dst.in().Merge(src.in())) }

// Copies says which entity is the copy of which. It may be kept for as long as the world.
//
// Loading and restoring can give the ID of a copy to another entity, and Copies never names such a newcomer. After a
// Restore or an Apply it names only the copies that came through alive, and after a Load it names none.
type Copies struct {
	pairs ids.Pairs
	born  world.Era
}

func (w *World) copiesOf(pairs ids.Pairs) Copies { return Copies{pairs, w.in().Era()} }

// Of returns the copy of an entity. It returns the zero ID if the entity was not copied, or if a load or a rollback has
// done away with the copy.
func (c Copies) Of(original ID) ID {
	if pair := c.pairs.Find(ids.ID(original)); pair != nil && c.born.StillNames(pair.To) {
		return ID(pair.To)
	}
	return ID{}
}

// All yields each original for which Of is not zero, with its copy, in the order in which the copies were spawned.
func (c Copies) All() iter.Seq2[ID, ID] {
	return func(yield func(original, copied ID) bool) {
		for _, pair := range c.pairs.List {
			if c.born.StillNames(pair.To) && !yield(ID(pair.From), ID(pair.To)) {
				return
			}
		}
	}
}

// Len returns the number of copies that were made.
func (c Copies) Len() int { return len(c.pairs.List) }
