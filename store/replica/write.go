package replica

import (
	"bytes"
	"math"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// A writer sets the fields of entities from their mirrors. Each blob there has been decoded once already, so nothing
// fails but a type's own unmarshalling that answers differently the second time. That field is then left as it is.
type writer struct {
	valueReader
	client *Client
	body   body
	filled *mirror // see fill

	// To see whether the game has changed a blob, which is cheaper than to make it anew.
	encoder codec.Encoder
	encoded []byte
}

func (w *writer) init(c *Client) {
	w.client = c
	w.TranslateID = c.localOf
	w.encoder = newEncoder()
	w.encoder.TranslateID = func(local ids.ID) ids.ID {
		if m := c.byLocal[local]; m != nil {
			return m.remote()
		}
		return ids.New(math.MaxUint32, 0) // which no server sends
	}
}

// start returns what a new entity is before anything is read, outside the world.
func (w *writer) start(l *layout) plan.Value {
	v := l.table.Plan().New()
	_ = w.Defaults.Start(v) // snapshot.Default has copied each once already
	return v
}

// spawn adds an entity for writeWithHooks to fill. Its hooks wait for the world's Announce.
func (w *writer) spawn(l *layout) ids.ID {
	var template mem.Addr
	if w.Defaults != nil {
		template = w.start(l).Addr()
	}
	return w.client.w.SpawnUnannounced(l.table, template)
}

// write sets all the leaves of the entity in a row, or only the stale blobs. It leaves out what would run hooks, and
// reports whether there is any such thing.
func (w *writer) write(m *mirror, row int, all bool) (reshapes bool) {
	w.body.inRow(m.layout.table.Rows(), row)
	if all {
		scalars := m.layout.scalars
		for i, bits := range m.words() {
			w.body.setBits(scalars[i], bits)
		}
		for i, text := range m.strings() {
			if f := m.layout.texts[i]; f.typ != nil {
				*w.body.inline(f).Text() = text
			}
		}
	}
	for _, f := range m.layout.others {
		if b := &m.blobs[f.index]; f.typ != nil && (all || b.isStale) {
			reshapes = w.writeBlob(f, b) || reshapes
		}
	}
	return reshapes
}

// writeSome sets some leaves of the entity in a row. It attaches and detaches nothing.
func (w *writer) writeSome(m *mirror, row int, leaves []*leaf) {
	w.body.inRow(m.layout.table.Rows(), row)
	for _, f := range leaves {
		switch {
		case f.isScalar:
			w.body.setBits(f, m.words()[f.index])
		case f.isText:
			*w.body.inline(f).Text() = m.strings()[f.textIndex]
		default:
			w.writeBlob(f, &m.blobs[f.index])
		}
	}
}

// writeBlob reports whether a sidecar has to be attached or detached for that.
func (w *writer) writeBlob(f *leaf, b *blob) (reshapes bool) {
	v := w.body.value(f)
	switch {
	case f.pool == nil && !f.hasValue(b.data):
		w.set(f, b.data, v)
	case f.pool != nil && v.Absent() == f.hasValue(b.data):
		b.isStale = true
		return true
	case !v.Absent() && (b.isStale || !w.isIntact(f, b.data, v)):
		w.set(f, b.data, v)
	}
	b.isStale = false
	return false
}

// isIntact reports whether a value that takes memory to decode is still what its encoding says.
func (w *writer) isIntact(f *leaf, data []byte, v plan.Value) bool {
	if f.typ.PointerFree || f.stored != nil {
		return false
	}
	err := fault.Catch(func() { w.encoded = f.appendBlob(w.encoded[:0], &w.encoder, v) })
	return err == nil && bytes.Equal(w.encoded, data)
}

// writeOutside sets some leaves of an entity that is in no world.
func (w *writer) writeOutside(m *mirror, leaves []*leaf, in *body) {
	for _, f := range leaves {
		switch {
		case f.typ == nil:
		case f.isScalar:
			in.setBits(f, m.words()[f.index])
		default:
			w.setOutside(f, m.blobs[f.index].data, in)
		}
	}
}

// writeWithHooks sets all of a live entity. It attaches and detaches sidecars, or has the entity become its mirror's
// type.
func (w *writer) writeWithHooks(m *mirror) {
	world, l := w.client.w, m.layout
	table, row := world.Find(m.local)
	if table != l.table {
		entity := w.start(l)
		w.body.outside(entity)
		w.writeOutside(m, l.scalars, &w.body)
		w.writeOutside(m, l.blobs, &w.body)
		world.Become(l.table, m.local, entity.Addr())
		return
	}
	if !w.write(m, row, true) {
		return
	}
	for i, f := range l.blobs {
		table, _ := world.Find(m.local) // anew, since a hook may have despawned it or changed its type
		if table == l.table && f.pool != nil && m.blobs[i].isStale {
			m.blobs[i].isStale = false
			w.changeSidecar(m.local, f, m.blobs[i].data)
		}
	}
}

func (w *writer) changeSidecar(id ids.ID, f *leaf, data []byte) {
	world := w.client.w
	if !f.hasValue(data) {
		world.Detach(f.pool, id)
		return
	}
	at, had, hooksDue := world.Attach(f.pool, id)
	if !had {
		_ = w.Defaults.Start(f.typ.At(at))
	}
	w.set(f, data, f.typ.At(at))
	if hooksDue && !had {
		world.RunAttached(id, f.pool, nil)
	}
}
