package form

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// Spawn adds an entity for Write to fill. Its hooks wait for the world's Announce.
func (d *Decoder) Spawn(f *Form) ids.ID {
	if d.options.Defaults == nil {
		return d.w.SpawnUnannounced(f.Table, nil)
	}
	return d.w.SpawnUnannounced(f.Table, d.start(f))
}

// start returns what a new entity is before anything is read, outside the world.
func (d *Decoder) start(f *Form) mem.Addr {
	value := f.Table.Plan().New()
	_ = d.options.Defaults.Start(value) // snapshot.Default has copied each once already
	return value.Addr()
}

// A sidecarChange waits until the rest of its entity is written, because it runs hooks.
type sidecarChange struct {
	*leaf
	value []byte // begins with the sidecar that is to be attached; nil for a detach
}

// Write sets the replicated fields of a live entity from an image that Check has passed. It leaves
// out what would run hooks, and reports whether there is any such thing, for Reshape to do.
func (d *Decoder) Write(id ids.ID, image []byte, h *Head) (reshapes bool) {
	t, row := d.w.Find(id)
	if t == h.Form.Table {
		d.write(row, image, h, 0)
	}
	return t != h.Form.Table || len(d.changes) > 0
}

// Reshape is Write that also attaches and detaches sidecars, or has an entity of another type become the image's.
func (d *Decoder) Reshape(id ids.ID, image []byte, h *Head) {
	if t, _ := d.w.Find(id); t != h.Form.Table {
		d.become(id, image, h)
		return
	}
	d.Write(id, image, h)
	for _, change := range d.changes {
		if t, _ := d.w.Find(id); t == h.Form.Table { // unless a hook has had other plans
			d.changeSidecar(id, h.Form, change)
		}
	}
}

// Relink is Write for only some of the leaves that hold IDs. It leaves an entity of another type alone.
func (d *Decoder) Relink(id ids.ID, image []byte, h *Head, only Links) {
	if t, row := d.w.Find(id); t == h.Form.Table && only != 0 {
		d.write(row, image, h, only)
	}
}

func (d *Decoder) write(row int, image []byte, h *Head, only Links) {
	f := h.Form
	d.at, d.changes, d.forOwner = d.at.of(f, row), d.changes[:0], h.ForOwner
	for rest, leaves := image[h.leaves:], f.leaves; len(leaves) > 0; rest, leaves = d.r.Rest(), leaves[1:] {
		if only == 0 {
			if rest, leaves = readQuick(rest, leaves, d.at); len(leaves) == 0 {
				break
			}
		}
		d.r.Reset(rest)
		d.writeLeaf(&leaves[0], only)
	}

}

func (d *Decoder) skip(n *node) {
	mentions := len(d.Mentions)
	d.check(n, 0)
	d.Mentions = d.Mentions[:mentions]
}

func (d *Decoder) changeSidecar(id ids.ID, f *Form, change sidecarChange) {
	pool := f.pools[change.part-1-f.columns]
	if change.value == nil {
		d.w.Detach(pool, id)
		return
	}
	value, had, hooksDue := d.w.Attach(pool, id)
	if !had {
		_ = d.options.Defaults.Start(change.At(value))
	}
	d.r.Reset(change.value)
	if d.value(change.node, value); hooksDue && !had {
		d.w.RunAttached(id, pool, nil)
	}
}

func (d *Decoder) become(id ids.ID, image []byte, h *Head) {
	f, s := h.Form, h.Form.Table.Plan()
	entity := d.start(f)
	d.at, d.forOwner = append(d.at[:0], entity), h.ForOwner
	for i := range s.Columns {
		d.at = append(d.at, s.At(entity).Field(&s.Columns[i]).Addr())
	}
	d.r.Reset(image[h.leaves:])
	for i := range f.leaves {
		l := &f.leaves[i]
		sent := d.isSent(l.private) && (!l.sidecar || d.r.Bool())
		switch {
		case l.sidecar:
			field := mem.Field[mem.Addr](entity, s.Sidecars[l.part-1-f.columns].Offset)
			if sent {
				*field = d.over(l.node, *field)
			} else {
				*field = nil
			}
		case sent:
			d.value(l.node, d.at.at(l))
		default:
			l.zero(d.at.at(l))
		}
	}
	d.w.Become(f.Table, id, entity)
}

func (d *Decoder) writeLeaf(l *leaf, only Links) {
	d.leaf = l
	sent := d.isSent(l.private) && (!l.sidecar || d.r.Bool())
	switch attached := d.at[l.part] != nil; {
	case only != 0 && (l.link&only == 0 || !attached):
		if sent {
			d.skip(l.node)
		}
	case sent && attached:
		d.value(l.node, d.at.at(l))
	case sent:
		d.changes = append(d.changes, sidecarChange{l, d.r.Rest()})
		d.skip(l.node)
	case !l.sidecar:
		l.zero(d.at.at(l))
	case attached:
		d.changes = append(d.changes, sidecarChange{l, nil})
	}
}
