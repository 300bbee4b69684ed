package replica

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// A view is an entity's parent and personal blobs, as one peer may see them. The peer keeps only a hash of the small
// ones. A record has them all or none, so that nothing in it depends on what the peer may not see.
type view struct {
	hash      uint64
	changedAt uint32 // the first packet that has them as they are
	// revision counts the changes of the entity itself, as opposed to those of what is in sight. Only the first kind
	// undoes a client's own writes.
	revision uint8
}

var viewSeed = maphash.MakeSeed()

// A viewer encodes blobs for one link at a time.
type viewer struct {
	encoder   codec.Encoder
	peer      *Peer
	link      *link
	entity    *entity
	referents []linkID // those of the IDs that it has kept
	blob, all []byte
	isNewTick bool // this is the peer's first sync at the tick
}

func (v *viewer) init() {
	v.encoder = newEncoder()
	v.encoder.TranslateID = v.ifSeen
	v.encoder.Withholds = func(f *plan.Field) bool { return v.entity.kind.whoGets(f)&v.link.audiences == 0 }
}

// turnTo makes v the viewer of a link that is in sight.
func (v *viewer) turnTo(p *Peer, i linkID) {
	v.peer = p
	v.link = &p.all[i]
	v.entity = &p.server.entities[v.link.id.Index()]
	v.referents = v.referents[:0]
}

func (v *viewer) ifSeen(id ids.ID) ids.ID {
	i := v.peer.ofSeen(id)
	if i < 0 {
		return ids.ID{}
	}
	v.referents = append(v.referents, i)
	return id
}

// treePlace returns the entity's place in the tree, which is zero unless its parent is in sight.
func (v *viewer) treePlace() treePlace {
	k := v.peer.server.family.of(v.link.id)
	if k.parent.IsZero() || v.ifSeen(k.parent).IsZero() {
		return treePlace{}
	}
	return k
}

// bytes returns the encoding of any blob, which is good until the next call.
func (v *viewer) bytes(f *leaf) []byte {
	c := &v.entity.cells[f.index]
	switch {
	case v.entity.kind.withholds(f, v.link.audiences):
		return absent
	case c.secret == nil:
		return c.data
	}
	if len(v.encoder.Concretes) > 0 {
		clear(v.encoder.Concretes) // which has the names of any server
	}
	v.blob = f.appendBlob(v.blob[:0], &v.encoder, c.secret.value)
	return v.blob
}

// review works out the view of a link, and has it sent if it differs. The cause may be a change of the entity itself.
func (p *Peer) review(w *workspace, i linkID, isOwnChange bool) {
	v := &w.viewer
	v.turnTo(p, i)
	v.all = v.treePlace().append(v.all[:0])
	differs := false
	for _, f := range v.entity.kind.personal {
		data := v.bytes(f)
		differs = p.keepIfLarge(i, f, data, v.isNewTick) || differs
		if len(data) <= largeBlob {
			v.all = append(v.all, data...)
		}
		v.all = append(v.all, byte(min(len(data), largeBlob+1)))
	}
	var hash uint64 // 0 for an entity with no parent in sight and no personal blob
	if len(v.all) > 1 {
		hash = maphash.Bytes(viewSeed, v.all) | 1
	}
	p.anyRefer = true
	v.link.state |= refers
	if hash == p.viewOf(i).hash && !differs {
		return
	}
	p.views = mem.Lengthen(p.views, int(i)+1)
	known := &p.views[i]
	known.hash = hash
	known.changedAt = uint32(p.sender.Newest() + 1)
	if isOwnChange {
		known.revision++
	}
	v.link.state |= needsView
	p.markDirty(i)
}

func (p *Peer) viewOf(i linkID) view {
	if int(i) < len(p.views) {
		return p.views[i]
	}
	return view{}
}

// keepIfLarge keeps a personal blob for the peer if it is large, so that it can be sent as edits. It reports whether
// such a one has changed.
func (p *Peer) keepIfLarge(i linkID, f *leaf, data []byte, isNewTick bool) bool {
	kept := p.largeBlob(i, f)
	switch {
	case len(data) <= largeBlob:
		if kept != nil {
			delete(p.extras[i].blobs, f)
		}
		return false
	case kept == nil:
		kept = p.addLargeBlob(i, f)
	case bytes.Equal(kept.data, data):
		return false
	}
	// Edits go by ticks. Where one tick has two values, the second goes whole.
	tick := p.server.tick
	kept.set(data, tick, isNewTick && kept.changedAt != tick)
	if !isNewTick {
		p.restart(i)
	}
	return true
}

// dropView forgets what a link has kept of its entity, which is about to be sent whole or to leave.
func (p *Peer) dropView(i linkID) {
	l := &p.all[i]
	if l.state&hasExtras != 0 {
		p.cancelTransfers(i, 0)
		delete(p.extras, i)
	}
	if int(i) < len(p.views) {
		p.views[i].hash = 0
	}
	l.state &^= hasExtras | refers | needsView
}

// reviewAll follows a change of sight.
func (p *Peer) reviewAll(w *workspace) {
	if len(w.flipped) > 0 {
		for i := range p.all {
			if l := &p.all[i]; l.state&refers != 0 && p.refersToAny(l.id, w.flipped) {
				p.review(w, linkID(i), false)
			}
		}
		w.forgetFlips()
	}
	for _, i := range w.audienceChanges {
		if p.all[i].state&seen != 0 && p.hasSecrets(i) {
			p.review(w, i, true)
		}
	}
	for _, i := range w.toReview {
		if p.all[i].state&(seen|refers) == seen {
			p.review(w, i, false)
		}
	}
	w.audienceChanges, w.toReview = w.audienceChanges[:0], w.toReview[:0]
}

func (w *workspace) forgetFlips() {
	const quickToClear = 1024
	if len(w.flipped) > quickToClear {
		w.flipped = map[ids.ID]bool{}
	}
	clear(w.flipped)
}

func (p *Peer) refersToAny(id ids.ID, set map[ids.ID]bool) bool {
	e := p.server.find(id)
	for _, f := range e.kind.personal {
		s := e.cells[f.index].secret
		if s != nil && slices.ContainsFunc(s.references, func(id ids.ID) bool { return set[id] }) {
			return true
		}
	}
	return set[p.server.family.of(id).parent]
}
