package world

import (
	"sync"
	"sync/atomic"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// Loading and restoring issue IDs again, so an ID alone does not say which entity it is. Each Replace begins a new
// era, and within one era no ID is issued twice. So an ID together with the era of its entity's birth does.
//
// A spawn records nothing. Replace notes the births of the entities that it brings, and any other entity was born in
// the present era.

// A Birth tells apart the entities that have had one ID in one world. Compare it only for equality: it wraps round.
type Birth uint32

// A Lineage has the births of the entities of a world at one moment. The zero Lineage is of no world, so entities
// that come with it are new to any.
type Lineage struct {
	origin  uint64       // the serial number of the world
	era     uint64       // how many Replaces came before
	births  []slotsBirth // by slot, as of the Replace that began the era edition
	edition uint64
	spawned bool // some entity may be missing from births
	renewed []ids.ID
}

type slotsBirth struct {
	generation uint32
	birth      Birth
}

// lineage is what a world keeps.
type lineage struct {
	serial   atomic.Uint64 // 0 until it is first needed
	rewinds  atomic.Uint64 // the present era
	changing sync.RWMutex  // guards births and since, for the methods of Era
	births   []slotsBirth
	// since has, beside births, the era from which the ID has named that entity and no other.
	since   []uint64
	edition uint64
	spawned bool
}

var serials atomic.Uint64

// Rewinds counts how often the world's contents have been replaced. Any goroutine may call it at any time.
func (w *World) Rewinds() uint64 { return w.lineage.rewinds.Load() }

// BirthOf returns the Birth of a live entity.
func (w *World) BirthOf(id ids.ID) Birth { return birthIn(w.lineage.births, id, w.Rewinds()) }

// An Era is the time between two Replaces of one world. Whoever keeps an ID keeps the era in which it was given, and
// asks that which entity the ID meant, and whether it still does. Any goroutine may use an Era at any time.
type Era struct {
	w       *World
	rewinds uint64
}

// Era returns the present one.
func (w *World) Era() Era { return Era{w, w.Rewinds()} }

// IsOver reports whether the world has been replaced since e.
func (e Era) IsOver() bool { return e.w.Rewinds() != e.rewinds }

// Before reports whether e is earlier than another era of its world.
func (e Era) Before(other Era) bool { return e.rewinds < other.rewinds }

// StillNames reports whether an ID stands for the entity that it did in e. Within e it always does, even if that entity
// is dead. After e the last Replace must have brought that entity, since any other ID may be issued again.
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

// Finds reports whether the entity that had an ID in e is alive. Unlike the other methods, it reads the world.
func (e Era) Finds(id ids.ID) bool { return e.w.Alive(id) && e.StillNames(id) }

// HeldSince returns the era from which the ID of a live entity has named no other.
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

// view returns the present lineage, which is good until the world changes. A reader may call it.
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

// Renewing returns the lineage for contents that go on from l's, in which some IDs name newcomers.
func (l Lineage) Renewing(renewed []ids.ID) Lineage {
	l.spawned = true
	l.renewed = renewed
	return l
}

// Replaces reports whether an ID that is alive in l and in another lineage of the same world names two entities.
// Between two worlds there is no telling, and the result is false.
func (l *Lineage) Replaces(other *Lineage, id ids.ID) bool {
	return l.origin == other.origin && l.birthOf(id) != other.birthOf(id)
}

func (l *Lineage) birthOf(id ids.ID) Birth { return birthIn(l.births, id, l.era) }

// beginEra follows a Replace, whose entities are in the slots and came with the given lineage.
func (l *lineage) beginEra(slots []ids.Slot, from *Lineage) {
	l.changing.Lock()
	defer l.changing.Unlock()
	ended := l.rewinds.Add(1) - 1
	isOwn := from.origin != 0 && from.origin == l.serial.Load()
	l.spawned = false
	if isOwn && from.edition == l.edition && !from.spawned { // then all of them are noted already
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

// note records which entity has an ID, now that an era has ended.
func (l *lineage) note(id ids.ID, birth Birth, ended uint64) {
	switch i := id.Index(); {
	case birth != birthIn(l.births, id, ended):
		l.since[i] = ended + 1
	case !hasBirth(l.births, id):
		l.since[i] = ended
	}
	l.births[id.Index()] = slotsBirth{id.Generation(), birth}
}
