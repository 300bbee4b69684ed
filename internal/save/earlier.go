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
)

// This file has what earlier versions of the formats did in another way. Nothing is written as they did, but the hash
// in one of their diffs can be checked only by encoding the base as they would have.

// newEncoder returns one that writes values as a version of the binary format has them.
func newEncoder(version int, scope plan.Scope) *codec.Encoder {
	e := &codec.Encoder{Scope: scope, IDsAsStructs: true}
	if version == 1 {
		e.Marshal = marshalAsVersion1
	}
	return e
}

// marshalAsVersion1 writes no notes, except for a big.Float whose digits would take too long to work out.
func marshalAsVersion1(v plan.Value, as plan.Marshalling) ([]byte, error) {
	const maxDecimalBits = 1 << 14
	if f, ok := v.Reflect().Addr().Interface().(*big.Float); ok && plan.IsHuge(f, maxDecimalBits) {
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
