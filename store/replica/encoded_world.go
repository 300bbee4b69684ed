package replica

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/track"
	"github.com/entities/entities/internal/world"
)

// An encodedWorld has the encoded leaves of every replicated entity of a world, and the tick at which each last
// changed. Between two calls of refresh, any number of goroutines may read it.
type encodedWorld struct {
	tick      uint64
	entities  []entity  // by slot
	summaries []summary // likewise
	// changedAt has the last tick at which anything about a slot changed. It lies apart, since every peer scans it.
	changedAt []uint64
	family    family
	rewinds   uint64 // of the world
	switches  uint64 // likewise
	hasOff    bool   // some entity has been off; until then, peers need not ask of each
	// widenedAt is the last tick at which a list of IDs may have come to cover more: an entity came, or an audience
	// did.
	widenedAt uint64

	w       *world.World
	shadows []*shadow // by table number; nil for a type that is not replicated
	met     int       // how many tables have been looked at
	names   map[string]*world.Table

	recorders []recorder
	filler    slotFiller

	// Working memory.
	staged    staging
	displaced []ids.ID // they are no longer in the rows where they were
	body      body
	encoded   []byte
	changed   leafSet // the public leaves of the entity in hand
}

// An entity is one slot of an encoded world. Its ID is zero if the slot is empty.
type entity struct {
	id       ids.ID
	kind     *kind
	cells    []cell
	secretAt uint64 // the last tick at which its parent changed, or a leaf that is not public

	isOff     bool
	bornAt    uint64 // the tick at which it came
	birth     world.Birth
	heldSince uint64 // see World.HeldSince
}

// A summary is all that most changes and most records need of an entity, in one cache line.
// A leaf is public unless it is private or personal.
type summary struct {
	shapedAt  uint64  // the last tick at which it came, went, was switched or became another type
	publicAt  uint64  // the last at which a public leaf changed
	earlierAt uint64  // no public leaf outside changed has changed after this tick
	restUntil uint64  // the last tick before publicAt at which no public leaf changed
	changed   leafSet // the public leaves that changed at publicAt
	row       int32   // in the values of its kind
	// quick has the mask and the values of those leaves, if they fit. That is the record for any peer whose client has
	// the entity as of earlierAt.
	quick      [22]byte
	quickSize  uint8
	hasSecrets bool // it may have a parent, or leaves that are not public
}

// A leafSet has a bit for each leaf of a kind. The last stands for all that follow too.
type leafSet uint32

const (
	lastLeaf  = 31
	allLeaves = ^leafSet(0)
)

func (f *leaf) set() leafSet { return 1 << min(f.bit-firstLeafBit, lastLeaf) }

// scalar returns a leaf of the entity in a slot.
func (ew *encodedWorld) scalar(slot uint32, k *kind, f *leaf) *scalar {
	return &k.values.Row(ew.summaries[slot].row)[f.index]
}

// find returns the entity that an ID names, or nil.
func (ew *encodedWorld) find(id ids.ID) *entity {
	if uint(id.Index()) < uint(len(ew.entities)) && ew.entities[id.Index()].id == id && !id.IsZero() {
		return &ew.entities[id.Index()]
	}
	return nil
}

func (ew *encodedWorld) isOff(id ids.ID) bool {
	e := ew.find(id)
	return e != nil && e.isOff
}

// refresh brings the encoded world up to date. It only reads the world. All that can fail comes first, and changes
// nothing.
func (ew *encodedWorld) refresh() {
	ew.meetTables()
	isRewound := ew.w.Rewinds() != ew.rewinds
	ew.stage(isRewound)

	ew.tick++
	ew.rewinds = ew.w.Rewinds()
	for _, r := range ew.recorders {
		r.advance(ew.tick)
	}
	ew.entities = mem.Lengthen(ew.entities, ew.w.Slots())
	ew.summaries = mem.Lengthen(ew.summaries, ew.w.Slots())
	ew.changedAt = mem.Lengthen(ew.changedAt, ew.w.Slots())
	moved := ew.family.update(ew.w)
	for _, s := range ew.shadows {
		if s != nil {
			s.scan(ew, isRewound)
		}
	}
	ew.staged.clear()
	ew.dropDisplaced()
	ew.noteSwitches()
	for _, id := range moved {
		if ew.find(id) != nil {
			ew.noteSecretChange(id.Index())
		}
	}
}

// meetTables makes the shadows of new types. One that cannot be replicated is an error only while it has entities.
func (ew *encodedWorld) meetTables() {
	tables := ew.w.Tables()
	if ew.met == len(tables) {
		return
	}
	ew.shadows = mem.Lengthen(ew.shadows, len(tables)+1)
	met := 0
	for _, t := range tables {
		isNew := ew.shadows[t.Number()] == nil && t.Plan().In(plan.Sent)
		if isNew && t.Rows().Live() == 0 {
			continue
		}
		if isNew {
			ew.meet(t)
		}
		met++
	}
	ew.met = met
}

func (ew *encodedWorld) meet(t *world.Table) {
	k := newKind(t)
	if other := ew.names[k.name]; other != nil {
		refuseNamesakes(other, t)
	}
	for _, r := range ew.recorders {
		r.meet(k.layout)
	}
	ew.names[k.name] = t
	ew.shadows[t.Number()] = newShadow(k)
}

func refuseNamesakes(a, b *world.Table) {
	refuseMismatch("%v and %v are sent under one name; tag the base of one `entity:\"name=…\"`", a.Type(), b.Type())
}

// holds reports whether e is the live entity that has an ID now, with its present type.
func (ew *encodedWorld) holds(e *entity, id ids.ID, k *kind) bool {
	return e.id == id && e.kind == k && e.birth == ew.w.BirthOf(id)
}

// identify makes the slot of an ID its entity's, unless it is that already.
func (ew *encodedWorld) identify(id ids.ID, k *kind) {
	e, s := &ew.entities[id.Index()], &ew.summaries[id.Index()]
	if ew.holds(e, id, k) {
		return
	}
	if e.kind != nil {
		e.kind.values.Put(s.row)
	}
	if birth := ew.w.BirthOf(id); e.id != id || e.birth != birth {
		ew.recordEnd(e.id)
		*e = entity{id: id, bornAt: ew.tick, birth: birth, heldSince: ew.w.HeldSince(id)}
		ew.widenedAt = ew.tick
	}
	e.kind = k
	ew.noteSwitch(e)
	e.cells = make([]cell, len(k.blobs))
	*s = summary{shapedAt: ew.tick, publicAt: ew.tick, earlierAt: ew.tick, row: k.values.Take()}
	s.hasSecrets = k.gated != 0 || k.personal != nil || !ew.family.of(id).parent.IsZero()
	ew.changedAt[id.Index()] = ew.tick
}

// noteSwitches finds the entities that have gone off or come on.
func (ew *encodedWorld) noteSwitches() {
	if ew.switches == ew.w.Switches() {
		return
	}
	ew.switches = ew.w.Switches()
	for slot := range ew.entities {
		ew.noteSwitch(&ew.entities[slot])
	}
}

func (ew *encodedWorld) noteSwitch(e *entity) {
	if e.isOff != ew.w.IsOff(e.id) {
		e.isOff = !e.isOff
		ew.hasOff = true
		ew.summaries[e.id.Index()].shapedAt = ew.tick
		ew.changedAt[e.id.Index()] = ew.tick
		ew.widenedAt = ew.tick
	}
}

// dropDisplaced empties the slots of those that have died, or become a type that is not replicated.
func (ew *encodedWorld) dropDisplaced() {
	for _, id := range ew.displaced {
		t, _ := ew.w.Find(id)
		if e := ew.find(id); e != nil && (t == nil || ew.shadows[t.Number()] == nil) {
			s := &ew.summaries[id.Index()]
			e.kind.values.Put(s.row)
			ew.recordEnd(id)
			*e = entity{}
			*s = summary{shapedAt: ew.tick}
			ew.changedAt[id.Index()] = ew.tick
		}
	}
	ew.displaced = track.Fitted(ew.displaced[:0], len(ew.displaced))
}
