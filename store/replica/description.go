package replica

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

// A description is what one end tells the other of a type. Records carry only its label. A client whose own type has
// another checksum asks for the rest.
type description struct {
	name     string
	isEntity bool
	schema   *codec.Schema
	checksum uint32
	label    string // the name, and then the checksum
}

func newDescription(name string, isEntity bool, schema *codec.Schema) *description {
	d := &description{name: name, isEntity: isEntity, schema: schema, checksum: schema.Checksum()}
	d.label = string(binary.LittleEndian.AppendUint32([]byte(name), d.checksum))
	return d
}

var descriptions sync.Map // by *plan.Type

// describe returns the description of a type that can be sent.
func describe(t *plan.Type) *description {
	if known, isKnown := descriptions.Load(t); isKnown {
		return known.(*description)
	}
	encoder := codec.Encoder{Scope: plan.Sent}
	schemaOf := encoder.Schema
	if t.Bases > 0 {
		schemaOf = encoder.EntitySchema
	}
	known, _ := descriptions.LoadOrStore(t, newDescription(t.SavedName(), t.Bases > 0, schemaOf(t)))
	return known.(*description)
}

func labelOf(t *plan.Type) string { return describe(t).label }

// checksumSize is the bytes of a schema's checksum.
const checksumSize = 4

func splitLabel(label []byte) (name string, checksum uint32) {
	end := len(label) - checksumSize
	if end < 0 {
		fault.Raise("the data is damaged: the label of a type is too short")
	}
	return string(label[:end]), binary.LittleEndian.Uint32(label[end:])
}

func (d *description) append(b []byte) []byte {
	b = codec.AppendBytes(b, d.name)
	b = codec.AppendBool(b, d.isEntity)
	return codec.AppendBytes(b, d.schema.AppendSent(nil))
}

func readDescription(r *codec.Reader) *description {
	return newDescription(string(r.Bytes()), r.Bool(), codec.ParseSentSchema(r.Bytes()))
}

// A catalog is all the types that one end could send. It never changes.
type catalog struct {
	types []*description
	sums
}

// sums has the checksums of a catalog, which do not depend on the order of its types.
type sums struct {
	entities uint32
	others   uint32 // those of snapshot.Types, which a server needs only for messages
}

// checksum returns the number by which a client asks for the catalog.
func (s sums) checksum() uint32 { return s.entities + s.others }

func newCatalog(tables []*world.Table, options *option.Reading) *catalog {
	c := new(catalog)
	for _, table := range tables {
		if isSendable(table.Plan()) {
			c.add(table.Plan())
		}
	}
	for _, t := range options.Concretes.All() {
		if t.CheckConcrete(plan.Sent) == nil {
			c.add(t)
		}
	}
	return c
}

func isSendable(t *plan.Type) bool { return t.In(plan.Sent) && t.CheckEntity(plan.Sent) == nil }

func (c *catalog) add(t *plan.Type) {
	d := describe(t)
	c.types = append(c.types, d)
	digest := sha256.Sum256([]byte(d.label))
	sum := &c.others
	if d.isEntity {
		sum = &c.entities
	}
	*sum += binary.LittleEndian.Uint32(digest[:])
}

func newEncoder() codec.Encoder { return codec.Encoder{Scope: plan.Sent, Label: labelOf} }
