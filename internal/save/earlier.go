package save

import (
	"math"
	"math/big"
	"strings"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// This file has what earlier versions of the formats did in another way. Nothing is written as they did, but the hash
// in one of their diffs can be checked only by encoding the base as they would have.

// newEncoder returns an encoder that writes values as a version of the binary format has them.
func newEncoder(version int, scope plan.Scope) *codec.Encoder {
	e := &codec.Encoder{Scope: scope, IDsAsStructs: version < 3}
	if version == 1 {
		e.Marshal = marshalAsVersion1
	}
	return e
}

// includes reports whether the outline has the entities of a type. Before version 3, only its own tags counted.
func (o *outline) includes(t *plan.Type) bool {
	if o.version < 3 {
		return t.TaggedFor(o.scope)
	}
	return t.In(o.scope)
}

// keptTree returns the tree among the entities of the outline. Before version 3, a child of one that is left out had no
// parent.
func (o *outline) keptTree(c *world.Contents) ([]ids.Family, []ids.ID) {
	families, children := c.Families, c.Children
	if o.version < 3 {
		families, children = nil, nil
		rest := c.Children
		for _, f := range c.Families {
			if !o.isLeftOut(f.Parent) {
				families = append(families, f)
				children = append(children, rest[:f.Len]...)
			}
			rest = rest[f.Len:]
		}
	}
	return ids.Splice(families, children, o.isLeftOut)
}

// Before version 3, a binary world had a preface only if there was something to put there, and without structs and
// enums. It began with a mark: a run of no IDs, with which no list begins.
const prefaceMark = 1

func (w *binaryWriter) earlierPreface() []byte {
	entities := versionedEntities(w.to.types(nil))
	if len(entities)+len(w.values.Concretes) == 0 && !w.to.compacted {
		return nil
	}
	return w.appendCommonPreface([]byte{prefaceMark}, entities)
}

func (r *binaryReader) earlierPreface() {
	if r.formatVersion > 1 && r.Left() > 0 && r.Rest()[0] == prefaceMark {
		r.Take(1)
		r.commonPreface()
	}
}

// earlierNilText is the nilText of JSON before version 3, and of levels. It could be taken for a string that a
// migration is due for.
const earlierNilText = "nil"

// marshalAsVersion1 writes no notes, except for a big.Float whose digits would take too long to work out.
func marshalAsVersion1(v plan.Value, as plan.Marshalling) ([]byte, error) {
	const maxVersion1DecimalBits = 1 << 14
	if f, ok := v.Reflect().Addr().Interface().(*big.Float); ok && plan.IsHuge(f, maxVersion1DecimalBits) {
		return v.Marshal(as)
	}
	return v.MarshalByMethod(as)
}

// idKeys are those of the structs that earlier versions made of a type declared from an ID or a Ref:
// {"index": 12, "generation": 3} and {"id": "12v3"}.
var idKeys = []string{"id", "index", "generation"}

// idFromStruct reads the rest of such a struct.
func (b *Binder) idFromStruct() (id ids.ID) {
	seen := map[string]bool{}
	for b.More(jsonc.Object) {
		name := strings.ToLower(b.Key().Text)
		if seen[name] || seen["id"] || name == "id" && len(seen) > 0 {
			fault.Raise("duplicate key %.40q in an ID; write the ID as a string, as in 12v3", name)
		}
		seen[name] = true
		switch name {
		case "id":
			id = ParseID(b.Next())
		case "index":
			id = ids.New(uint32(b.count(math.MaxUint32)), id.Generation())
		case "generation":
			id = ids.New(id.Index(), uint32(b.count(math.MaxUint32)))
		default:
			fault.Raise("an ID has no key %.40q; write it as a string, as in 12v3", name)
		}
	}
	return id
}
