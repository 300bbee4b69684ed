package store

import (
	"iter"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
)

// Copy spawns in dst deep copies of the roots and their descendants in src. Src and dst may be the same world. A prefab
// is therefore just a world to copy from.
//
// The copies have the same parent-child links and the same order of siblings as the originals. Within one world, the
// copy of a root gets the root's parent. In another world, the copy of a root has no parent. A dead root is skipped. A
// root that is a descendant of another root is copied only once, as that descendant.
//
// References among the copied entities are remapped: if A refers to B and both are copied, the copy of A refers to the
// copy of B. This applies to every [ID], [Ref] and type declared from them, at any depth, map keys included. A
// reference to an entity that is not copied is kept within one world. In another world such a reference becomes zero,
// and a map entry that has it as its key is dropped. Data behind a pointer or an interface that is not tagged
// `entity:"own"` is shared with the original, as by [World.Clone], and is not remapped.
//
// Src is only read, so many worlds may copy from it at once. The copied types become known to dst, as by [Of]. The
// OnAdd hooks run after all copies are in place and linked to their parents. Copy takes time in proportion to what it
// copies. It panics, with nothing copied, if a slice or map in an entity contains itself.
func Copy(dst, src *World, roots ...ID) Copies {
	return dst.copiesOf(dst.in().Copy(src.in(), mem.Cast[ids.ID](roots)))
}

// Merge is [Copy] for all of src. Each type's copies are in the order of their originals.
func Merge(dst, src *World) Copies { return dst.copiesOf(dst.in().Merge(src.in())) }

// Copies maps each original of a [Copy] or [Merge] to its copy. It may be kept for as long as the destination world.
//
// Loading or restoring a snapshot can give the ID of a copy to an unrelated entity. Copies never returns such a reused
// ID. After a Restore or an Apply it returns only the copies that survived the operation, and after a Load it returns
// no copies.
type Copies struct {
	pairs ids.Pairs
	born  world.Era
}

func (w *World) copiesOf(pairs ids.Pairs) Copies { return Copies{pairs, w.in().Era()} }

// Of returns the copy of an entity. It returns the zero ID if the entity was not copied, or if a load or a rollback has
// discarded the copy.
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
