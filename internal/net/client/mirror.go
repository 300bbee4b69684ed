package client

import (
	"cmp"
	"maps"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/wire"
)

// A mirror is what a client knows of one of the server's slots: the entity there, as it was last sent. Only the adopter
// changes that. The field local is the updater's, and pending has the work that the updater and its placer have left to
// do. The predictions set isPredicted, and a revert clears it. The field parsedIn is the parser's.
type mirror struct {
	// What most records need fits one cache line.
	slot        uint32
	generation  uint32 // 0 if the slot is empty
	shape       *shape // nil too for a skipped type that has not been described yet
	packet      uint64 // the packet that the last record was made for
	tick        uint64 // of that record
	local       ids.ID // may be dead, if the game has despawned it
	row         int32  // in the slabs of its shape
	parsedIn    uint32 // the last packet with a record of it, by the parser's count
	pending     task
	hasParent   bool
	isOff       bool
	isPredicted bool  // the game gave its entity to Expect, and so may keep it despawned for a while
	span        uint8 // for how many ticks before its own the entity may have been changing
	rest        *details
}

// details is the rest of a mirror.
type details struct {
	blobs    []blob
	shapedAt uint64 // the packet from which it has had its shape

	alias    uint32 // see wire.Identity
	revision uint32 // of its view
	label    string // while it has no shape

	parent reference // whose id is zero for none
	rank   int64
	// These are the placer's. No child in the world has a rank outside them.
	bottomRank, topRank int64
}

// A blob is the last received encoding of a leaf that is not a scalar.
type blob struct {
	data       []byte
	references []reference
	cost       int64 // about what it takes, here and in the world
	isStale    bool  // it has changed since it was last written to the world, or an entity that it names has come or gone
}

// A shape is one of the server's entity types. It has the scalars and the strings of its mirrors, a row for each.
type shape struct {
	layout        *wire.Layout
	words         mem.Slab[uint64] // the bits of the scalars
	strings       mem.Slab[string] // beside texts
	texts, others []*wire.Leaf     // the blobs that this end has: those that are strings, and the rest
	textIndex     []int            // beside the blobs: the place of one in texts
}

func newShape(layout *wire.Layout) *shape {
	s := &shape{layout: layout, textIndex: make([]int, len(layout.Blobs))}
	for i, f := range layout.Blobs {
		switch {
		case f.Type == nil:
		case f.IsText:
			s.textIndex[i] = len(s.texts)
			s.texts = append(s.texts, f)
		default:
			s.others = append(s.others, f)
		}
	}
	s.words.Width, s.strings.Width = len(layout.Scalars), len(s.texts)
	return s
}

// isShown reports whether entities of the shape, which may be nil, belong in the world.
func (s *shape) isShown() bool { return s != nil && s.layout.Table != nil }

// bytes returns about what an entity takes besides its mirror and the contents of its blobs.
func (s *shape) bytes() int64 {
	if !s.isShown() {
		return 0
	}
	return s.layout.Table.Plan().Bytes() + int64(8*s.words.Width+16*s.strings.Width+blobBytes*len(s.layout.Blobs))
}

func (m *mirror) isShown() bool { return m.shape.isShown() }

func (m *mirror) words() []uint64 { return m.shape.words.Row(m.row) }

func (m *mirror) text(f *wire.Leaf) *string {
	return &m.shape.strings.Row(m.row)[m.shape.textIndex[f.Index]]
}

// remote returns the server's ID for the entity, or zero.
func (m *mirror) remote() ids.ID {
	if m.generation == 0 {
		return ids.ID{}
	}
	return ids.New(m.slot, m.generation)
}

// mention returns what messages and inputs call the entity.
func (m *mirror) mention() ids.ID { return ids.New(m.slot, m.rest.alias) }

// is reports whether a whole record is of the entity that the mirror has.
func (m *mirror) is(e *wire.Identity) bool {
	return m.generation == e.Generation && m.rest.alias == e.Alias
}

// A directory finds mirrors by the server's slots. Those can be anywhere below two billion, so it has to be a map. In
// front of that is a plain table, which nearly always has the answer, and takes half as many cache misses.
type directory struct {
	all    map[uint32]*mirror
	recent []*mirror // by the low bits of the slot; its length is a power of two
	// Mirrors are made in blocks and used again, so that those of one client stay close together.
	spare mem.Queue[*mirror]
}

func newDirectory() directory {
	return directory{all: map[uint32]*mirror{}, recent: make([]*mirror, 16)}
}

func (d *directory) place(slot uint32) **mirror { return &d.recent[slot&uint32(len(d.recent)-1)] }

func (d *directory) get(slot uint32) *mirror {
	if m := *d.place(slot); m != nil && m.slot == slot {
		return m
	}
	return d.all[slot]
}

// add returns a new mirror for a slot that has none.
func (d *directory) add(slot uint32) *mirror {
	if d.spare.Len() == 0 {
		n := min(4+len(d.all), 64)
		block, rest := make([]mirror, n), make([]details, n)
		for i := range block {
			block[i].rest = &rest[i]
			d.spare.Push(&block[i])
		}
	}
	m := d.spare.Pop()
	m.slot = slot
	d.all[m.slot] = m
	if len(d.all) > len(d.recent) {
		d.recent = make([]*mirror, 2*len(d.recent))
		for slot, other := range d.all {
			*d.place(slot) = other
		}
	}
	*d.place(m.slot) = m
	return m
}

func (d *directory) remove(m *mirror) {
	delete(d.all, m.slot)
	if *d.place(m.slot) == m {
		*d.place(m.slot) = nil
	}
	*m.rest = details{}
	*m = mirror{rest: m.rest}
	d.spare.Push(m)
}

func (d *directory) sorted() []*mirror { return slices.SortedFunc(maps.Values(d.all), bySlot) }

func bySlot(a, b *mirror) int { return cmp.Compare(a.slot, b.slot) }
