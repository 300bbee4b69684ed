// Package encoded keeps a server's world as it is sent: the encoding of every leaf of every replicated entity, and the
// tick at which each last changed. It is made once for all peers. Between two Updates any number of goroutines may read
// it, while the game goes on changing the world itself.
//
// An Update has two steps. First the shadows find what has changed, and the staging encodes it. That can fail, and
// touches nothing that a peer reads. Then the World takes it in, which cannot fail.
package encoded

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/track"
	"github.com/entities/entities/internal/world"
)

// A World is the encoded world. What its methods return is to be read only.
type World struct {
	source  *world.World
	options *option.Reading

	tick      uint64
	era       world.Era // of the source, at that tick
	entities  []Entity  // by slot
	summaries []Summary // likewise
	changedAt []uint64  // likewise; it lies apart, since every peer scans it
	family    family
	switches  uint64 // of the source, when it was last asked which entities are off
	hasOff    bool
	widenedAt uint64

	scanner   scanner
	types     Types
	recording recording
	scratch   []byte
}

// An Entity is one slot of a World. Its ID is zero if the slot is empty.
type Entity struct {
	ID    ids.ID
	Kind  *Kind
	Cells []Cell // beside the blobs of its kind
	// SecretAt is the last tick at which its parent changed, or a leaf that is private or personal.
	SecretAt uint64

	IsOff     bool
	BornAt    uint64 // the tick at which it came
	birth     world.Birth
	Alias     uint32    // see wire.Identity; an empty slot keeps its last
	HeldSince world.Era // see world.World.HeldSince
}

// A Cell is a blob of an entity.
type Cell struct {
	wire.Blob
	Secret *Secret // only if it holds an ID or a private part
}

// A Secret is what it takes to encode a blob for one peer. The game's world cannot be asked, since it may be changing.
type Secret struct {
	Value      plan.Value // a copy
	References []ids.ID
}

// New returns the encoded world of w, at tick 0.
func New(w *world.World, options *option.Reading) *World {
	ew := &World{source: w, options: options, era: w.Era()}
	ew.scanner.init(ew)
	return ew
}

// Source returns the game's world. A peer may ask it for nothing but its Era.
func (ew *World) Source() *world.World { return ew.source }

// Options returns those of the server.
func (ew *World) Options() *option.Reading { return ew.options }

// Types returns the descriptions of the types.
func (ew *World) Types() *Types { return &ew.types }

// Tick returns how many Updates have succeeded.
func (ew *World) Tick() uint64 { return ew.tick }

// Era returns the era that the source was in at the last of those.
func (ew *World) Era() world.Era { return ew.era }

// Entities returns all slots.
func (ew *World) Entities() []Entity { return ew.entities }

// ChangedAt returns for each slot the last tick at which anything about it changed.
func (ew *World) ChangedAt() []uint64 { return ew.changedAt }

// Summary returns that of a slot.
func (ew *World) Summary(slot uint32) *Summary { return &ew.summaries[slot] }

// Scalars returns those of the entity in a slot, beside the scalars of its kind.
func (ew *World) Scalars(slot uint32) []Scalar {
	return ew.entities[slot].Kind.scalars.Row(ew.summaries[slot].row)
}

// PlaceOf returns an entity's place in the tree.
func (ew *World) PlaceOf(id ids.ID) wire.TreePlace { return ew.family.of(id) }

// WidenedAt returns the last tick at which a list of IDs may have come to cover more: an entity came or was switched, or
// an audience was found.
func (ew *World) WidenedAt() uint64 { return ew.widenedAt }

// Find returns the entity that an ID names, or nil.
func (ew *World) Find(id ids.ID) *Entity {
	if uint(id.Index()) < uint(len(ew.entities)) && ew.entities[id.Index()].ID == id && !id.IsZero() {
		return &ew.entities[id.Index()]
	}
	return nil
}

// NextAlias returns the alias that an entity would get if the next Update found it. None that has had its slot has a
// higher one.
func (ew *World) NextAlias(id ids.ID) uint32 {
	if uint(id.Index()) < uint(len(ew.entities)) {
		return max(id.Generation(), ew.entities[id.Index()].Alias+1)
	}
	return id.Generation()
}

// Reach returns that of the server's histories.
func (ew *World) Reach() uint64 { return ew.recording.all.Reach() }

// IsOff reports whether an entity is there, and off.
func (ew *World) IsOff(id ids.ID) bool {
	if !ew.hasOff { // then the entity need not be fetched
		return false
	}
	e := ew.Find(id)
	return e != nil && e.IsOff
}

// Update begins a tick. It only reads the source. After a fault the encoded world is as it was.
func (ew *World) Update() {
	ew.scanner.scan()

	ew.tick++
	ew.era = ew.source.Era()
	ew.recording.all.Advance(ew.tick)
	ew.entities = mem.Lengthen(ew.entities, ew.source.Slots())
	ew.summaries = mem.Lengthen(ew.summaries, ew.source.Slots())
	ew.changedAt = mem.Lengthen(ew.changedAt, ew.source.Slots())
	moved := ew.family.update(ew.source)
	staged := &ew.scanner.staged
	blobs := staged.blobs
	for _, row := range staged.rows {
		ew.take(row, blobs[:row.blobs])
		blobs = blobs[row.blobs:]
	}
	for _, id := range ew.scanner.displaced {
		ew.dropIfGone(id)
	}
	if staged.metAudience {
		ew.widenedAt = ew.tick
	}
	ew.scanner.finish()
	ew.noteSwitches()
	for _, id := range moved {
		if ew.Find(id) != nil {
			ew.noteSecretChange(id.Index())
		}
	}
	ew.types.update(ew.source, ew.options.Set, staged.encoder.Concretes)
}

// holds reports whether the encoded world has the live entity that has an ID now, with its present type.
func (ew *World) holds(id ids.ID, k *Kind) bool {
	e := ew.Find(id)
	return e != nil && e.Kind == k && e.birth == ew.source.BirthOf(id)
}

// take brings an entity up to date with a row that may have changed.
func (ew *World) take(row stagedRow, blobs []stagedBlob) {
	k, view, staged := row.kind, row.kind.Table.Rows(), &ew.scanner.staged
	id := view.Owners()[row.row]
	slot := id.Index()
	if row.isNew {
		ew.identify(id, k)
	}
	var changed wire.LeafSet // of the public leaves
	scalars := k.scalars.Row(ew.summaries[slot].row)
	for f := range k.In(row.suspects) {
		if f.IsScalar && scalars[f.Index].set(f, f.BitsIn(view, int(row.row)), ew.tick) {
			changed |= f.Set()
		}
	}
	for _, blob := range blobs {
		changed |= ew.setBlob(slot, blob.leaf, staged.dataOf(blob), staged.secretOf(blob))
	}
	if changed != 0 {
		ew.changedAt[slot] = ew.tick
		ew.summaries[slot].note(changed, ew.tick)
		ew.scratch = ew.summaries[slot].prepare(ew.scratch, k, scalars, &ew.entities[slot])
	}
	if ew.changedAt[slot] == ew.tick {
		ew.record(&ew.entities[slot], row.suspects)
	}
}

// identify makes the slot of an ID its entity's, with the type that it has now.
func (ew *World) identify(id ids.ID, k *Kind) {
	e, s := &ew.entities[id.Index()], &ew.summaries[id.Index()]
	if e.Kind != nil {
		e.Kind.scalars.Put(s.row)
	}
	if birth := ew.source.BirthOf(id); e.ID != id || e.birth != birth {
		ew.recording.all.End(e.ID, ew.tick)
		*e = Entity{ID: id, BornAt: ew.tick, birth: birth, Alias: ew.NextAlias(id), HeldSince: ew.source.HeldSince(id)}
		ew.widenedAt = ew.tick
	}
	e.Kind = k
	e.Cells = make([]Cell, len(k.Blobs))
	ew.noteSwitch(e)
	*s = Summary{ShapedAt: ew.tick, PublicAt: ew.tick, earlierAt: ew.tick, row: k.scalars.Take()}
	s.HasSecrets = k.Gated != 0 || k.Personal != nil || !ew.family.of(id).Parent.IsZero()
	ew.changedAt[id.Index()] = ew.tick
}

// setBlob returns the leaf if it is a public one.
func (ew *World) setBlob(slot uint32, f *wire.Leaf, data []byte, secret Secret) wire.LeafSet {
	e := &ew.entities[slot]
	cell := &e.Cells[f.Index]
	cell.Set(data, ew.tick, !f.IsPersonal)
	cell.keep(secret)
	if !f.IsPersonal && e.Kind.gates[f.Index] == 0 {
		return f.Set()
	}
	ew.noteSecretChange(slot)
	return 0
}

// keep copies a secret, which is Absent if the cell needs none. The copy shares what its value points at.
func (c *Cell) keep(secret Secret) {
	switch {
	case secret.Value.Absent():
		c.Secret = nil
	case c.Secret == nil:
		c.Secret = &Secret{Value: secret.Value.Standalone(), References: slices.Clone(secret.References)}
	default:
		c.Secret.Value.Assign(secret.Value)
		c.Secret.References = track.Fitted(append(c.Secret.References[:0], secret.References...), len(secret.References))
	}
}

func (ew *World) noteSecretChange(slot uint32) {
	ew.summaries[slot].HasSecrets = true
	ew.entities[slot].SecretAt = ew.tick
	ew.changedAt[slot] = ew.tick
}

// noteSwitches finds the entities that have gone off or come on.
func (ew *World) noteSwitches() {
	if ew.switches == ew.source.Switches() {
		return
	}
	ew.switches = ew.source.Switches()
	for slot := range ew.entities {
		if e := &ew.entities[slot]; ew.noteSwitch(e) {
			ew.record(e, wire.AllLeaves)
		}
	}
}

// noteSwitch reports whether the entity has gone off or come on.
func (ew *World) noteSwitch(e *Entity) bool {
	if e.IsOff == ew.source.IsOff(e.ID) {
		return false
	}
	e.IsOff = !e.IsOff
	ew.hasOff = true
	ew.summaries[e.ID.Index()].ShapedAt = ew.tick
	ew.changedAt[e.ID.Index()] = ew.tick
	ew.widenedAt = ew.tick
	return true
}

// dropIfGone empties the slot of an entity that has died, or has become a type that is not replicated.
func (ew *World) dropIfGone(id ids.ID) {
	e := ew.Find(id)
	if t, _ := ew.source.Find(id); e == nil || t == e.Kind.Table {
		return
	}
	s := &ew.summaries[id.Index()]
	e.Kind.scalars.Put(s.row)
	ew.recording.all.End(id, ew.tick)
	*e = Entity{Alias: e.Alias}
	*s = Summary{ShapedAt: ew.tick}
	ew.changedAt[id.Index()] = ew.tick
}
