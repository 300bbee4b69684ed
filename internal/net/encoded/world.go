// Package encoded keeps a server's world in the form in which it is sent: the encoding of every leaf of every
// replicated entity, and the tick at which each leaf last changed. The encoding is done once, and shared by all peers.
// Between two Updates, any number of goroutines may read the encoded world while the game goes on changing its own
// world, the source.
//
// An Update has two steps. The first step finds what has changed, by comparing the source with copies (see shadow), and
// encodes the changed blobs into a buffer (see staging). That step can fail, but touches nothing that a peer reads. The
// second step applies the changes to the World, and cannot fail.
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

// A World is the encoded world. Callers must not modify anything that its methods return.
type World struct {
	source  *world.World
	options *option.Reading

	tick      uint64
	era       world.Era // the source's era at the last Update
	entities  []Entity  // by slot
	summaries []Summary // by slot
	changedAt []uint64  // by slot; a slice of its own, because every peer scans it
	family    family
	switches  uint64 // source.Switches() when noteSwitches last looked for entities that are off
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
	Cells []Cell // parallel to Kind.Blobs
	// SecretAt is the last tick at which the entity's place in the tree changed, or a private or personal leaf did.
	SecretAt uint64

	IsOff     bool
	BornAt    uint64 // the tick at which the entity entered the encoded world
	birth     world.Birth
	Alias     uint32    // see wire.Identity; an empty slot keeps the alias of its last entity
	HeldSince world.Era // see world.World.HeldSince
}

// A Cell is a blob of an entity.
type Cell struct {
	wire.Blob
	Secret *Secret // nil unless the blob holds an ID or a private field
}

// A Secret has what is needed to encode a blob again for one peer, without the IDs and the private fields that the peer
// may not see. A peer cannot read the value from the game's world, because the game may be changing it.
type Secret struct {
	Value      plan.Value // a copy of the leaf's value
	References []ids.ID
}

// New returns the encoded world of w, at tick 0.
func New(w *world.World, options *option.Reading) *World {
	ew := &World{source: w, options: options, era: w.Era()}
	ew.scanner.init(ew)
	return ew
}

// Source returns the game's world. A peer may call only its Era method.
func (ew *World) Source() *world.World { return ew.source }

// Options returns the server's options.
func (ew *World) Options() *option.Reading { return ew.options }

// Types returns the descriptions of the types.
func (ew *World) Types() *Types { return &ew.types }

// Tick returns how many Updates have succeeded.
func (ew *World) Tick() uint64 { return ew.tick }

// Era returns the era that the source was in at the last successful Update.
func (ew *World) Era() world.Era { return ew.era }

// Entities returns all slots.
func (ew *World) Entities() []Entity { return ew.entities }

// ChangedAt returns for each slot the last tick at which anything about it changed.
func (ew *World) ChangedAt() []uint64 { return ew.changedAt }

// Summary returns the summary of the entity in a slot.
func (ew *World) Summary(slot uint32) *Summary { return &ew.summaries[slot] }

// Scalars returns the encoded scalars of the entity in a slot, parallel to Kind.Scalars.
func (ew *World) Scalars(slot uint32) []Scalar {
	return ew.entities[slot].Kind.scalars.Row(ew.summaries[slot].row)
}

// PlaceOf returns an entity's place in the tree.
func (ew *World) PlaceOf(id ids.ID) wire.TreePlace { return ew.family.of(id) }

// WidenedAt returns the last tick at which an unchanged list of IDs may have come to show a peer more than before: an
// entity appeared or went off or on, or a new audience was found.
func (ew *World) WidenedAt() uint64 { return ew.widenedAt }

// Find returns the entity that an ID names, or nil.
func (ew *World) Find(id ids.ID) *Entity {
	if uint(id.Index()) < uint(len(ew.entities)) && ew.entities[id.Index()].ID == id && !id.IsZero() {
		return &ew.entities[id.Index()]
	}
	return nil
}

// NextAlias returns the alias that the entity id would get if the next Update found it as a new entity. No entity that
// has been in the same slot has a higher alias.
func (ew *World) NextAlias(id ids.ID) uint32 {
	if uint(id.Index()) < uint(len(ew.entities)) {
		return max(id.Generation(), ew.entities[id.Index()].Alias+1)
	}
	return id.Generation()
}

// Reach returns how many ticks the server's longest history keeps, or 0 if there is no history.
func (ew *World) Reach() uint64 { return ew.recording.all.Reach() }

// IsOff reports whether the entity is in the encoded world and is off.
func (ew *World) IsOff(id ids.ID) bool {
	if !ew.hasOff { // saves looking the entity up
		return false
	}
	e := ew.Find(id)
	return e != nil && e.IsOff
}

// Update begins a new tick, and brings the encoded world up to date. It does not modify the source. If it raises a
// fault, the encoded world is unchanged.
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

// holds reports whether the encoded world already has the entity that id currently names in the source, and has it as
// the kind k.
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
	var changed wire.LeafSet // only public leaves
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

// identify sets up the slot of id for an entity that is new, or whose type has changed to k.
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

// setBlob stores the new encoding of a blob. It returns f.Set() if the leaf is public, and otherwise the empty set.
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

// keep stores a shallow copy of secret in the cell. If secret.Value is absent, the cell needs no secret.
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

// noteSwitch updates e.IsOff from the source, and reports whether it has changed.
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
