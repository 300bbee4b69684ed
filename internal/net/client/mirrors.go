package client

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/world"
)

// mirrors holds the mirrors of a visit, and translates IDs between the server and the client.
//
// Each mirror that has a local ID is in byLocal, even if the game has despawned the entity. Each mirror that has been
// emptied has a tombstone.
type mirrors struct {
	world  *world.World
	era    world.Era // the era in which the mirrors' entities were all spawned or taken over
	budget *budget

	bySlot     directory
	byLocal    map[ids.ID]*mirror
	owned      map[*mirror]bool
	references references
	tombstones mem.Queue[tombstone]
	departed   departed
}

// A tombstone keeps an empty mirror for as long as an older packet could still arrive. Without the mirror, such a
// packet would bring the entity back.
type tombstone struct {
	mirror       *mirror
	packet, tick uint64
	local        ids.ID
}

func (s *mirrors) init(w *world.World, budget *budget, hasMessages bool) {
	*s = mirrors{world: w, era: w.Era(), budget: budget, bySlot: newDirectory(), references: references{}}
	s.byLocal, s.owned = map[ids.ID]*mirror{}, map[*mirror]bool{}
	if hasMessages {
		s.departed.locals, s.departed.mentions = map[ids.ID]ids.ID{}, map[ids.ID]ids.ID{}
	}
}

// isAlive reports whether the mirror's local entity is alive. It is false if a load or a rollback has given the ID to a
// different entity.
func (s *mirrors) isAlive(m *mirror) bool { return s.era.Finds(m.local) }

// ofLiving returns the mirror of a live entity, or nil.
func (s *mirrors) ofLiving(local ids.ID) *mirror {
	if m := s.byLocal[local]; m != nil && s.isAlive(m) {
		return m
	}
	return nil
}

// localOf translates a remote ID from a field into a local ID. It returns zero unless the entity is alive on the
// client.
func (s *mirrors) localOf(remote ids.ID) ids.ID {
	if m := s.bySlot.get(remote.Index()); m != nil && m.remote() == remote && s.isAlive(m) {
		return m.local
	}
	return ids.ID{}
}

// mentioned translates an ID from a message into a local ID. For an entity that has recently gone, it returns the local
// ID that the entity had.
func (s *mirrors) mentioned(sent ids.ID) ids.ID {
	if m := s.bySlot.get(sent.Index()); m != nil && m.mention() == sent {
		return m.local
	}
	return s.departed.locals[sent]
}

// mentionOf is the inverse of mentioned: it translates a local ID for a message or an input.
func (s *mirrors) mentionOf(local ids.ID) ids.ID {
	if !s.era.StillNames(local) {
		return ids.ID{}
	}
	if m := s.byLocal[local]; m != nil {
		return m.mention()
	}
	return s.departed.mentions[local]
}

// ensure returns the mirror of a slot, which may be new and empty.
func (s *mirrors) ensure(slot uint32) *mirror {
	m := s.bySlot.get(slot)
	if m == nil {
		m = s.bySlot.add(slot)
		s.budget.hold(mirrorBytes)
	}
	return m
}

// bind makes local the entity of a mirror, in place of any entity that the mirror had.
func (s *mirrors) bind(m *mirror, local ids.ID) {
	delete(s.byLocal, m.local)
	m.local = local
	s.byLocal[local] = m
}

// reshape drops the values of a mirror, and gives it the shape to, with zero values. to may be nil.
func (s *mirrors) reshape(m *mirror, to *shape) {
	s.budget.hold(to.bytes() - m.shape.bytes())
	for i := range m.rest.blobs {
		s.budget.release(m.rest.blobs[i].cost)
		s.references.set(m, &m.rest.blobs[i], nil)
	}
	if m.isShown() {
		m.shape.words.Put(m.row)
		m.shape.strings.Put(m.row)
	}
	m.shape, m.rest.blobs, m.rest.shapedAt = to, nil, m.packet
	if m.isShown() {
		m.row = to.words.Take()
		to.strings.Take()
		m.rest.blobs = make([]blob, len(to.layout.Blobs))
	}
}

// empty forgets the entity of a mirror, which is gone at tick, and leaves a tombstone.
func (s *mirrors) empty(m *mirror, tick uint64) {
	s.tombstones.Push(tombstone{m, m.packet, tick, m.local})
	s.budget.hold(tombstoneBytes - int64(len(m.rest.label)))
	s.departed.add(m.local, m.mention(), tick)
	delete(s.byLocal, m.local)
	delete(s.owned, m)
	s.reshape(m, nil)
	s.references.setParent(m, ids.ID{})
	*m.rest = details{shapedAt: m.packet}
	*m = mirror{slot: m.slot, packet: m.packet, tick: m.tick, pending: m.pending & inAnyList, rest: m.rest}
}

// bury drops the tombstones and empty mirrors that are more than channel.MaxTicks old. Any packet from before them is
// ignored as late.
func (s *mirrors) bury(latest uint64) {
	for s.tombstones.Len() > 0 && s.tombstones.First().tick+channel.MaxTicks < latest {
		t := s.tombstones.Pop()
		s.budget.release(tombstoneBytes)
		if m := t.mirror; m.packet == t.packet && m.generation == 0 && s.bySlot.get(m.slot) == m && m.pending == 0 {
			s.bySlot.remove(m)
			s.budget.release(mirrorBytes)
		}
	}
}

func (s *mirrors) departureOf(m *mirror, hasDied bool) departure {
	return departure{local: m.local, remote: m.remote(), era: s.era, hasDied: hasDied}
}

// dismissAll schedules the despawn of every entity. It goes in a fixed order, because the order decides which IDs the
// world issues next.
func (s *mirrors) dismissAll(d *despawner) {
	for _, t := range s.tombstones.All() { // a rollback may have brought their entities back
		d.dismiss(departure{local: t.local, era: s.era})
	}
	for _, m := range s.bySlot.sorted() {
		d.dismiss(s.departureOf(m, false))
	}
}

// departed remembers the entities that have left the client, for as long as a message may still name them. If the
// client has no message types, the maps are nil and departed keeps nothing.
type departed struct {
	queue            mem.Queue[formerEntity]
	locals, mentions map[ids.ID]ids.ID // the local ID for each mention, and the mention for each local ID
}

type formerEntity struct {
	local, mention ids.ID
	tick           uint64
}

func (d *departed) add(local, mention ids.ID, tick uint64) {
	if d.locals != nil && !local.IsZero() {
		d.queue.Push(formerEntity{local, mention, tick})
		d.locals[mention] = local
		d.mentions[local] = mention
	}
}

// expire forgets the entities that left more than channel.MaxTicks before horizon, which is the earliest tick that a
// message still to be translated can belong to.
func (d *departed) expire(horizon uint64) {
	for d.queue.Len() > 0 && d.queue.First().tick+channel.MaxTicks < horizon {
		f := d.queue.Pop()
		delete(d.mentions, f.local)
		if d.locals[f.mention] == f.local {
			delete(d.locals, f.mention)
		}
	}
}
