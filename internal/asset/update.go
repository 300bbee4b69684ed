package asset

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// An update applies a patch to one instance after another. For each instance it first makes all the changes that run no
// hooks. So every hook finds the instance complete, with its new entities in place and linked.
type update struct {
	*patch
	world  *world.World
	writer writer

	// The remaining fields describe the instance that is being updated. members and states are indexed by place in the
	// new edition.
	members []ids.Pair
	states  []state
	spawned []ids.Pair
	doomed  []ids.ID
	renewed map[ids.ID]ids.ID // maps each entity that is being replaced to its replacement
}

// A state says what an update does with one entity.
type state uint8

const (
	leftAlone state = iota // the game has despawned it or changed its type, or it is new and its parent is dead
	kept
	spawned
	respawned // spawned to replace a living entity whose type has changed in the file
)

func newUpdate(w *world.World, p *patch) *update {
	u := &update{patch: p, world: w, states: make([]state, len(p.changes)), renewed: map[ids.ID]ids.ID{}}
	u.writer = writer{world: w, renamer: plan.Renamer{To: func(id ids.ID) ids.ID { return u.at(placeOf(id)) }}}
	return u
}

func (u *update) at(p place) ids.ID {
	if p == none {
		return ids.ID{}
	}
	return u.members[p].To
}

func (u *update) apply(i *Instance) {
	u.members = make([]ids.Pair, len(u.changes))
	u.spawned, u.doomed = u.spawned[:0], u.doomed[:0]
	clear(u.renewed)
	for _, old := range u.gone {
		if u.isAsSpawned(i, old) {
			u.doomed = append(u.doomed, i.at(old))
		}
	}
	for n := range u.changes {
		u.states[u.changes[n].place] = u.choose(i, &u.changes[n])
	}
	for n := range u.changes {
		u.link(i, &u.changes[n])
	}
	for n := range u.changes {
		u.order(&u.changes[n])
		u.write(&u.changes[n])
	}
	i.edition, i.members, i.era = u.after, u.members, u.world.Era()
	u.world.AnnounceAfter(u.spawned, func() {
		for _, id := range u.doomed {
			u.world.Despawn(id)
		}
		u.writer.changeSidecars()
	})
}

// isAsSpawned reports whether the game's entity for a place in the old edition is alive, and still has the type that
// the old edition gave it.
func (u *update) isAsSpawned(i *Instance, old place) bool {
	v := u.world.Value(i.at(old))
	return !v.Absent() && v.Type == u.before.members[old].value.Type
}

// choose decides which of the game's entities stands for a member of the new edition, and spawns a blank entity if one
// is needed.
func (u *update) choose(i *Instance, c *change) state {
	now, old := &u.after.members[c.place], i.at(u.oldOf[c.place])
	u.members[c.place].To = old
	isAlive, isParentNew := u.world.Alive(old), now.parent != none && u.states[now.parent] >= spawned
	result := spawned
	switch {
	case isAlive && !u.isAsSpawned(i, u.oldOf[c.place]):
		return leftAlone
	case isAlive && !c.isRetyped:
		return kept
	case isAlive:
		result = respawned
		u.doomed = append(u.doomed, old)
	case c.isNew && now.parent != none && !u.world.Alive(u.at(now.parent)):
		return leftAlone
	case !c.isNew && (!isParentNew || c.isMoved):
		return leftAlone
	}
	id := u.world.SpawnUnannounced(u.world.Table(op, now.value.Type.Go), nil)
	u.members[c.place].To = id
	u.spawned = append(u.spawned, u.members[c.place])
	if !old.IsZero() {
		u.renewed[old] = id
	}
	return result
}

// link gives an entity its parent. The entity stays where it is if the game has despawned that parent, or has made the
// parent a descendant of the entity.
func (u *update) link(i *Instance, c *change) {
	id, state := u.at(c.place), u.states[c.place]
	parent := u.at(u.after.members[c.place].parent)
	if state == respawned {
		predecessor := i.at(u.oldOf[c.place])
		if host := u.world.Parent(predecessor); !host.IsZero() && u.world.SetParent(id, host) == nil {
			u.world.MoveBefore(id, predecessor)
		}
	}
	successor, isParentRenewed := u.renewed[u.world.Parent(id)]
	if state == spawned || state != leftAlone && c.isMoved || isParentRenewed && successor == parent {
		_ = u.world.SetParent(id, parent)
	}
}

// order puts an entity's children in the file's order, where the file has changed that order. Children that the game
// has added stay where they are.
func (u *update) order(c *change) {
	parent := u.at(c.place)
	isNew := u.states[c.place] >= spawned
	if !u.world.Alive(parent) || !isNew && !c.isReordered && !c.gainsChildren {
		return
	}
	var next ids.ID
	for _, child := range slices.Backward(u.after.members[c.place].children) {
		id := u.at(child)
		if u.world.Parent(id) != parent {
			continue
		}
		if !next.IsZero() && (isNew || c.isReordered) || !u.wasChildOf(child, c.place) {
			u.world.MoveBefore(id, next)
		}
		next = id
	}
}

// write gives an entity its values, and switches it on or off.
func (u *update) write(c *change) {
	id, now := u.at(c.place), &u.after.members[c.place]
	switch u.states[c.place] {
	case leftAlone:
		return
	case kept:
		u.writer.follow(id, u.renewed)
		u.writer.update(id, c.fields, c.was, now.value)
	default:
		u.writer.fill(id, now.value)
	}
	if c.isSwitched || u.states[c.place] != kept {
		u.world.SetDisabled(op, id, now.isDisabled)
	}
}
