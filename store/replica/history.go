package replica

import (
	"encoding/binary"

	"github.com/entities/entities/internal/net/wire"
)

// A history is the images of one slot that the server may still send a delta against, oldest first. The last is the entity's.
// They lie in one run of bytes, each after its revision and its length, so that a change touches little memory.
type history struct {
	data  []byte
	last  uint32 // where the last begins
	count uint32
}

const entryHeader = 12

// entry returns the image that begins at an offset, and where the next begins.
func (h *history) entry(at int) (revision uint64, image []byte, next int) {
	next = at + entryHeader + int(binary.LittleEndian.Uint32(h.data[at+8:]))
	return binary.LittleEndian.Uint64(h.data[at:]), h.data[at+entryHeader : next], next
}

func (h *history) latest() []byte { return h.data[h.last+entryHeader:] }

// at returns the image of a revision, or nil.
func (h *history) at(wanted uint64) []byte {
	for at := 0; at < len(h.data); {
		revision, image, next := h.entry(at)
		if at = next; revision == wanted {
			return image
		}
	}
	return nil
}

// add appends an image. It drops those before a revision, and any more than the server relies on.
func (h *history) add(revision uint64, image []byte, oldestNeeded uint64) {
	dropped := 0
	for ; h.count > 0; h.count-- {
		first, _, next := h.entry(dropped)
		if first >= oldestNeeded && h.count < wire.MaxRevisions {
			break
		}
		dropped = next
	}
	kept := h.data[dropped:]
	switch needed := len(kept) + entryHeader + len(image); {
	case needed > cap(h.data) || 8*needed < cap(h.data):
		h.data = append(make([]byte, 0, max(needed+needed/4, 2*(entryHeader+len(image)))), kept...)
	case dropped > 0:
		h.data = append(h.data[:0], kept...)
	}
	h.last, h.count = uint32(len(h.data)), h.count+1
	h.data = append(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(h.data, revision), uint32(len(image))), image...)
}
