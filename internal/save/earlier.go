package save

import (
	"math/big"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/standard"
)

// This file has what earlier versions of the formats did in another way. Nothing is written as they did, but the hash
// in one of their diffs can be checked only by encoding the base as they would have.

// FirstExactVersion is the first whose files note every enum value and every duration, and whose arrays must keep their
// length.
const FirstExactVersion = 4

// NewEncoder returns an encoder that writes values as a version of the binary format has them.
func NewEncoder(version int, scope plan.Scope) *codec.Encoder {
	e := &codec.Encoder{Scope: scope, IDsAsStructs: version < 3}
	if version == 1 {
		e.Marshal = marshalAsVersion1
	}
	return e
}

// PrefaceMark began the preface before version 3, when a binary world had one only if there was something to put there.
// It is a run of no IDs, with which no list begins.
const PrefaceMark = 1

// EarlierNilText is the NilText of JSON before version 3, and of levels. It could be taken for a string that a
// migration is due for.
const EarlierNilText = "nil"

// marshalAsVersion1 writes no notes, except for a big.Float whose digits would take too long to work out.
func marshalAsVersion1(v plan.Value, as plan.Marshalling) ([]byte, error) {
	const maxVersion1DecimalBits = 1 << 14
	if f, ok := v.Reflect().Addr().Interface().(*big.Float); ok && standard.IsHuge(f, maxVersion1DecimalBits) {
		return standard.Marshal(v, as)
	}
	return v.Marshal(as)
}

// IDKeys are those of the structs that earlier versions made of a type declared from an ID or a Ref:
// {"index": 12, "generation": 3} and {"id": "12v3"}.
var IDKeys = []string{"id", "index", "generation"}
