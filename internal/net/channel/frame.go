// Package channel carries data over a line that loses, repeats and reorders packets. It knows nothing of entities.
// docs/wire.md specifies its bytes.
//
// Each direction has a [Sender] and a [Receiver]. The sender numbers its packets, and learns from acks which have
// arrived. A [Parcel] is data of any size that it sends in pieces, again and again until all have. An [Outbox] and an
// [Inbox] make ordered messages of parcels. Reading trusts nothing, and raises a fault for what is wrong.
package channel

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
)

const (
	// MinPacket is the size of packet that a line must carry.
	MinPacket = 200
	// MaxTicks is how long a packet waits for its ack, and how late it may come.
	MaxTicks = 128
	// SealSize is what Seal appends.
	SealSize = 4
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Seal appends the checksum of the packet that begins at a position.
func Seal(b []byte, start int) []byte {
	return binary.LittleEndian.AppendUint32(b, crc32.Checksum(b[start:], castagnoli))
}

// Open returns a packet without its checksum. The result is not empty.
func Open(packet []byte) []byte {
	end := len(packet) - SealSize
	if end < 1 || crc32.Checksum(packet[:end], castagnoli) != binary.LittleEndian.Uint32(packet[end:]) {
		fault.Raise("the data is damaged or cut short: its checksum is wrong")
	}
	return packet[:end]
}

// maxCounter bounds the numbers of packets, ticks and the like, so that sums of them cannot overflow.
const maxCounter = 1 << 60

// Counter reads the number of a packet, a tick or a count, which must be below maxCounter.
func Counter(r *codec.Reader) uint64 {
	n := r.Uint()
	if n >= maxCounter {
		r.Damaged("a counter is out of range")
	}
	return n
}

// Before reads how far below a counter another is, and returns that one.
func Before(r *codec.Reader, counter uint64) uint64 {
	distance := r.Uint()
	if distance > counter {
		r.Damaged("a counter is below zero")
	}
	return counter - distance
}
