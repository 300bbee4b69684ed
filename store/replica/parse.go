package replica

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/track"
	"github.com/entities/entities/internal/world"
)

// A parser has the records of one packet. They are read and checked in full before anything else changes.
type parser struct {
	codec.Reader
	header header
	count  uint32 // of the packets and transfers that have been read

	records []parsedRecord
	// What those point into.
	words      []newWord
	blobs      []newBlob
	identities []identity
	views      []newView // the first is zero
	references []ids.ID
	patched    []byte

	labels  [][]byte // that the packet has given
	values  valueReader
	scratch map[*leaf]plan.Value // to decode into, for the check
	parcels [][]byte
}

// A parsedRecord is one record, whose parts are in the lists of its parser.
type parsedRecord struct {
	mirror             *mirror // nil if the slot has none yet
	slot               uint32
	recordKind         uint8
	identity, view     int32
	firstWord, endWord int32
	firstBlob, endBlob int32
	restUntil          uint64 // see summary; 0 if it is not given
}

type newWord struct {
	index int
	bits  uint64
}

// A newBlob differs from what its mirror has.
type newBlob struct {
	leaf                         *leaf
	data                         []byte
	cost                         int64
	firstReference, endReference int
}

// An identity is how a whole record says which entity it is: the generation, the birth, the type and some flags.
type identity struct {
	generation uint32
	birth      world.Birth
	isOwned    bool
	isOff      bool
	ticket     ticket
	layout     *layout
	label      string // if there is no layout
}

type newView struct {
	treePlace
	packet uint8
}

func (in *parser) init(c *Client) {
	in.header.ack = new(channel.Ack)
	in.scratch = map[*leaf]plan.Value{}
	in.values.Budget = c.options.Budget
	in.values.TranslateID = func(id ids.ID) ids.ID {
		fault.Check(in.values.Budget.Spend(1, referenceBytes))
		in.references = append(in.references, id)
		return id
	}
}

// A source is where the record that is being read comes from.
type source struct {
	packet, tick uint64
}

// readRecords reads the rest of the parser's data, which was made for a packet at a tick.
func (c *Client) readRecords(from source) {
	const spareBytes = 4 << 10 // that are worth keeping for the next packet
	in := &c.parser
	in.count++
	in.records, in.words, in.identities = in.records[:0], in.words[:0], in.identities[:0]
	in.blobs, in.labels = in.blobs[:0], in.labels[:0]
	in.views = append(in.views[:0], newView{})
	in.references = track.Fitted(in.references[:0], len(in.references))
	in.patched = track.Fitted(in.patched[:0], len(in.patched)+spareBytes)
	var slot int64
	for in.Left() > 0 {
		head := in.Int()
		slot += head >> recordKindBits
		if slot < 0 || slot >= ids.MaxSlots {
			in.Damaged("a slot is out of range")
		}
		in.records = append(in.records, parsedRecord{})
		a := &in.records[len(in.records)-1]
		a.slot = uint32(slot)
		a.recordKind = uint8(head & (recordKinds - 1))
		c.readRecord(a, from)
	}
}

func (c *Client) readRecord(a *parsedRecord, from source) {
	in, m := &c.parser, c.mirrors.get(a.slot)
	a.mirror = m
	switch {
	case m == nil:
		c.spend(mirrorBytes + tombstoneBytes)
	case m.parsedIn == in.count:
		in.Damaged("a slot has two records")
	default:
		m.parsedIn = in.count
	}
	switch a.recordKind {
	case changedRecord:
		if m == nil || m.layout == nil || from.packet < m.packet || c.isStalled {
			c.ensureLayout(a, from)
		}
		c.readLeaves(a, m.layout, m, from)
	case wholeRecord:
		c.readWhole(a, from)
	}
}

func (c *Client) spend(bytes int64) { fault.Check(c.options.Budget.Spend(1, bytes)) }

// ensureLayout is for a changed record whose mirror may not have the layout that it was written by. It raises a
// fault unless that can be put right.
func (c *Client) ensureLayout(a *parsedRecord, from source) {
	switch m := a.mirror; {
	case m != nil && from.packet < m.shapedAt: // the record is late, and of an entity that has gone
		fault.Check(errNotYet)
	case c.isStalled && c.transfers[a.slot] != nil && c.transfers[a.slot][0].packet < from.packet:
		fault.Check(errNotYet)
	case m == nil || m.generation == 0:
		c.parser.Damaged("a record changes an entity that has not been sent")
	case m.layout == nil:
		l := c.types.layoutOf([]byte(m.label))
		if l == nil {
			fault.Check(errNotYet)
		}
		if l.table != nil { // the world has come to know the type since, but this entity stays skipped
			l = newLayout(c.types.descriptionOf([]byte(m.label), l.table.Plan()), nil, nil)
		}
		m.layout = l
	}
}

func (c *Client) readWhole(a *parsedRecord, from source) {
	in := &c.parser
	size := in.Below(in.Left() + 1)
	end := in.Left() - size
	w := in.readIdentity()
	label := in.readLabel()
	w.layout = c.types.layoutOf(label)
	if w.layout == nil {
		c.spend(int64(len(label)))
		w.label = string(label)
		in.Take(in.Left() - end)
	} else {
		m := a.mirror
		if m == nil || !m.is(&w) || m.layout != w.layout {
			c.spend(w.layout.bytes())
			m = nil
		}
		if c.readLeaves(a, w.layout, m, from) != len(w.layout.leaves) {
			in.Damaged("a whole record lacks a field")
		}
	}
	if in.Left() != end {
		in.Damaged("a record is not as long as it says")
	}
	a.identity = int32(len(in.identities))
	in.identities = append(in.identities, w)
}

func (in *parser) readIdentity() identity {
	head := in.Uint()
	generation := head >> wholeFlags
	if generation == 0 || generation > math.MaxUint32 {
		in.Damaged("a generation is out of range")
	}
	w := identity{generation: uint32(generation), isOwned: head&ownedFlag != 0, isOff: head&offFlag != 0}
	if head&birthFlag != 0 {
		w.birth = world.Birth(in.Uint())
	}
	if head&ticketFlag != 0 {
		w.ticket = ticket{in.Uint(), in.Uint()}
	}
	return w
}

func (in *parser) readLabel() []byte {
	if number := in.Below(len(in.labels) + 1); number > 0 {
		return in.labels[number-1]
	}
	in.labels = append(in.labels, in.Bytes())
	return in.labels[len(in.labels)-1]
}

// readLeaves reads a mask and the values, and returns how many those are. The mirror is nil unless it has earlier ones.
func (c *Client) readLeaves(a *parsedRecord, l *layout, m *mirror, from source) (count int) {
	in := &c.parser
	mask := readMask(&in.Reader)
	if mask[0]&(1<<viewBit) != 0 {
		a.view = int32(len(in.views))
		in.views = append(in.views, in.readView())
	}
	a.firstWord, a.firstBlob = int32(len(in.words)), int32(len(in.blobs))
	for at, group := range mask {
		if at == 0 {
			group &^= 1<<firstLeafBit - 1
		}
		for group &= 0x7f; group != 0; group &= group - 1 {
			n := 7*at + bits.TrailingZeros8(group) - firstLeafBit
			if n >= len(l.leaves) {
				in.Damaged("a mask names a field that its type lacks")
			}
			if f := &l.leaves[n]; f.isScalar {
				in.words = append(in.words, newWord{f.index, f.scalar.Read(&in.Reader)})
			} else {
				c.readBlob(f, m, a.recordKind == wholeRecord, from)
			}
			count++
		}
	}
	a.endWord, a.endBlob = int32(len(in.words)), int32(len(in.blobs))
	if mask[0]&(1<<restBit) != 0 {
		a.restUntil = channel.Before(&in.Reader, from.tick)
	}
	return count
}

func (in *parser) readView() (l newView) {
	l.treePlace = readTreePlace(&in.Reader)
	l.packet = in.Take(1)[0]
	return l
}

func (c *Client) readBlob(f *leaf, m *mirror, isWhole bool, from source) {
	in := &c.parser
	isWanted := f.typ != nil && (m == nil || from.packet > m.packet)
	var old blob
	if isWanted && m != nil {
		old = m.blobs[f.index]
	}
	var data []byte
	switch head := in.Below(math.MaxInt32); {
	case head&1 == 0:
		data = in.Take(head >> 1)
	case isWhole || head>>1 > maxEdits:
		in.Damaged("a field has edits where there can be none, or too many")
	case isWanted:
		data = c.readEdits(head>>1, old.data, m.tick, from.tick)
	default:
		c.readEdits(head>>1, nil, from.tick, from.tick)
	}
	if isWanted && (m == nil || !bytes.Equal(data, old.data)) {
		c.options.Budget.Credit(old.cost)
		c.checkBlob(f, data)
	}
}

// readEdits reads the edits of a record, and returns what they make of a blob that is as of a tick.
func (c *Client) readEdits(n int, data []byte, asOf, tick uint64) []byte {
	in := &c.parser
	start := len(in.patched)
	for range n {
		editedAt, delta := channel.Before(&in.Reader, tick), in.Bytes()
		if editedAt > asOf {
			end := len(in.patched)
			in.patched = codec.AppendPatched(in.patched, data, delta)
			in.patched = slices.Delete(in.patched, start, end)
			data = in.patched[start:]
		}
	}
	return data
}

// checkBlob decodes one aside, to find its faults, its references and its cost.
func (c *Client) checkBlob(f *leaf, data []byte) {
	in, budget := &c.parser, c.options.Budget
	news := newBlob{leaf: f, data: data, firstReference: len(in.references)}
	before := budget.Spent()
	c.spend(2 * int64(len(data)))
	if !f.isText && f.hasValue(data) {
		if f.pool != nil {
			c.spend(f.typ.Bytes())
		}
		v, isMade := in.scratch[f]
		if !isMade {
			v = f.typ.New()
			in.scratch[f] = v
		}
		defer v.SetZero()
		in.values.blob(f, data, v)
	}
	news.cost = budget.Spent() - before
	news.endReference = len(in.references)
	in.blobs = append(in.blobs, news)
}
