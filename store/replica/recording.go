package replica

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/store/snapshot"
)

// This file has each end's side of a History.

func (s *Server) remember(r recorder) {
	if s.recorders == nil {
		s.filler.encodedWorld = &s.encodedWorld
		s.filler.useTypes(newRemoteTypes(nil, option.NewReading(option.Gather[snapshot.Option]("replica.Remember", nil))))
	}
	for _, shadow := range s.shadows {
		if shadow != nil {
			r.meet(shadow.layout)
		}
	}
	s.recorders = append(s.recorders, r)
	r.advance(s.tick)
	for i := range s.entities {
		if e := &s.entities[i]; !e.id.IsZero() {
			s.filler.slot, s.filler.kind = e.id.Index(), e.kind
			r.record(e.id, e.kind.layout, allLeaves, &s.filler, s.tick, s.tick)
		}
	}
}

// A slotFiller decodes the entity in a slot, as a client that sees and owns all would.
type slotFiller struct {
	valueReader
	encodedWorld *encodedWorld
	slot         uint32
	kind         *kind
	concretes    int // how many of the types that the encoded world has met in interfaces it knows
}

func (ew *encodedWorld) record(id ids.ID, k *kind, changed leafSet) {
	ew.filler.slot, ew.filler.kind = id.Index(), k
	for _, r := range ew.recorders {
		r.record(id, k.layout, changed, &ew.filler, ew.tick, ew.tick-1)
	}
}

func (ew *encodedWorld) recordEnd(id ids.ID) {
	for _, r := range ew.recorders {
		r.end(id, ew.tick)
	}
}

func (f *slotFiller) fill(leaves []*leaf, in *body) {
	for _, leaf := range leaves {
		if leaf.isScalar {
			f.Reset(f.encodedWorld.scalar(f.slot, f.kind, leaf).bytes())
			in.setBits(leaf, leaf.scalar.Read(&f.Reader))
			continue
		}
		if met := f.encodedWorld.staged.encoder.Concretes; len(met) != f.concretes {
			f.concretes = len(met)
			for _, t := range met {
				f.types.options.Concretes.Add(t)
			}
		}
		f.setOutside(leaf, f.encodedWorld.entities[f.slot].cells[leaf.index].data, in)
	}
}

func (c *Client) remember(r recorder) {
	c.recorders = append(c.recorders, r)
	r.advance(c.latest)
	c.liftBudget()
	for _, m := range c.mirrors.sorted() {
		if m.isShown() && !m.local.IsZero() {
			c.writer.filled = m
			r.record(m.local, m.layout, allLeaves, &c.writer, m.tick, m.tick)
		}
	}
}

func (c *Client) record(m *mirror) {
	c.writer.filled = m
	for _, r := range c.recorders {
		r.record(m.local, m.layout, allLeaves, &c.writer, m.tick, m.tick-uint64(m.span))
	}
}

func (c *Client) recordEnd(m *mirror, tick uint64) {
	for _, r := range c.recorders {
		r.end(m.local, tick)
	}
}

func (w *writer) fill(leaves []*leaf, in *body) { w.writeOutside(w.filled, leaves, in) }
