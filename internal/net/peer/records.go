package peer

import (
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/encoded"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/plan"
)

// A viewer encodes the blobs of one link at a time, as the link's peer may see them. It replaces the IDs of entities
// that are out of sight with zero, and leaves out the private fields that are not for the peer.
type viewer struct {
	encoder   codec.Encoder
	world     *encoded.World
	links     *links
	link      *link
	entity    *encoded.Entity
	referents []linkID // the links of the entities in sight whose IDs the viewer has met since turnTo
	blob, all []byte
}

func (v *viewer) init() {
	v.encoder = wire.NewEncoder()
	v.encoder.TranslateID = v.ifSeen
	v.encoder.Withholds = func(f *plan.Field) bool { return v.entity.Kind.WhoGets(f)&v.link.audiences == 0 }
}

// turnTo points v at the link i, which must be in sight.
func (v *viewer) turnTo(w *encoded.World, links *links, i linkID) {
	v.world, v.links, v.link = w, links, &links.all[i]
	v.entity = &w.Entities()[v.link.id.Index()]
	v.referents = v.referents[:0]
}

func (v *viewer) turnAway() { v.world, v.links, v.link, v.entity = nil, nil, nil, nil }

func (v *viewer) ifSeen(id ids.ID) ids.ID {
	i := v.links.ofSeen(id)
	if i == none {
		return ids.ID{}
	}
	v.referents = append(v.referents, i)
	return id
}

// treePlace returns the entity's place in the tree, which is zero unless its parent is in sight.
func (v *viewer) treePlace() wire.TreePlace {
	place := v.world.PlaceOf(v.link.id)
	if place.Parent.IsZero() || v.ifSeen(place.Parent).IsZero() {
		return wire.TreePlace{}
	}
	return place
}

// changedAt returns the last tick at which a leaf that the peer receives changed, not counting personal leaves.
func (v *viewer) changedAt() uint64 {
	e := v.entity
	tick := v.world.Summary(e.ID.Index()).PublicAt
	for i := 0; v.link.audiences != 0 && i < len(e.Cells); i++ {
		if f := e.Kind.Blobs[i]; !f.IsPersonal && !e.Kind.Withholds(f, v.link.audiences) {
			tick = max(tick, e.Cells[i].ChangedAt)
		}
	}
	return tick
}

// bytes returns the encoding of a blob for this peer. The result is valid until the next call.
func (v *viewer) bytes(f *wire.Leaf) []byte {
	c := &v.entity.Cells[f.Index]
	switch {
	case v.entity.Kind.Withholds(f, v.link.audiences):
		return wire.Absent
	case c.Secret == nil:
		return c.Data
	}
	if len(v.encoder.Concretes) > 0 {
		clear(v.encoder.Concretes) // viewers are shared by all servers, so the map may hold another server's type names
	}
	v.blob = f.AppendBlob(v.blob[:0], &v.encoder, c.Secret.Value)
	return v.blob
}

// records writes the records of a visit. It does not modify the visit.
type records struct {
	viewer *viewer
	values []byte
	bits   []int32
}

// referentsOf returns the referents (see path) of a link that is new to the client, and nil for any other link. The
// list is valid until the next call.
func (r *records) referentsOf(v *visit, i linkID) []linkID {
	if !v.views.mayWait(i) {
		return nil
	}
	r.viewer.turnTo(v.world, &v.links, i)
	r.viewer.treePlace()
	for _, f := range r.viewer.entity.Kind.Personal {
		r.viewer.bytes(f)
	}
	return r.viewer.referents
}

// prepared returns the entity's summary if the summary's prepared bytes are all that the client needs, which is the
// usual case. Otherwise it returns nil.
func prepared(v *visit, i linkID, l *link) *encoded.Summary {
	if l.state&(seen|needsWhole|needsView) != seen || v.transfers.states.get(i) != 0 || v.views.hasLargeBlobs(i) {
		return nil
	}
	s := v.world.Summary(l.id.Index())
	if mayGetSecrets := s.HasSecrets && l.audiences != 0; mayGetSecrets || !s.IsPreparedFor(v.ledger.baselineOf(l)) {
		return nil
	}
	return s
}

// append appends the record of a link.
func (r *records) append(b []byte, v *visit, i linkID, out *wire.RecordWriter) []byte {
	l := &v.links.all[i]
	slot := l.id.Index()
	switch last := v.transfers.last(i); {
	case l.state&dead != 0:
		return out.AppendHead(b, slot, wire.Died)
	case l.state&hidden != 0:
		return out.AppendHead(b, slot, wire.Hidden)
	case last != nil:
		return r.appendLeaves(out.AppendHead(b, slot, wire.Changed), v, i, last.tick, false)
	case l.state&needsWhole == 0:
		return r.appendLeaves(out.AppendHead(b, slot, wire.Changed), v, i, v.ledger.baselineOf(l), false)
	}
	e := v.world.Find(l.id)
	b = out.AppendHead(b, slot, wire.Whole)
	start := len(b)
	b = wire.Identity{
		Generation: l.id.Generation(),
		Alias:      e.Alias,
		IsOwned:    l.audiences&encoded.Owners != 0,
		IsOff:      e.IsOff,
		Ticket:     v.tickets.of(e),
	}.Append(b)
	b = out.AppendLabel(b, e.Kind.Label)
	b = r.appendLeaves(b, v, i, v.ledger.baselineOf(l), true)
	return codec.InsertLength(b, start)
}

// appendLeaves appends a mask and the values of the leaves that have changed since the tick baseline. If isWhole is
// set, it appends all leaves.
func (r *records) appendLeaves(b []byte, v *visit, i linkID, baseline uint64, isWhole bool) []byte {
	viewer := r.viewer
	viewer.turnTo(v.world, &v.links, i)
	slot, known := viewer.link.id.Index(), v.views.all.get(i)
	withView := viewer.link.state&needsView != 0
	if isWhole {
		withView = known.hash != 0 || known.revision != 0
	}

	bits, values := r.bits[:0], r.values[:0]
	if withView {
		bits = append(bits, wire.ViewBit)
		values = wire.View{TreePlace: viewer.treePlace(), Revision: known.revision}.Append(values)
	}
	times := wire.Times{Rested: v.world.Summary(slot).Rested(baseline), Changed: viewer.changedAt()}
	isImplied := times.Changed == v.world.Tick() && !withView && !isWhole
	if isImplied || times.Changed <= baseline || viewer.link.state&everSent == 0 {
		times.Changed = 0
	}
	if times != (wire.Times{}) {
		bits = append(bits, wire.TimesBit)
	}
	scalars, leaves := v.world.Scalars(slot), viewer.entity.Kind.Leaves
	for n := range leaves {
		f, before := &leaves[n], len(values)
		switch {
		case f.IsScalar:
			if s := &scalars[f.Index]; isWhole || s.ChangedAt > baseline {
				values = s.Append(values)
			}
		case isWhole:
			values = wire.AppendWholeBlob(values, viewer.bytes(f))
		default:
			values = r.appendChangedBlob(values, v, i, f, baseline)
		}
		if len(values) > before {
			bits = append(bits, f.Bit)
		}
	}
	if times != (wire.Times{}) {
		values = times.Append(values, v.world.Tick())
	}
	r.bits, r.values = bits, values
	return append(wire.AppendMask(b, bits), values...)
}

// appendChangedBlob appends a blob, whole or as edits. It appends nothing if the client already has the blob.
func (r *records) appendChangedBlob(b []byte, v *visit, i linkID, f *wire.Leaf, baseline uint64) []byte {
	e, l := r.viewer.entity, r.viewer.link
	blob := &e.Cells[f.Index].Blob
	if f.IsPersonal {
		blob = v.views.large[i][f]
	}
	switch {
	case blob == nil && l.state&needsView != 0:
		return wire.AppendWholeBlob(b, r.viewer.bytes(f))
	case blob == nil || blob.ChangedAt <= baseline || e.Kind.Withholds(f, l.audiences):
		return b
	}
	return blob.AppendSince(b, baseline, v.world.Tick())
}
