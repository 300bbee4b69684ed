package codec

import (
	"crypto/sha256"
	"encoding/binary"
)

// checksumDepth is how many levels of a schema a checksum covers. The limit ends the descent into a recursive type.
const checksumDepth = 128

// Checksum returns a number that is equal for two schemas that describe the same encoding with the same field names.
// Only the structure counts: two fields of one Go type give the same checksum as two fields of separate but identical
// types. The Texts of enums count only if withTexts is set.
func (s *Schema) Checksum(withTexts bool) uint32 {
	return checksums{map[schemaToDepth]uint32{}, withTexts}.of(s, checksumDepth)
}

type checksums struct {
	sums      map[schemaToDepth]uint32
	withTexts bool
}

type schemaToDepth struct {
	*Schema
	depth int
}

func (known checksums) of(s *Schema, depth int) uint32 {
	if s == nil || depth == 0 {
		return 0
	}
	if sum, isKnown := known.sums[schemaToDepth{s, depth}]; isKnown {
		return sum
	}
	b := []byte{byte(s.Kind)}
	b = AppendCount(b, s.Len)
	b = AppendCount(b, s.Detail)
	if known.withTexts && len(s.Texts) > 0 {
		b = s.Texts.append(b)
	}
	b = binary.LittleEndian.AppendUint32(b, known.of(s.Key, depth-1))
	b = binary.LittleEndian.AppendUint32(b, known.of(s.Elem, depth-1))
	for _, f := range s.Fields {
		b = AppendBytes(b, f.Name)
		b = appendFloat64(b, f.Step)
		b = binary.LittleEndian.AppendUint32(b, known.of(f.Schema, depth-1))
	}
	digest := sha256.Sum256(b)
	sum := binary.LittleEndian.Uint32(digest[:])
	known.sums[schemaToDepth{s, depth}] = sum
	return sum
}
