package client

import (
	"cmp"
	"maps"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/wire"
)

// A mirror is what a client knows of one of the server's slots: the entity in that slot, as it was last sent.
//
// Only the adopter changes the data from the server. Four fields have other writers: the updater sets local, the
// updater and its placer keep their remaining work in pending, the predictions set isPredicted and a revert clears it,
// and the parser sets parsedIn.
type mirror struct {
	// The fields that most records need are here, and fit in one cache line. The others are in rest.
	slot        uint32
	generation  uint32 // 0 if the slot is empty
	shape       *shape // nil if the slot is empty, or if its type is skipped and not yet described
	packet      uint64 // the packet that the last record was made for
	tick        uint64 // the tick of the last record
	local       ids.ID // the entity in the client's world; dead if the game has despawned it
	row         int32  // the mirror's row in shape.words and shape.strings
	parsedIn    uint32 // parser.count when the parser last read a record of this slot
	pending     task
	hasParent   bool
	isOff       bool
	isPredicted bool  // the game gave the entity to Expect, and so may keep it despawned for a while
	span        uint8 // for how many ticks before tick the entity may have been changing
	rest        *details
}

// details holds the fields of a mirror that most records do not need.
type details struct {
	blobs    []blob
	shapedAt uint64 // the number of the packet since which the mirror has had its shape

	alias    uint32 // see wire.Identity
	revision uint32 // the last wire.View.Revision
	label    string // the label of the entity's type, kept only while the mirror has no shape

	parent reference // parent.id is zero if there is no parent
	rank   int64
	// The placer keeps these bounds. Every child of this entity in the world has a rank between them.
	bottomRank, topRank int64
}

// A blob is the last received encoding of a leaf that is not a scalar.
type blob struct {
	data       []byte
	references []reference
	cost       int64 // the approximate memory of the blob, in the mirror and in the world
	// Since the blob was last written to the world, it has changed, or an entity that it refers to has come or gone.
	isStale bool
}

// A shape is one of the server's entity types. It stores the scalars and the strings of all mirrors of that type, in
// one row for each mirror.
type shape struct {
	layout        *wire.Layout
	words         mem.Slab[uint64] // the bits of the scalars
	strings       mem.Slab[string] // each row is parallel to texts
	texts, others []*wire.Leaf     // the blobs that this end has a field for: the strings, and the rest
	textIndex     []int            // parallel to layout.Blobs: the index of each string in texts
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

// isShown reports whether entities of this shape are spawned in the world, and not skipped. s may be nil.
func (s *shape) isShown() bool { return s != nil && s.layout.Table != nil }

// bytes returns the approximate memory of one entity, not counting its mirror and the contents of its blobs.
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

// mention returns the ID by which messages and inputs refer to the entity: its slot and its alias.
func (m *mirror) mention() ids.ID { return ids.New(m.slot, m.rest.alias) }

// is reports whether the identity from a whole record names the entity that the mirror already has.
func (m *mirror) is(e *wire.Identity) bool {
	return m.generation == e.Generation && m.rest.alias == e.Alias
}

// A directory finds mirrors by the server's slot numbers. A slot can be any number below two billion, so the directory
// needs a map. In front of the map is a direct-mapped cache, which nearly always hits, and costs half as many CPU cache
// misses.
type directory struct {
	all    map[uint32]*mirror
	recent []*mirror // the cache, indexed by the low bits of the slot; its length is a power of two
	// Mirrors are allocated in blocks and reused, so that one client's mirrors stay close together in memory.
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
