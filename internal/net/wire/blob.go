// Package wire has the bytes of replication: packets, acks, and the deltas between two images
// of an entity. It knows nothing of Go types. docs/wire.md describes the format.
package wire

import (
	"math/bits"
	"sync"
	"sync/atomic"
)

// A Blob is bytes that never change, and that a server and its peers hold in common. Its holders
// are counted so that its memory can be used again, or every change in the world would leave garbage.
type Blob struct {
	Data    []byte
	holders atomic.Int32
	class   uint8
	small   [smallSize]byte // the memory of Data if that is enough, which spares a cache miss
}

const smallSize = 32

// spareBlobs has those of each class. The size of class n is smallSize<<n.
var spareBlobs [bits.UintSize]sync.Pool

// NewBlob returns a copy of data, which has one holder.
func NewBlob(data []byte) *Blob {
	class := bits.Len(uint(max(1, len(data))-1) / smallSize)
	b, _ := spareBlobs[class].Get().(*Blob)
	if b == nil {
		b = &Blob{class: uint8(class)}
		if b.Data = b.small[:0]; class > 0 {
			b.Data = make([]byte, 0, smallSize<<class)
		}
	}
	b.Data = append(b.Data[:0], data...)
	b.holders.Store(1)
	return b
}

// Hold adds a holder, and returns b. A nil Blob has none.
func (b *Blob) Hold() *Blob {
	if b != nil {
		b.holders.Add(1)
	}
	return b
}

// Release removes a holder, who must not look at b again.
func (b *Blob) Release() {
	if b != nil && b.holders.Add(-1) == 0 {
		spareBlobs[b.class].Put(b)
	}
}

// Bytes returns Data, or nothing for a nil Blob.
func (b *Blob) Bytes() []byte {
	if b == nil {
		return nil
	}
	return b.Data
}
