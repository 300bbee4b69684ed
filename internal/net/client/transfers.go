package client

import (
	"cmp"
	"maps"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/net/wire"
)

// transfers holds the records that have arrived in pieces, until they can be applied. A transfer must wait for the
// record that it builds on, and for the description of its type.
type transfers struct {
	adopter   *adopter
	progress  *progress
	budget    *budget
	bySlot    map[uint32][]wire.Transfer // sorted by packet; no slice in the map is empty
	isStalled bool                       // some transfer waits for a description
}

func (s *transfers) has(slot uint32) bool { return len(s.bySlot) > 0 && s.bySlot[slot] != nil }

// holdsUp reports whether transfers are stalled, and the slot has a waiting transfer from before the given packet.
func (s *transfers) holdsUp(slot uint32, packet uint64) bool {
	return s.isStalled && s.has(slot) && s.bySlot[slot][0].Packet < packet
}

func (s *transfers) add(t wire.Transfer, slot uint32) {
	s.budget.hold(int64(len(t.Record)) + transferBytes)
	byPacket := func(t wire.Transfer, n uint64) int { return cmp.Compare(t.Packet, n) }
	at, _ := slices.BinarySearchFunc(s.bySlot[slot], t.Packet, byPacket)
	s.bySlot[slot] = slices.Insert(s.bySlot[slot], at, t)
	s.apply(slot)
}

func (s *transfers) applyAll() {
	s.isStalled = false
	for _, slot := range slices.Sorted(maps.Keys(s.bySlot)) {
		s.apply(slot)
	}
}

// apply applies each transfer of a slot that no longer has to wait, and drops the transfers that a newer record or a
// sweep has made obsolete.
func (s *transfers) apply(slot uint32) {
	for {
		var newest uint64 // the packet of the slot's last record
		if m := s.adopter.mirrors.bySlot.get(slot); m != nil {
			newest = m.packet
		}
		isOvertaken := func(t wire.Transfer) bool { return t.Packet <= newest || t.Packet < s.progress.sweep }
		i := slices.IndexFunc(s.bySlot[slot], func(t wire.Transfer) bool { return isOvertaken(t) || t.Needs <= newest })
		if i < 0 {
			break
		}
		next := s.bySlot[slot][i]
		if !isOvertaken(next) && !s.adopt(next) {
			s.isStalled = true
			return
		}
		s.budget.release(int64(len(next.Record)) + transferBytes)
		s.bySlot[slot] = slices.Delete(s.bySlot[slot], i, i+1)
	}
	if len(s.bySlot[slot]) == 0 {
		delete(s.bySlot, slot)
	}
}

// adopt parses and applies the record of a transfer. It reports false if the record cannot be read yet.
func (s *transfers) adopt(t wire.Transfer) bool {
	parser := s.adopter.parser
	s.budget.renew()
	s.budget.options.Budget.Credit(int64(len(t.Record)))
	if !parser.parse(t.Record, t.Packet, t.Tick) {
		return false
	}
	if len(parser.records) != 1 {
		fault.Raise("the data is damaged: a transfer is not one record")
	}
	s.adopter.adopt(&parser.records[0], t.Packet, t.Tick)
	return true
}
