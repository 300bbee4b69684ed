package save

import (
	"math/big"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/standard"
)

// This file has the ways in which earlier versions of the formats differ. No file is written in an earlier version. The
// old encodings are still needed, because the base hash in an old diff can be checked only by encoding the base as that
// version did.

// FirstExactVersion is the first format version whose files have notes on every enum value and every duration. From
// this version on, a stored array must also have the same length as the array that it is loaded into.
const FirstExactVersion = 4

// NewEncoder returns an encoder that writes values in the given version of the binary format.
func NewEncoder(version int, scope plan.Scope) *codec.Encoder {
	e := &codec.Encoder{Scope: scope, IDsAsStructs: version < 3}
	if version == 1 {
		e.Marshal = marshalAsVersion1
	}
	return e
}

// PrefaceMark is the first byte of the preface in binary files before version 3, where an empty preface was omitted.
// Without a preface the file begins with a list of IDs. The mark cannot be mistaken for that list: it would encode a
// run of zero IDs, and no list begins with such a run.
const PrefaceMark = 1

// EarlierNilText is the spelling of NilText in JSON before version 3, which levels may also use. Its drawback is that
// it looks like an ordinary string, which a migration from a string type might be meant to receive.
const EarlierNilText = "nil"

// marshalAsVersion1 marshals a value as format version 1 did, without the qualifiers that package standard adds. The
// exception is a big.Float whose decimal digits would take too long to compute.
func marshalAsVersion1(v plan.Value, as plan.Marshalling) ([]byte, error) {
	const maxVersion1DecimalBits = 1 << 14
	if f, ok := v.Reflect().Addr().Interface().(*big.Float); ok && standard.IsHuge(f, maxVersion1DecimalBits) {
		return standard.Marshal(v, as)
	}
	return v.Marshal(as)
}

// IDKeys are the keys of the JSON objects that earlier versions wrote for a type declared from an ID or a Ref:
// {"index": 12, "generation": 3} and {"id": "12v3"}.
var IDKeys = []string{"id", "index", "generation"}
