package peer

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/encoded"
	"github.com/entities/entities/internal/net/wire"
)

// views tracks each entity's view, which is its parent and its personal blobs as one peer may see them, and queues a
// record when the view changes.
//
// For the parent and the small blobs, views keeps only one hash. A record has either all of them or none, so that
// nothing in the record depends on what the peer may not see.
type views struct {
	world  *encoded.World
	links  *links
	ledger *ledger
	all    sideTable[view]
	large  map[linkID]map[*wire.Leaf]*wire.Blob // copies of the large personal blobs, so that they can be sent as edits
}

type view struct {
	hash     uint64 // 0 for an entity with no parent in sight and no personal blob
	revision uint32 // see wire.View
	refers   bool   // the link has been reviewed, and its entity may refer to other entities
}

var viewSeed = maphash.MakeSeed()

// hasLargeBlobs reports whether copies of large personal blobs are kept for a link.
func (s *views) hasLargeBlobs(i linkID) bool { return len(s.large) > 0 && len(s.large[i]) > 0 }

// mayWait reports whether a link is new to the client, and could have referents that must go first.
func (s *views) mayWait(i linkID) bool { return s.links.all[i].state&fresh != 0 && s.all.get(i).refers }

// review recomputes the view of a link, and queues a record if the view has changed. isOwnChange says that the cause is
// a change of the entity itself or of the peer's audiences for it, and not of which entities are in sight. Only then
// does the revision go up.
func (s *views) review(w *workspace, i linkID, isOwnChange bool) {
	v := &w.viewer
	v.turnTo(s.world, s.links, i)
	v.all = v.treePlace().Append(v.all[:0])
	differs := false
	for _, f := range v.entity.Kind.Personal {
		data := v.bytes(f)
		differs = s.keepIfLarge(i, f, data, w.isNewTick) || differs
		if len(data) <= wire.LargeBlob {
			v.all = append(v.all, data...)
		}
		v.all = append(v.all, byte(min(len(data), wire.LargeBlob+1)))
	}
	var hash uint64
	if len(v.all) > 1 {
		hash = maphash.Bytes(viewSeed, v.all) | 1
	}
	known := s.all.at(i)
	known.refers = true
	if hash == known.hash && !differs {
		return
	}
	known.hash = hash
	if isOwnChange {
		known.revision++
	}
	s.ledger.markView(i)
}

// noteOwnChange raises the revision of a link. The next whole record then overwrites what the client's game has written
// to the entity, even if the record's values are unchanged.
func (s *views) noteOwnChange(i linkID) { s.all.at(i).revision++ }

// keepIfLarge keeps a copy of a personal blob if the blob is large. It reports whether the blob is large and differs
// from the previous copy.
func (s *views) keepIfLarge(i linkID, f *wire.Leaf, data []byte, isNewTick bool) bool {
	kept := s.large[i][f]
	switch {
	case len(data) <= wire.LargeBlob:
		if kept != nil {
			delete(s.large[i], f)
		}
		return false
	case kept == nil:
		kept = s.addLargeBlob(i, f)
	case bytes.Equal(kept.Data, data):
		return false
	}
	// Edits are identified by their tick. So if a blob has two values in one tick, the second value is sent whole.
	tick := s.world.Tick()
	kept.Set(data, tick, isNewTick && kept.ChangedAt != tick)
	if !isNewTick {
		s.ledger.restart(i)
	}
	return true
}

func (s *views) addLargeBlob(i linkID, f *wire.Leaf) *wire.Blob {
	if s.large == nil {
		s.large = map[linkID]map[*wire.Leaf]*wire.Blob{}
	}
	if s.large[i] == nil {
		s.large[i] = map[*wire.Leaf]*wire.Blob{}
	}
	s.large[i][f] = new(wire.Blob)
	return s.large[i][f]
}

// drop forgets the view of a link whose entity is about to be sent whole. It keeps the revision.
func (s *views) drop(i linkID) {
	revision := s.all.get(i).revision
	s.forget(i)
	if revision != 0 {
		s.all[i].revision = revision
	}
}

// forget forgets the view of a link whose entity leaves sight, including the revision.
func (s *views) forget(i linkID) {
	delete(s.large, i)
	s.all.clear(i)
}

// noteFlip notes that an entity has entered or left sight, so that reviewAll reviews the links that refer to it.
func (s *views) noteFlip(w *workspace, id ids.ID) {
	if len(s.all) > 0 {
		w.flipped[id] = true
	}
}

// reviewLater schedules a link for reviewAll, which runs once the links agree with the sight.
func (s *views) reviewLater(w *workspace, i linkID) {
	if s.hasSecrets(i) {
		w.unreviewed = append(w.unreviewed, i)
	}
}

func (s *views) hasSecrets(i linkID) bool {
	return s.world.Summary(s.links.all[i].id.Index()).HasSecrets
}

// reviewAll reviews the links that a change of sight may have affected: links that refer to an entity that has entered
// or left sight, links whose audiences have changed, and links given to reviewLater.
func (s *views) reviewAll(w *workspace) {
	const quickToClear = 1024
	for i := 0; len(w.flipped) > 0 && i < len(s.all); i++ {
		if s.all[i].refers && s.refersToAny(s.links.all[i].id, w.flipped) {
			s.review(w, linkID(i), false)
		}
	}
	if len(w.flipped) > quickToClear {
		w.flipped = map[ids.ID]bool{}
	}
	clear(w.flipped)
	for _, i := range w.newAudiences {
		if s.links.all[i].isSeen() && s.hasSecrets(i) {
			s.review(w, i, true)
		}
	}
	for _, i := range w.unreviewed {
		if s.links.all[i].isSeen() && !s.all.get(i).refers {
			s.review(w, i, false)
		}
	}
	w.newAudiences, w.unreviewed = w.newAudiences[:0], w.unreviewed[:0]
}

func (s *views) refersToAny(id ids.ID, set map[ids.ID]bool) bool {
	e := s.world.Find(id)
	for _, f := range e.Kind.Personal {
		secret := e.Cells[f.Index].Secret
		if secret != nil && slices.ContainsFunc(secret.References, func(id ids.ID) bool { return set[id] }) {
			return true
		}
	}
	return set[s.world.PlaceOf(id).Parent]
}
