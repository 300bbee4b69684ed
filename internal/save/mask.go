package save

// A FieldMask has one bit for each field of an entity. In a diff, it says which fields follow.
type FieldMask []byte

// MaskSize returns the length in bytes of a mask for the given number of fields.
func MaskSize(fields int) int { return (fields + 7) / 8 }

// Set sets the bit of the i'th field.
func (m FieldMask) Set(i int) { m[i/8] |= 1 << (i % 8) }

// Has reports whether the bit of the i'th field is set.
func (m FieldMask) Has(i int) bool { return m[i/8]&(1<<(i%8)) != 0 }
