package client

import (
	"bytes"
	"errors"
	"math/bits"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/track"
)

// A parser reads the records of one packet, and validates them in full. It reads the mirrors, but changes none of their
// data from the server. So after a fault the client is as it was.
type parser struct {
	types     *wire.Types
	shapes    map[string]*shape // by label
	mirrors   *mirrors
	transfers *transfers
	budget    *budget

	in           wire.RecordReader
	packet, tick uint64 // the packet and the tick that the records were made for
	count        uint32 // how many times parse has been called

	records []record
	// The records hold indexes into these slices.
	words      []newWord
	blobs      []newBlob
	identities []identity
	views      []wire.View // views[0] is the zero View, for the records without a view
	references []ids.ID

	blobReader wire.BlobReader
	values     wire.ValueReader
	scratch    map[*wire.Leaf]plan.Value // values that checkBlob decodes into
}

// A record is a parsed record. Its values are in the parser's slices, at the indexes given here.
type record struct {
	mirror             *mirror // nil if the slot has none yet
	slot               uint32
	kind               wire.RecordKind
	identity, view     int32
	firstWord, endWord int32
	firstBlob, endBlob int32
	times              wire.Times
}

type newWord struct {
	index int
	bits  uint64
}

// A newBlob is a received blob that differs from the mirror's blob.
type newBlob struct {
	leaf                         *wire.Leaf
	data                         []byte
	cost                         int64
	firstReference, endReference int
}

// An identity is what a whole record says about its entity, apart from the leaves.
type identity struct {
	sent  wire.Identity
	shape *shape
	label string // the type's label, set only if shape is nil
}

func (p *parser) init(types *wire.Types, mirrors *mirrors, transfers *transfers, budget *budget) {
	*p = parser{types: types, mirrors: mirrors, transfers: transfers, budget: budget}
	p.shapes, p.scratch = map[string]*shape{}, map[*wire.Leaf]plan.Value{}
	p.values.Init(types)
	p.values.Budget = budget.options.Budget
	p.values.TranslateID = func(id ids.ID) ids.ID {
		budget.spend(referenceBytes)
		p.references = append(p.references, id)
		return id
	}
}

// parse reads the records that were made for the given packet and tick. It reports false if they cannot be read yet
// (see wire.ErrNotYet), and raises a fault if they are invalid.
func (p *parser) parse(data []byte, packet, tick uint64) bool {
	p.in.Restart(data)
	p.blobReader.Restart()
	p.packet, p.tick = packet, tick
	p.count++
	p.records, p.words, p.blobs, p.identities = p.records[:0], p.words[:0], p.blobs[:0], p.identities[:0]
	p.views = append(p.views[:0], wire.View{})
	p.references = track.Fitted(p.references[:0], len(p.references))
	err := fault.Catch(func() {
		for p.in.Left() > 0 {
			p.records = append(p.records, record{})
			p.readRecord(&p.records[len(p.records)-1])
		}
	})
	if err != nil && !errors.Is(err, wire.ErrNotYet) {
		fault.Check(err)
	}
	return err == nil
}

func (p *parser) readRecord(r *record) {
	r.slot, r.kind = p.in.Head()
	m := p.mirrors.bySlot.get(r.slot)
	r.mirror = m
	switch {
	case m == nil:
		p.budget.spend(mirrorBytes + tombstoneBytes)
	case m.parsedIn == p.count:
		p.in.Damaged("a slot has two records")
	default:
		m.parsedIn = p.count
	}
	switch r.kind {
	case wire.Changed:
		if m == nil || m.shape == nil || p.packet < m.packet || p.transfers.isStalled {
			p.ensureShape(r)
		}
		p.readLeaves(r, m.shape.layout, m)
	case wire.Whole:
		p.readWhole(r)
	}
}

// ensureShape is called for a Changed record whose mirror may not have the shape that the record was written with. It
// gives the mirror a missing shape if it can, and raises a fault if the record cannot be read.
func (p *parser) ensureShape(r *record) {
	switch m := r.mirror; {
	case m != nil && p.packet < m.rest.shapedAt: // a late record, of an entity that has gone since
		fault.Check(wire.ErrNotYet)
	case p.transfers.holdsUp(r.slot, p.packet):
		fault.Check(wire.ErrNotYet)
	case m == nil || m.generation == 0:
		p.in.Damaged("a record changes an entity that has not been sent")
	case m.shape == nil:
		s := p.shapeOf([]byte(m.rest.label))
		if s == nil {
			fault.Check(wire.ErrNotYet)
		}
		if s.isShown() { // the world has learnt the type in the meantime, but this entity stays skipped
			s = newShape(p.types.SkippedLayoutOf([]byte(m.rest.label), s.layout))
		}
		m.shape = s
	}
}

// shapeOf returns the shape for a label, or nil for a type that is skipped and has not been described yet.
func (p *parser) shapeOf(label []byte) *shape {
	s := p.shapes[string(label)]
	if s != nil {
		return s
	}
	if layout := p.types.LayoutOf(label); layout != nil {
		s = newShape(layout)
		p.shapes[string(label)] = s
	}
	return s
}

func (p *parser) readWhole(r *record) {
	size := p.in.Below(p.in.Left() + 1)
	end := p.in.Left() - size
	e := identity{sent: wire.ReadIdentity(&p.in.Reader)}
	label := p.in.Label()
	e.shape = p.shapeOf(label)
	if e.shape == nil {
		p.budget.spend(int64(len(label)))
		e.label = string(label)
		p.in.Take(p.in.Left() - end)
	} else {
		m := r.mirror
		if m == nil || !m.is(&e.sent) || m.shape != e.shape {
			p.budget.spend(e.shape.bytes())
			m = nil
		}
		if p.readLeaves(r, e.shape.layout, m) != len(e.shape.layout.Leaves) {
			p.in.Damaged("a whole record lacks a field")
		}
	}
	if p.in.Left() != end {
		p.in.Damaged("a record is not as long as it says")
	}
	r.identity = int32(len(p.identities))
	p.identities = append(p.identities, e)
}

// readLeaves reads a mask and the values, and returns how many leaves it has read. m is the mirror that has the
// entity's earlier values, or nil if there are none.
func (p *parser) readLeaves(r *record, l *wire.Layout, m *mirror) (count int) {
	in := &p.in.Reader
	mask := wire.ReadMask(in)
	if mask[0]&(1<<wire.ViewBit) != 0 {
		r.view = int32(len(p.views))
		p.views = append(p.views, wire.ReadView(in))
	}
	r.firstWord, r.firstBlob = int32(len(p.words)), int32(len(p.blobs))
	for at, group := range mask {
		if at == 0 {
			group &^= 1<<wire.FirstLeafBit - 1
		}
		for group &= 1<<wire.BitsPerMaskByte - 1; group != 0; group &= group - 1 {
			n := wire.BitsPerMaskByte*at + bits.TrailingZeros8(group) - wire.FirstLeafBit
			if n >= len(l.Leaves) {
				in.Damaged("a mask names a field that its type lacks")
			}
			if f := &l.Leaves[n]; f.IsScalar {
				p.words = append(p.words, newWord{f.Index, f.Scalar.Read(in)})
			} else {
				p.readBlob(f, m, r.kind)
			}
			count++
		}
	}
	r.endWord, r.endBlob = int32(len(p.words)), int32(len(p.blobs))
	if mask[0]&(1<<wire.TimesBit) != 0 {
		r.times = wire.ReadTimes(in, p.tick)
	}
	if r.times.Changed == 0 && r.kind == wire.Changed && r.view == 0 && count > 0 {
		r.times.Changed = p.tick
	}
	return count
}

func (p *parser) readBlob(f *wire.Leaf, m *mirror, kind wire.RecordKind) {
	isWanted := f.Type != nil && (m == nil || p.packet > m.packet)
	var old blob
	asOf := p.tick // so that no edit is applied
	if isWanted && m != nil {
		old, asOf = m.rest.blobs[f.Index], m.tick
	}
	data := p.blobReader.Read(&p.in.Reader, kind, p.tick, old.data, asOf)
	if isWanted && (m == nil || !bytes.Equal(data, old.data)) {
		p.values.Budget.Credit(old.cost)
		p.checkBlob(f, data)
	}
}

// checkBlob decodes a blob into a scratch value, to find any fault, the IDs that it holds and its cost in memory. It
// then adds the blob to p.blobs.
func (p *parser) checkBlob(f *wire.Leaf, data []byte) {
	news := newBlob{leaf: f, data: data, firstReference: len(p.references)}
	before := p.values.Budget.Spent()
	p.budget.spend(2 * int64(len(data)))
	if !f.IsText && f.HasValue(data) {
		if f.Pool != nil {
			p.budget.spend(f.Type.Bytes())
		}
		v, isMade := p.scratch[f]
		if !isMade {
			v = f.Type.New()
			p.scratch[f] = v
		}
		defer v.SetZero()
		p.values.Blob(f, data, v)
	}
	news.cost = p.values.Budget.Spent() - before
	news.endReference = len(p.references)
	p.blobs = append(p.blobs, news)
}
