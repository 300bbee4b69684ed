package replica

import (
	"cmp"
	"maps"
	"slices"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
)

// A receivedTransfer is the record of a transfer, which has come whole.
type receivedTransfer struct {
	source
	needs  uint64 // the packet that the slot's transfer before was made for
	record []byte
}

// transferBytes is about what one takes besides its record.
const transferBytes = 128

// takeParcels takes the pieces of a packet.
func (c *Client) takeParcels(floor uint64, pieces []byte) {
	in := &c.parser
	in.parcels = c.receiver.Assemble(in.parcels[:0], floor, pieces)
	defer clear(in.parcels)
	for _, parcel := range in.parcels {
		c.takeParcel(parcel)
	}
}

func (c *Client) takeParcel(parcel []byte) {
	// About the memory that one byte of a description takes once it is parsed. The worst case decides whether it is
	// parsed at all; the usual one counts from then on.
	const worstBytes, usualBytes = 64, 8
	if channel.IsMessage(parcel) {
		c.post.take(parcel)
		return
	}
	r := codec.NewReader(parcel[1:])
	switch parcel[0] {
	case recordParcel:
		c.takeTransfer(r)
	case descriptionParcel:
		c.renewBudget()
		fault.Check(c.options.Budget.Check(int64(len(parcel)), worstBytes))
		c.held += usualBytes * int64(len(parcel))
		c.types.learn(r)
		c.applyAllTransfers()
	default:
		r.Damaged("a parcel is of no known kind")
	}
}

func (c *Client) takeTransfer(r *codec.Reader) {
	var t receivedTransfer
	t.packet = channel.Counter(r)
	t.needs = channel.Counter(r)
	t.tick = channel.Counter(r)
	c.inputs.notePlayed(t.tick, channel.Counter(r))
	t.record = r.Rest()
	slot := uint32(r.Int() >> recordKindBits)
	c.held += int64(len(t.record)) + transferBytes
	waiting := c.transfers[slot]
	byPacket := func(t receivedTransfer, n uint64) int { return cmp.Compare(t.packet, n) }
	at, _ := slices.BinarySearchFunc(waiting, t.packet, byPacket)
	c.transfers[slot] = slices.Insert(waiting, at, t)
	c.applyTransfers(slot)
}

func (c *Client) applyAllTransfers() {
	c.isStalled = false
	for _, slot := range slices.Sorted(maps.Keys(c.transfers)) {
		c.applyTransfers(slot)
	}
}

// applyTransfers applies the transfers of a slot that have what they need, and drops those that have been overtaken.
func (c *Client) applyTransfers(slot uint32) {
	for {
		var newest uint64 // the packet of the slot's last record
		if m := c.mirrors.get(slot); m != nil {
			newest = m.packet
		}
		isOvertaken := func(t receivedTransfer) bool { return t.packet <= newest || t.packet < c.sweep }
		isDue := func(t receivedTransfer) bool { return isOvertaken(t) || t.needs <= newest }
		i := slices.IndexFunc(c.transfers[slot], isDue)
		if i < 0 {
			break
		}
		next := c.transfers[slot][i]
		if !isOvertaken(next) && !c.applyTransfer(next) {
			c.isStalled = true
			return
		}
		c.held -= int64(len(next.record)) + transferBytes
		c.transfers[slot] = slices.Delete(c.transfers[slot], i, i+1)
	}
	if len(c.transfers[slot]) == 0 {
		delete(c.transfers, slot)
	}
}

// applyTransfer reports whether the record can be read yet.
func (c *Client) applyTransfer(t receivedTransfer) bool {
	in := &c.parser
	c.renewBudget()
	c.options.Budget.Credit(int64(len(t.record)))
	in.Reset(t.record)
	if !c.tryRecords(t.source) {
		return false
	}
	if len(in.records) != 1 {
		in.Damaged("a transfer is not one record")
	}
	c.adopt(&in.records[0], t.packet, t.tick)
	return true
}
