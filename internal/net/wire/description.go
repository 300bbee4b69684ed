package wire

import (
	"crypto/sha256"
	"encoding/binary"
	"sync"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/world"
)

// A Description is what one end tells the other about a type: its name and its schema. Records carry only the type's
// label. If the client's own type has a different checksum, the client asks for the description.
type Description struct {
	Name      string
	Checksums Checksums
	// A label is the name followed by a 4-byte checksum. Label uses Checksums.Whole. messageLabel, which is for
	// messages and inputs, uses Checksums.Schema.
	Label, messageLabel string
	isEntity            bool
	schema              *codec.Schema
}

// Checksums holds the two checksums of a type. Schema covers the schema alone, and Whole also covers the texts of the
// type's enums. Two builds whose texts differ may still be compatible, but only the full description can tell.
type Checksums struct{ Schema, Whole uint32 }

func newDescription(name string, isEntity bool, schema *codec.Schema) *Description {
	sums := Checksums{schema.Checksum(false), schema.Checksum(true)}
	label := func(checksum uint32) string { return string(binary.LittleEndian.AppendUint32([]byte(name), checksum)) }
	return &Description{name, sums, label(sums.Whole), label(sums.Schema), isEntity, schema}
}

var descriptions sync.Map // by *plan.Type

// Describe returns the description of a type that can be sent.
func Describe(t *plan.Type) *Description {
	if known, isKnown := descriptions.Load(t); isKnown {
		return known.(*Description)
	}
	encoder := codec.Encoder{Scope: plan.Sent}
	schemaOf := encoder.Schema
	if t.Bases > 0 {
		schemaOf = encoder.EntitySchema
	}
	known, _ := descriptions.LoadOrStore(t, newDescription(t.SavedName(), t.Bases > 0, schemaOf(t)))
	return known.(*Description)
}

func splitLabel(label []byte) (name string, checksum uint32) {
	const checksumSize = 4
	end := len(label) - checksumSize
	if end < 0 {
		fault.Raise("the data is damaged: the label of a type is too short")
	}
	return string(label[:end]), binary.LittleEndian.Uint32(label[end:])
}

// NewEncoder returns an encoder for the leaves of entities.
func NewEncoder() codec.Encoder {
	return codec.Encoder{Scope: plan.Sent, Label: func(t *plan.Type) string { return Describe(t).Label }}
}

// NewMessageEncoder returns an encoder for messages and inputs. Its labels do not cover the texts of enums. The enums
// are checked separately, before any message or input is sent or yielded.
func NewMessageEncoder() codec.Encoder {
	return codec.Encoder{Scope: plan.Sent, Label: func(t *plan.Type) string { return Describe(t).messageLabel }}
}

// A Catalog is all the types that one end could send. It never changes.
type Catalog struct {
	Types []*Description
	Sums  Sums
}

// Sums holds the checksums of a catalog. They do not depend on the order of the catalog's types.
type Sums struct {
	Entities uint32
	Others   uint32 // covers the types given to snapshot.Types, which a server needs only for messages
}

// Checksum returns the number by which a client asks for the catalog.
func (s Sums) Checksum() uint32 { return s.Entities + s.Others }

// NewCatalog returns the catalog of the sendable types that w knows, and that the options name.
func NewCatalog(w *world.World, options *option.Set) *Catalog {
	c := new(Catalog)
	for _, table := range w.Known() {
		if t := table.Plan(); t.In(plan.Sent) && t.CheckEntity(plan.Sent) == nil {
			c.add(t, &c.Sums.Entities)
		}
	}
	for _, t := range options.Concretes.All() {
		if t.CheckConcrete(plan.Sent) == nil {
			c.add(t, &c.Sums.Others)
		}
	}
	return c
}

func (c *Catalog) add(t *plan.Type, sum *uint32) {
	d := Describe(t)
	c.Types = append(c.Types, d)
	digest := sha256.Sum256([]byte(d.Label))
	*sum += binary.LittleEndian.Uint32(digest[:])
}
