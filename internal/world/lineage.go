package world

import (
	"sync"
	"sync/atomic"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// Loading and restoring rewind a world, after which it issues the same IDs again. So an ID alone does not identify an
// entity. Each Replace begins a new era, and within one era no ID is issued twice. So an ID does identify an entity
// together with its birth, which is the era in which the entity first appeared.
//
// A spawn records nothing. Replace records the births of the entities that it brings, and any other entity was born in
// the current era.

// A Birth tells apart the entities that have had the same ID in one world. It is the number of the era in which an
// entity was born. Compare it only for equality, because it wraps round.
type Birth uint32

// A Lineage has the births of a world's entities at one moment. It goes with the world's Contents, so that Replace can
// tell which entities the world has had before. The zero Lineage belongs to no world, so the entities that come with it
// are new to every world.
type Lineage struct {
	origin  uint64       // the serial number of the world
	era     uint64       // how many Replaces came before
	births  []slotsBirth // indexed by slot
	edition uint64       // the era at whose start births was recorded
	spawned bool         // an entity may have been spawned since births was recorded, and be missing from it
	// renewed is set by Renewing.
	renewed []ids.ID
}

type slotsBirth struct {
	generation uint32
	birth      Birth
}

// lineage is a world's own record of its eras and births. Its fields births, edition and spawned are as in Lineage.
type lineage struct {
	serial   atomic.Uint64 // 0 until it is first needed
	rewinds  atomic.Uint64 // the present era
	changing sync.RWMutex  // guards births and since, for the methods of Era
	births   []slotsBirth
	// since is parallel to births. It has the era from which the ID has named that entity and no other.
	since   []uint64
	edition uint64
	spawned bool
}

var serials atomic.Uint64

// Rewinds counts how often the world's contents have been replaced. Any goroutine may call it at any time.
func (w *World) Rewinds() uint64 { return w.lineage.rewinds.Load() }

// BirthOf returns the Birth of a live entity.
func (w *World) BirthOf(id ids.ID) Birth { return birthIn(w.lineage.births, id, w.Rewinds()) }

// An Era is the time between two Replaces of one world. Code that keeps an ID also keeps the Era in which it got the
// ID. It can then ask the Era whether the ID still names the same entity. Any goroutine may use an Era at any time,
// except for its method Finds.
type Era struct {
	w       *World
	rewinds uint64
}

// Era returns the world's current era.
func (w *World) Era() Era { return Era{w, w.Rewinds()} }

// IsOver reports whether the world has been replaced since e.
func (e Era) IsOver() bool { return e.w.Rewinds() != e.rewinds }

// Before reports whether e is earlier than another era of its world.
func (e Era) Before(other Era) bool { return e.rewinds < other.rewinds }

// StillNames reports whether id names the same entity now as it did in e. While e lasts that is always true, even if
// the entity is dead. After e it is true only if the last Replace brought that entity back, since any other ID may be
// issued again.
func (e Era) StillNames(id ids.ID) bool { return !e.IsOver() || e.outlasts(id) }

func (e Era) outlasts(id ids.ID) bool {
	l := &e.w.lineage
	l.changing.RLock()
	defer l.changing.RUnlock()
	return hasBirth(l.births, id) && (l.since[id.Index()] <= e.rewinds || l.births[id.Index()].birth == Birth(e.rewinds))
}

// Agrees reports whether an ID is sure to stand for the same entity in e and in another era, which may be of any world.
func (e Era) Agrees(other Era, id ids.ID) bool {
	return e == other || e.w == other.w && e.StillNames(id) && other.StillNames(id)
}

// Finds reports whether the entity that had id in e is alive. Unlike the other methods it reads the world, so it must
// not run while another goroutine changes the world.
func (e Era) Finds(id ids.ID) bool { return e.w.Alive(id) && e.StillNames(id) }

// HeldSince returns the era since which id, the ID of a live entity, has named that entity and no other.
func (w *World) HeldSince(id ids.ID) Era {
	if hasBirth(w.lineage.births, id) {
		return Era{w, w.lineage.since[id.Index()]}
	}
	return w.Era()
}

func hasBirth(births []slotsBirth, id ids.ID) bool {
	return uint(id.Index()) < uint(len(births)) && births[id.Index()].generation == id.Generation()
}

func birthIn(births []slotsBirth, id ids.ID, era uint64) Birth {
	if hasBirth(births, id) {
		return births[id.Index()].birth
	}
	return Birth(era)
}

// view returns the current lineage, which is valid until the world changes. A reader may call it.
func (l *lineage) view() Lineage {
	if l.serial.Load() == 0 {
		l.serial.CompareAndSwap(0, serials.Add(1))
	}
	return Lineage{origin: l.serial.Load(), era: l.rewinds.Load(), births: l.births, edition: l.edition, spawned: l.spawned}
}

// CopyFrom makes l a copy of src in memory of its own.
func (l *Lineage) CopyFrom(src *Lineage) {
	births := l.births
	if l.origin != src.origin || l.edition != src.edition {
		births = append(births[:0], src.births...)
	}
	*l = *src
	l.births = births
}

// Renewing returns the lineage for contents that are derived from those of l, as by applying a diff. The IDs in renewed
// name new entities there, even if l has entities with the same IDs.
func (l Lineage) Renewing(renewed []ids.ID) Lineage {
	l.spawned = true
	l.renewed = renewed
	return l
}

// Replaces reports whether id, which is alive in both l and other, names different entities in the two. That can be
// known only for lineages of the same world. For two different worlds the result is false.
func (l *Lineage) Replaces(other *Lineage, id ids.ID) bool {
	return l.origin == other.origin && l.birthOf(id) != other.birthOf(id)
}

func (l *Lineage) birthOf(id ids.ID) Birth { return birthIn(l.births, id, l.era) }

// beginEra begins a new era at the end of a Replace. It records the births of the entities in slots, which came with
// the lineage from.
func (l *lineage) beginEra(slots []ids.Slot, from *Lineage) {
	l.changing.Lock()
	defer l.changing.Unlock()
	ended := l.rewinds.Add(1) - 1
	isOwn := from.origin != 0 && from.origin == l.serial.Load()
	l.spawned = false
	if isOwn && from.edition == l.edition && !from.spawned { // all the births are recorded already
		return
	}
	l.edition = ended + 1
	l.births = mem.Lengthen(l.births, len(slots))[:len(slots)]
	l.since = mem.Lengthen(l.since, len(slots))[:len(slots)]
	for i := range slots {
		if slots[i].Place == 0 {
			l.births[i] = slotsBirth{}
			continue
		}
		id, birth := ids.New(uint32(i), slots[i].Generation), Birth(l.edition)
		if isOwn {
			birth = from.birthOf(id)
		}
		l.note(id, birth, ended)
	}
	for _, id := range from.renewed {
		if hasBirth(l.births, id) {
			l.note(id, Birth(l.edition), ended)
		}
	}
}

// note records the birth of the entity that has id in the new era, and updates since. The argument ended is the era
// that has just ended.
func (l *lineage) note(id ids.ID, birth Birth, ended uint64) {
	switch i := id.Index(); {
	case birth != birthIn(l.births, id, ended):
		l.since[i] = ended + 1
	case !hasBirth(l.births, id):
		l.since[i] = ended
	}
	l.births[id.Index()] = slotsBirth{id.Generation(), birth}
}
