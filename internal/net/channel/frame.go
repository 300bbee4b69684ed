// Package channel carries data over a network that loses, duplicates and reorders packets. It knows nothing of
// entities. docs/wire.md specifies its bytes.
//
// Each direction has a [Sender] and a [Receiver]. The sender numbers its packets, and learns from acks which packets
// have arrived. A [Parcel] is data of any size. The sender cuts it into pieces that fit in packets, and resends lost
// pieces until all have arrived. An [Outbox] and an [Inbox] build ordered messages on top of parcels.
//
// Code that reads treats all data as untrusted, and raises a fault (see package fault) for anything invalid.
package channel

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
)

const (
	// MinPacket is the packet size, in bytes, that every transport must be able to carry.
	MinPacket = 200
	// MaxTicks is how many ticks a packet waits for its ack before it counts as lost. It is also how many ticks late a
	// packet may arrive.
	MaxTicks = 128
	// SealSize is the size in bytes of the checksum that Seal appends.
	SealSize = 4
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Seal appends the checksum of the packet b[start:].
func Seal(b []byte, start int) []byte {
	return binary.LittleEndian.AppendUint32(b, crc32.Checksum(b[start:], castagnoli))
}

// Open verifies a packet's checksum, and returns the packet without it. The result is never empty. Open raises a fault
// if the checksum is wrong.
func Open(packet []byte) []byte {
	end := len(packet) - SealSize
	if end < 1 || crc32.Checksum(packet[:end], castagnoli) != binary.LittleEndian.Uint32(packet[end:]) {
		fault.Raise("the data is damaged or cut short: its checksum is wrong")
	}
	return packet[:end]
}

// maxCounter bounds packet numbers, ticks and other counters, so that adding them cannot overflow.
const maxCounter = 1 << 60

// Counter reads a packet number, a tick or a count. It raises a fault unless the value is below maxCounter.
func Counter(r *codec.Reader) uint64 {
	n := r.Uint()
	if n >= maxCounter {
		r.Damaged("a counter is out of range")
	}
	return n
}

// Before reads a distance, and returns counter minus that distance. It raises a fault if the result would be negative.
func Before(r *codec.Reader, counter uint64) uint64 {
	distance := r.Uint()
	if distance > counter {
		r.Damaged("a counter is below zero")
	}
	return counter - distance
}
