package client

import (
	"bytes"
	"math"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/history"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// A writer sets the fields of entities from their mirrors.
type writer struct {
	world  *world.World
	values wire.ValueReader
	body   wire.Body
	filled *mirror // the mirror that Fill reads

	// For isIntact. Encoding a blob to see whether the game has changed it is cheaper than decoding the blob again.
	encoder codec.Encoder
	encoded []byte
}

func (w *writer) init(into *world.World, all *mirrors, types *wire.Types) {
	w.world = into
	w.values.Init(types)
	w.values.TranslateID = all.localOf
	w.encoder = wire.NewEncoder()
	w.encoder.TranslateID = func(local ids.ID) ids.ID {
		if m := all.byLocal[local]; m != nil {
			return m.remote()
		}
		return ids.New(math.MaxUint32, 0) // an ID that no server sends, so the blob counts as changed
	}
}

// start returns a new entity of the layout's type, outside the world, with its default values.
func (w *writer) start(l *wire.Layout) plan.Value {
	v := l.Table.Plan().New()
	_ = w.values.Defaults.Start(v) // cannot fail: snapshot.Default has already copied each default once
	return v
}

// spawn adds an entity for writeWithHooks to fill in. The entity's hooks do not run until World.Announce is called.
func (w *writer) spawn(l *wire.Layout) ids.ID {
	var template mem.Addr
	if w.values.Defaults != nil {
		template = w.start(l).Addr()
	}
	return w.world.SpawnUnannounced(l.Table, template)
}

// write sets the leaves of the entity in a row: every leaf if all is set, and otherwise only the stale blobs. It does
// not attach or detach sidecars, because that would run hooks. It reports whether any sidecar needs that.
func (w *writer) write(m *mirror, row int, all bool) (reshapes bool) {
	s := m.shape
	w.body.InRow(s.layout.Table.Rows(), row, m.local)
	if all {
		scalars := s.layout.Scalars
		for i, bits := range m.words() {
			w.body.SetBits(scalars[i], bits)
		}
		for i, text := range s.strings.Row(m.row) {
			*w.body.Inline(s.texts[i]).Text() = text
		}
	}
	for _, f := range s.others {
		if b := &m.rest.blobs[f.Index]; all || b.isStale {
			reshapes = w.writeBlob(f, b) || reshapes
		}
	}
	return reshapes
}

// writeLeaves sets the given leaves of the entity in a row. It attaches and detaches sidecars among them as needed.
func (w *writer) writeLeaves(m *mirror, row int, leaves []*wire.Leaf) {
	w.body.InRow(m.shape.layout.Table.Rows(), row, m.local)
	for _, f := range leaves {
		switch {
		case f.IsScalar:
			w.body.SetBits(f, m.words()[f.Index])
		case f.IsText:
			*w.body.Inline(f).Text() = *m.text(f)
		default:
			w.writeBlob(f, &m.rest.blobs[f.Index])
		}
	}
	w.changeSidecars(m, leaves)
}

// writeBlob writes a blob to the entity in w.body. If a sidecar would have to be attached or detached first, writeBlob
// instead marks the blob as stale, and reports true.
func (w *writer) writeBlob(f *wire.Leaf, b *blob) (reshapes bool) {
	v := w.body.Value(f)
	switch {
	case f.Pool == nil && !f.HasValue(b.data):
		w.values.Set(f, b.data, v)
	case f.Pool != nil && v.Absent() == f.HasValue(b.data):
		b.isStale = true
		return true
	case !v.Absent() && (b.isStale || !w.isIntact(f, b.data, v)):
		w.values.Set(f, b.data, v)
	}
	b.isStale = false
	return false
}

// isIntact reports whether v still encodes to data, so that decoding, which would allocate, can be skipped. It always
// reports false for a value without pointers, and for a type that the two ends declare differently.
func (w *writer) isIntact(f *wire.Leaf, data []byte, v plan.Value) bool {
	if f.Type.PointerFree || f.IsAdapted() {
		return false
	}
	err := fault.Catch(func() { w.encoded = f.AppendBlob(w.encoded[:0], &w.encoder, v) })
	return err == nil && bytes.Equal(w.encoded, data)
}

// writeWithHooks sets every leaf of a live entity, including the changes that run hooks: it attaches and detaches
// sidecars, or changes the entity's type to the mirror's type.
func (w *writer) writeWithHooks(m *mirror) {
	l := m.shape.layout
	table, row := w.world.Find(m.local)
	if table != l.Table {
		entity := w.start(l)
		w.body.Outside(entity)
		w.filled = m
		w.Fill(l.Scalars, &w.body)
		w.Fill(l.Blobs, &w.body)
		w.world.Become(l.Table, m.local, entity.Addr())
	} else if w.write(m, row, true) {
		w.changeSidecars(m, m.shape.others)
	}
}

// changeSidecars attaches or detaches each sidecar among leaves that writeBlob has left stale.
func (w *writer) changeSidecars(m *mirror, leaves []*wire.Leaf) {
	for _, f := range leaves {
		// Look it up each time, because a hook may have despawned the entity or changed its type.
		table, _ := w.world.Find(m.local)
		if table == m.shape.layout.Table && f.Pool != nil && m.rest.blobs[f.Index].isStale {
			m.rest.blobs[f.Index].isStale = false
			w.changeSidecar(m.local, f, m.rest.blobs[f.Index].data)
		}
	}
}

func (w *writer) changeSidecar(id ids.ID, f *wire.Leaf, data []byte) {
	if !f.HasValue(data) {
		w.world.Detach(f.Pool, id)
		return
	}
	at, had, hooksDue := w.world.Attach(f.Pool, id)
	if !had {
		_ = w.values.Defaults.Start(f.Type.At(at))
	}
	w.values.Set(f, data, f.Type.At(at))
	if hooksDue && !had {
		w.world.RunAttached(id, f.Pool, nil)
	}
}

// newsOf returns what a history is to record of a mirror.
func (w *writer) newsOf(m *mirror) history.News {
	w.filled = m
	return history.News{
		ID: m.local, Layout: m.shape.layout, Changed: wire.AllLeaves, Values: w, IsOff: m.isOff,
		Tick: m.tick, StillUntil: m.tick - uint64(m.span),
	}
}

// Fill implements history.Filler. It takes the values from the mirror w.filled.
func (w *writer) Fill(leaves []*wire.Leaf, in *wire.Body) {
	for _, f := range leaves {
		switch {
		case f.Type == nil:
		case f.IsScalar:
			in.SetBits(f, w.filled.words()[f.Index])
		default:
			w.values.SetOutside(f, w.filled.rest.blobs[f.Index].data, in)
		}
	}
}
