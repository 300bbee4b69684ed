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

// A Description is what one end tells the other of a type. Records carry only its label. A client whose own type has
// another checksum asks for the rest.
type Description struct {
	Name      string
	Checksums Checksums
	// Each label is the name and then a checksum: the whole one, or for messages and inputs that of the schema.
	Label, messageLabel string
	isEntity            bool
	schema              *codec.Schema
}

// Checksums has those of a type: of its schema alone, and with the texts of its enums. Builds whose texts differ may
// still play together, which it takes the description to tell.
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

// NewEncoder returns an encoder of the leaves of entities.
func NewEncoder() codec.Encoder {
	return codec.Encoder{Scope: plan.Sent, Label: func(t *plan.Type) string { return Describe(t).Label }}
}

// NewMessageEncoder returns one of messages and inputs. Their enums are checked apart, before any is sent or yielded.
func NewMessageEncoder() codec.Encoder {
	return codec.Encoder{Scope: plan.Sent, Label: func(t *plan.Type) string { return Describe(t).messageLabel }}
}

// A Catalog is all the types that one end could send. It never changes.
type Catalog struct {
	Types []*Description
	Sums  Sums
}

// Sums has the checksums of a catalog, which do not depend on the order of its types.
type Sums struct {
	Entities uint32
	Others   uint32 // those of snapshot.Types, which a server needs only for messages
}

// Checksum returns the number by which a client asks for the catalog.
func (s Sums) Checksum() uint32 { return s.Entities + s.Others }

// NewCatalog returns the catalog of an end.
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
