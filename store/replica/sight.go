package replica

import (
	"bytes"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/form"
	"github.com/entities/entities/internal/net/wire"
)

// sync brings the links up to date with the census, and with what the game has asked for.
func (p *Peer) sync() {
	tick := p.census.Tick
	if p.synced == tick && !p.newSight {
		return
	}
	p.round++
	p.since, p.touched, p.flipped = min(p.synced+1, tick), p.touched[:0], false
	if p.synced != tick {
		if p.neglected++; p.others.len() == 0 {
			p.neglected = 0
		}
		p.findChanges()
	}
	if p.newSight || p.census.LastBirth > p.synced && (p.missing || p.seesAll) {
		p.look()
	}
	// Only now is it settled which references may be shown.
	for _, i := range p.touched {
		p.refresh(i)
	}
	if p.flipped {
		p.refreshReferrers()
	}
	p.settle()
	p.synced, p.newSight = tick, false
}

func (p *Peer) findChanges() {
	changedAt, synced := p.census.ChangedAt, p.synced
	for i, slot := range p.slots {
		if slot != unseen && changedAt[slot] > synced {
			p.touched = append(p.touched, linkID(i))
		}
	}
	for _, i := range p.touched { // apart from the scan, so that the processor fetches many links at a time
		if l := &p.links[i]; p.census.Entities[l.slot].ID != l.id {
			p.hide(i)
			p.missing = true // a Restore can bring it back
		}
	}
}

// look makes links for the entities that the game has asked for, and hides all others.
func (p *Peer) look() {
	p.missing = false
	for _, id := range p.owned {
		p.want(id, true)
	}
	switch {
	case !p.seesAll:
		for _, id := range p.seen {
			p.want(id, false)
		}
	case !p.newSight && p.synced == p.census.Tick-1:
		for _, id := range p.census.Born {
			p.want(id, false)
		}
	default:
		for i := range p.census.Entities {
			p.want(p.census.Entities[i].ID, false)
		}
	}
	if p.promoted {
		p.promote()
	}
	if !p.newSight {
		return
	}
	for i, slot := range p.slots {
		if slot != unseen && p.marks[i].wanted != p.round {
			p.hide(linkID(i))
		}
	}
}

// promote moves the links that have become owned while they waited to the queue that goes first.
func (p *Peer) promote() {
	for range p.others.len() {
		i := p.others.pop()
		p.links[i].queued = false
		p.enqueue(i)
	}
	p.promoted = false
}

func (p *Peer) want(id ids.ID, owned bool) {
	i, linked := p.guess, true
	if int(i) >= len(p.marks) || p.marks[i].id != id {
		i, linked = p.index[id.Index()]
	}
	if !linked || p.marks[i].id != id || id.IsZero() { // otherwise findChanges has seen to it that the entity is alive
		if !p.census.Has(id) {
			p.missing = true
			return
		}
		if !linked {
			i = p.newLink(id.Index())
		}
	}
	m := &p.marks[i]
	if p.guess = i + 1; m.wanted != p.round && (m.id != id || m.owned != owned) {
		p.admit(i, id, owned)
	}
	m.wanted = p.round
}

// hide takes a link's entity out of sight.
func (p *Peer) hide(i linkID) {
	l := &p.links[i]
	l.abandon()
	l.image.Release()
	l.id, l.image, l.owned, p.slots[i] = ids.ID{}, nil, false, unseen
	l.flipped, p.flipped, p.marks[i] = p.round, true, mark{}
	if p.markDirty(i); l.latest == 0 { // the client has never been told of it, and must not be now
		l.dirty, l.since = false, 0
	}
}

func (p *Peer) isHidden(id ids.ID) bool {
	i, linked := p.index[id.Index()]
	return !linked || p.marks[i].id != id
}

// refresh follows a change to a link's entity, or to who owns it.
func (p *Peer) refresh(i linkID) {
	l := &p.links[i]
	if l.id.IsZero() {
		return
	}
	view := p.census.Entities[l.slot].View(l.owned)
	if (l.fresh || view.ChangedAt > p.synced) && p.show(i, view) {
		l.changedAt = p.census.Tick
	}
	l.fresh = false
}

// refreshReferrers follows entities entering or leaving sight.
func (p *Peer) refreshReferrers() {
	hasFlipped := func(cut form.Cut) bool {
		i, linked := p.index[cut.ID.Index()]
		return linked && p.links[i].flipped == p.round
	}
	for i, m := range p.marks {
		if !m.refers {
			continue
		}
		if view := p.census.Entities[m.id.Index()].View(m.owned); slices.ContainsFunc(view.Cuts, hasFlipped) {
			p.show(linkID(i), view)
		}
	}
}

// show makes the link's image what the peer may see of a view, and reports whether that is news.
func (p *Peer) show(i linkID, view *form.View) bool {
	l, data := &p.links[i], view.Image.Data
	p.marks[i].refers = len(view.Cuts) > 0
	filters := slices.ContainsFunc(view.Cuts, func(cut form.Cut) bool { return p.isHidden(cut.ID) })
	if filters {
		p.filtered = form.AppendFiltered(p.filtered[:0], data, view.Cuts, p.isHidden)
		data = p.filtered
	}
	if bytes.Equal(data, l.image.Bytes()) {
		return false
	}
	if l.image.Release(); filters {
		l.image = wire.NewBlob(data)
	} else {
		l.image = view.Image.Hold()
	}
	p.markDirty(i)
	return true
}

// settle finds the last tick up to which the client has acked everything.
func (p *Peer) settle() {
	p.settled = p.census.Tick
	p.unsettled = slices.DeleteFunc(p.unsettled, func(i linkID) bool {
		l := &p.links[i]
		if l.listed = l.since != 0; l.listed {
			p.settled = min(p.settled, l.since-1)
		}
		return !l.listed
	})
}

// admit gives a link another entity, or another owner.
func (p *Peer) admit(i linkID, id ids.ID, owned bool) {
	l := &p.links[i]
	if l.id != id {
		l.id, p.slots[i], l.flipped, p.flipped = id, id.Index(), p.round, true
	}
	if !owned && len(l.transfers) > 0 { // they may hold private fields
		l.abandon()
		p.markDirty(i)
	}
	p.promoted = p.promoted || owned && l.queued
	l.owned, l.fresh, p.touched = owned, true, append(p.touched, i)
	p.marks[i].id, p.marks[i].owned = id, owned
}
