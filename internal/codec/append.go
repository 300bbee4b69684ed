package codec

import (
	"encoding/binary"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
)

// AppendCount appends an unsigned varint.
func AppendCount(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

// AppendBytes appends a length and the bytes.
func AppendBytes[S string | []byte](b []byte, data S) []byte {
	b = AppendCount(b, len(data))
	return append(b, data...)
}

// InsertLength inserts the length of b[start:] at start, as an unsigned varint. It is for data whose length is known
// only after the data has been appended.
func InsertLength(b []byte, start int) []byte {
	var length [binary.MaxVarintLen64]byte
	n := binary.PutUvarint(length[:], uint64(len(b)-start))
	return slices.Insert(b, start, length[:n]...)
}

// AppendBool appends a byte that is 0 or 1.
func AppendBool(b []byte, set bool) []byte {
	if set {
		return append(b, 1)
	}
	return append(b, 0)
}

// AppendID appends an ID.
func AppendID(b []byte, id ids.ID) []byte {
	b = binary.AppendUvarint(b, uint64(id.Index()))
	return binary.AppendUvarint(b, uint64(id.Generation()))
}

func appendFloat32(b []byte, f float32) []byte {
	return binary.LittleEndian.AppendUint32(b, plan.StoredBits32(f))
}

func appendFloat64(b []byte, f float64) []byte {
	return binary.LittleEndian.AppendUint64(b, plan.StoredBits64(f))
}
