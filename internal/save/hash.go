package save

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// Hash returns a hash of what a save of w holds.
func Hash(w *world.World) uint64 {
	o := outlineWorld(w)
	defer o.release()
	return o.hash()
}

// HashContents is Hash for the contents of a world.
func HashContents(c *world.Contents) uint64 {
	o := outlineContents(c, plan.Saved)
	defer o.release()
	return o.hash()
}

// hash returns the hash of everything in the outline.
func (o *outline) hash() uint64 {
	w := binaryWriter{values: o.hashEncoder(), base: &outline{}, to: o}
	o.encoded = w.appendWorld(o.encoded[:0])
	sum := sha256.Sum256(o.encoded)
	return binary.BigEndian.Uint64(sum[:])
}

// hashEncoder returns an encoder that writes what counts in a hash. The zone of a time is the machine's, and does not.
func (o *outline) hashEncoder() *codec.Encoder {
	e := newEncoder(o.version, o.scope)
	e.OmitsZones = o.version >= 3
	return e
}
