package replica

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/track"
	"github.com/entities/entities/internal/world"
)

// A census has the encoded leaves of every replicated entity of a world, and the tick at which each last changed.
// Between two calls of take, any number of goroutines may read it.
type census struct {
	tick      uint64
	entities  []entity  // by slot
	summaries []summary // likewise
	// changedAt has the last tick at which anything about a slot changed. It lies apart, since every peer scans it.
	changedAt []uint64
	family    family
	rewinds   uint64 // of the world
	switches  uint64 // likewise
	hasOff    bool   // some entity has been off; until then, peers need not ask of each
	// widenedAt is the last tick at which a list of IDs may have come to cover more: an entity came, or an audience did.
	widenedAt uint64

	w       *world.World
	shadows []*shadow // by table number; nil for a type that is not replicated
	met     int       // how many tables have been looked at
	names   map[string]*world.Table

	recorders []recorder
	filler    censusFiller

	// Working memory.
	staged    staging
	displaced []ids.ID // they are no longer in the rows where they were
	body      body
	encoded   []byte
	changed   leafSet // the public leaves of the entity in hand
}

// An entity is one slot of a census. Its ID is zero if the slot is empty.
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
func (c *census) scalar(slot uint32, k *kind, f *leaf) *scalar {
	return &k.values.Row(c.summaries[slot].row)[f.index]
}

// find returns the entity that an ID names, or nil.
func (c *census) find(id ids.ID) *entity {
	if uint(id.Index()) < uint(len(c.entities)) && c.entities[id.Index()].id == id && !id.IsZero() {
		return &c.entities[id.Index()]
	}
	return nil
}

func (c *census) isOff(id ids.ID) bool {
	e := c.find(id)
	return e != nil && e.isOff
}

// take brings the census up to date. It only reads the world. All that can fail comes first, and changes nothing.
func (c *census) take() {
	c.meetTables()
	isRewound := c.w.Rewinds() != c.rewinds
	c.stage(isRewound)

	c.tick++
	c.rewinds = c.w.Rewinds()
	for _, r := range c.recorders {
		r.advance(c.tick)
	}
	c.entities = mem.Lengthen(c.entities, c.w.Slots())
	c.summaries = mem.Lengthen(c.summaries, c.w.Slots())
	c.changedAt = mem.Lengthen(c.changedAt, c.w.Slots())
	moved := c.family.update(c.w)
	for _, s := range c.shadows {
		if s != nil {
			s.scan(c, isRewound)
		}
	}
	c.staged.clear()
	c.dropDisplaced()
	c.noteSwitches()
	for _, id := range moved {
		if c.find(id) != nil {
			c.noteSecretChange(id.Index())
		}
	}
}

// meetTables makes the shadows of new types. One that cannot be replicated is an error only while it has entities.
func (c *census) meetTables() {
	tables := c.w.Tables()
	if c.met == len(tables) {
		return
	}
	c.shadows = mem.Lengthen(c.shadows, len(tables)+1)
	met := 0
	for _, t := range tables {
		isNew := c.shadows[t.Number()] == nil && t.Plan().In(plan.Sent)
		if isNew && t.Rows().Live() == 0 {
			continue
		}
		if isNew {
			c.meet(t)
		}
		met++
	}
	c.met = met
}

func (c *census) meet(t *world.Table) {
	k := newKind(t)
	if other := c.names[k.name]; other != nil {
		refuseNamesakes(other, t)
	}
	for _, r := range c.recorders {
		r.meet(k.layout)
	}
	c.names[k.name] = t
	c.shadows[t.Number()] = newShadow(k)
}

func refuseNamesakes(a, b *world.Table) {
	refuseMismatch("%v and %v are sent under one name; tag the base of one `entity:\"name=…\"`", a.Type(), b.Type())
}

// holds reports whether e is the live entity that has an ID now, with its present type.
func (c *census) holds(e *entity, id ids.ID, k *kind) bool {
	return e.id == id && e.kind == k && e.birth == c.w.BirthOf(id)
}

// identify makes the slot of an ID its entity's, unless it is that already.
func (c *census) identify(id ids.ID, k *kind) {
	e, s := &c.entities[id.Index()], &c.summaries[id.Index()]
	if c.holds(e, id, k) {
		return
	}
	if e.kind != nil {
		e.kind.values.Put(s.row)
	}
	if birth := c.w.BirthOf(id); e.id != id || e.birth != birth {
		c.recordEnd(e.id)
		*e = entity{id: id, bornAt: c.tick, birth: birth, heldSince: c.w.HeldSince(id)}
		c.widenedAt = c.tick
	}
	e.kind = k
	c.noteSwitch(e)
	e.cells = make([]cell, len(k.blobs))
	*s = summary{shapedAt: c.tick, publicAt: c.tick, earlierAt: c.tick, row: k.values.Take()}
	s.hasSecrets = k.gated != 0 || k.personal != nil || !c.family.of(id).parent.IsZero()
	c.changedAt[id.Index()] = c.tick
}

// noteSwitches finds the entities that have gone off or come on.
func (c *census) noteSwitches() {
	if c.switches == c.w.Switches() {
		return
	}
	c.switches = c.w.Switches()
	for slot := range c.entities {
		c.noteSwitch(&c.entities[slot])
	}
}

func (c *census) noteSwitch(e *entity) {
	if e.isOff != c.w.IsOff(e.id) {
		e.isOff = !e.isOff
		c.hasOff = true
		c.summaries[e.id.Index()].shapedAt = c.tick
		c.changedAt[e.id.Index()] = c.tick
		c.widenedAt = c.tick
	}
}

// dropDisplaced empties the slots of those that have died, or become a type that is not replicated.
func (c *census) dropDisplaced() {
	for _, id := range c.displaced {
		t, _ := c.w.Find(id)
		if e := c.find(id); e != nil && (t == nil || c.shadows[t.Number()] == nil) {
			s := &c.summaries[id.Index()]
			e.kind.values.Put(s.row)
			c.recordEnd(id)
			*e = entity{}
			*s = summary{shapedAt: c.tick}
			c.changedAt[id.Index()] = c.tick
		}
	}
	c.displaced = track.Fitted(c.displaced[:0], len(c.displaced))
}
