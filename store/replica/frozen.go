package replica

import (
	"cmp"
	"maps"
	"slices"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
)

// A frozen is the record of a transfer, which has come whole.
type frozen struct {
	source
	needs  uint64 // the revision of the one before
	record []byte
}

// frozenBytes is about what one takes besides its record.
const frozenBytes = 128

// takeParcels takes the pieces of a packet.
func (c *Client) takeParcels(floor uint64, pieces []byte) {
	in := &c.inbox
	in.parcels = c.receiver.Assemble(in.parcels[:0], floor, pieces)
	defer clear(in.parcels)
	for _, parcel := range in.parcels {
		c.takeParcel(parcel)
	}
}

func (c *Client) takeParcel(parcel []byte) {
	const descriptionBytes = 64 // about the most that one byte of a description takes once it is parsed
	if channel.IsMessage(parcel) {
		c.post.take(parcel)
		return
	}
	r := codec.NewReader(parcel[1:])
	switch parcel[0] {
	case recordParcel:
		c.takeFrozen(r)
	case descriptionParcel:
		c.renewBudget()
		fault.Check(c.options.Budget.Check(int64(len(parcel)), descriptionBytes))
		c.held += 8 * int64(len(parcel))
		c.types.learn(r)
		c.thawAll()
	default:
		r.Damaged("a parcel is of no known kind")
	}
}

func (c *Client) takeFrozen(r *codec.Reader) {
	var f frozen
	f.revision = channel.Counter(r)
	f.needs = channel.Counter(r)
	f.tick = channel.Counter(r)
	c.inputs.notePlayed(f.tick, channel.Counter(r))
	f.record = r.Rest()
	slot := uint32(r.Int() >> 2)
	c.held += int64(len(f.record)) + frozenBytes
	waiting := c.frozen[slot]
	at, _ := slices.BinarySearchFunc(waiting, f.revision, func(f frozen, n uint64) int { return cmp.Compare(f.revision, n) })
	c.frozen[slot] = slices.Insert(waiting, at, f)
	c.thaw(slot)
}

func (c *Client) thawAll() {
	c.isStalled = false
	for _, slot := range slices.Sorted(maps.Keys(c.frozen)) {
		c.thaw(slot)
	}
}

// thaw applies the transfers of a slot that have what they need, and drops those that have been overtaken.
func (c *Client) thaw(slot uint32) {
	for i := 0; i < len(c.frozen[slot]); i++ {
		f, revision := c.frozen[slot][i], uint64(0)
		if m := c.mirrors.get(slot); m != nil {
			revision = m.revision
		}
		isOvertaken := f.revision <= revision || f.revision < c.sweep
		if !isOvertaken && f.needs > revision {
			continue
		}
		if !isOvertaken && !c.applyFrozen(f) {
			c.isStalled = true
			return
		}
		c.held -= int64(len(f.record)) + frozenBytes
		c.frozen[slot] = slices.Delete(c.frozen[slot], i, i+1)
		i = -1 // since those before it may be overtaken now
	}
	if len(c.frozen[slot]) == 0 {
		delete(c.frozen, slot)
	}
}

// applyFrozen reports whether the record can be read yet.
func (c *Client) applyFrozen(f frozen) bool {
	in := &c.inbox
	c.renewBudget()
	c.options.Budget.Credit(int64(len(f.record)))
	in.Reset(f.record)
	if !c.tryRecords(f.source) {
		return false
	}
	if len(in.arrivals) != 1 {
		in.Damaged("a transfer is not one record")
	}
	c.adopt(&in.arrivals[0], f.revision, f.tick)
	return true
}
