package peer

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/encoded"
	"github.com/entities/entities/internal/net/wire"
)

// views follows each entity's parent and personal blobs, as one peer may see them, and has them sent when that changes.
// Of the small ones it keeps only a hash. A record has them all or none, so that nothing in it depends on what the peer
// may not see.
type views struct {
	world  *encoded.World
	links  *links
	ledger *ledger
	all    sideTable[view]
	large  map[linkID]map[*wire.Leaf]*wire.Blob // so that they can be sent as edits
}

type view struct {
	hash     uint64 // 0 for an entity with no parent in sight and no personal blob
	revision uint32 // see wire.View
	refers   bool   // the link has been reviewed, and may name other entities
}

var viewSeed = maphash.MakeSeed()

// hasLargeBlobs reports whether any are kept for a link.
func (s *views) hasLargeBlobs(i linkID) bool { return len(s.large) > 0 && s.large[i] != nil }

// mayWait reports whether a link is new to the client, and could have referents that must go first.
func (s *views) mayWait(i linkID) bool { return s.links.all[i].state&fresh != 0 && s.all.get(i).refers }

// review works out the view of a link, and has it sent if it differs. The cause may be a change of the entity itself.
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

// noteOwnChange has the next whole record of a link undo the client's own writes, whatever values it has.
func (s *views) noteOwnChange(i linkID) { s.all.at(i).revision++ }

// keepIfLarge keeps a personal blob if it is large, and reports whether such a one has changed.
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
	// Edits go by ticks. Where one tick has two values, the second goes whole.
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

// drop forgets what a link has kept of its entity, which is about to be sent whole.
func (s *views) drop(i linkID) {
	revision := s.all.get(i).revision
	s.forget(i)
	if revision != 0 {
		s.all[i].revision = revision
	}
}

// forget is drop for an entity that leaves sight.
func (s *views) forget(i linkID) {
	delete(s.large, i)
	s.all.clear(i)
}

// noteFlip notes that an entity has entered or left sight, so that the references to it change.
func (s *views) noteFlip(w *workspace, id ids.ID) {
	if len(s.all) > 0 {
		w.flipped[id] = true
	}
}

// reviewLater has a link reviewed once the sight is settled.
func (s *views) reviewLater(w *workspace, i linkID) {
	if s.hasSecrets(i) {
		w.unreviewed = append(w.unreviewed, i)
	}
}

func (s *views) hasSecrets(i linkID) bool {
	return s.world.Summary(s.links.all[i].id.Index()).HasSecrets
}

// reviewAll follows a change of sight.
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
