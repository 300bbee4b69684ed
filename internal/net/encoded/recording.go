package encoded

import (
	"github.com/entities/entities/internal/net/history"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/save/option"
)

// A recording feeds the server's histories. It decodes each entity exactly as a client would, if that client saw and
// owned every entity.
type recording struct {
	all history.Recorders

	world     *World
	entity    *Entity // the entity that Fill decodes
	options   *option.Reading
	values    wire.ValueReader
	concretes int // how many of the concrete types found in interfaces have been added to options
}

// Remember records the current entities in r, and adds r to the histories that each Update feeds.
func (ew *World) Remember(r history.Recorder) *history.Handle {
	if rec := &ew.recording; rec.world == nil {
		rec.world, rec.options = ew, option.NewReading(new(option.Set))
		rec.values.Init(wire.NewTypes(nil, rec.options))
	}
	for _, shadow := range ew.scanner.shadows {
		if shadow != nil {
			r.Meet(shadow.kind.Layout)
		}
	}
	r.Advance(ew.tick)
	for i := range ew.entities {
		if e := &ew.entities[i]; !e.ID.IsZero() {
			r.Record(ew.recording.newsOf(e, wire.AllLeaves))
		}
	}
	return ew.recording.all.Add(r)
}

func (ew *World) record(e *Entity, changed wire.LeafSet) {
	for r := range ew.recording.all.All() {
		r.Record(ew.recording.newsOf(e, changed))
	}
}

func (rec *recording) newsOf(e *Entity, changed wire.LeafSet) history.News {
	rec.entity = e
	tick := rec.world.tick
	return history.News{
		ID: e.ID, Layout: e.Kind.Layout, Changed: changed, Values: rec, IsOff: e.IsOff,
		Tick: tick, StillUntil: tick - 1,
	}
}

// Fill implements history.Filler.
func (rec *recording) Fill(leaves []*wire.Leaf, in *wire.Body) {
	scalars := rec.world.Scalars(rec.entity.ID.Index())
	for _, f := range leaves {
		if f.IsScalar {
			rec.values.Reset(scalars[f.Index].Bytes())
			in.SetBits(f, f.Scalar.Read(&rec.values.Reader))
			continue
		}
		if held := rec.world.scanner.staged.encoder.Concretes; len(held) != rec.concretes {
			rec.concretes = len(held)
			for _, t := range held {
				rec.options.Concretes.Add(t)
			}
		}
		rec.values.SetOutside(f, rec.entity.Cells[f.Index].Data, in)
	}
}
