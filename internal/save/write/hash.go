package write

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/outline"
	"github.com/entities/entities/internal/world"
)

// Hash returns a hash of what a save of w holds.
func Hash(w *world.World) uint64 {
	o := outlineWorld(w)
	defer o.Release()
	return HashOf(o)
}

// HashContents is Hash for the contents of a world.
func HashContents(c *world.Contents) uint64 {
	o := outline.OfContents(c, plan.Saved)
	defer o.Release()
	return HashOf(o)
}

// HashOf returns the hash of everything in the outline.
func HashOf(o *outline.Outline) uint64 {
	w := binaryWriter{values: hashEncoder(o), base: &outline.Outline{}, to: o}
	o.Scratch.Encoded = w.appendWorld(o.Scratch.Encoded[:0])
	sum := sha256.Sum256(o.Scratch.Encoded)
	return binary.BigEndian.Uint64(sum[:])
}

// hashEncoder returns the encoder for a hash. From format version 3 on it omits the zones of times, because they depend
// on the machine.
func hashEncoder(o *outline.Outline) *codec.Encoder {
	e := save.NewEncoder(o.Version, o.Scope)
	e.OmitsZones = o.Version >= 3
	return e
}
