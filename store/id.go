package store

import (
	"encoding/binary"
	"fmt"

	"github.com/entities/entities/internal/ids"
)

// ID identifies an entity. It is 8 bytes and comparable. It consists of a slot, which later entities reuse, and a
// generation, which tells them apart: the ID that prints as 12v3 is the third entity to use slot 12. Once the entity is
// despawned, its ID stays dead. The zero ID, 0v0, is never alive; the first entity is 0v1.
//
// Any ID is safe to pass to any function, but an ID has a meaning only in the world that issued it. Loading or
// restoring a snapshot rewinds that world's history, so an ID that was issued after the snapshot may be issued again.
type ID ids.ID

// IsZero reports whether id is the zero ID.
func (id ID) IsZero() bool { return id == ID{} }

// Compare returns -1, 0 or 1 as id sorts before, with or after other: by slot, then by generation.
func (id ID) Compare(other ID) int { return ids.ID(id).Compare(ids.ID(other)) }

// String returns the ID's text, such as 12v3.
func (id ID) String() string { return ids.ID(id).String() }

// MarshalText returns the same text as [ID.String]. It never fails.
func (id ID) MarshalText() ([]byte, error) { return ids.ID(id).Append(nil), nil }

// UnmarshalText reads the text of [ID.MarshalText].
func (id *ID) UnmarshalText(text []byte) error {
	parsed, err := ids.Parse(string(text))
	if err != nil {
		return fmt.Errorf("store.ID.UnmarshalText: %w", err)
	}
	*id = ID(parsed)
	return nil
}

// MarshalBinary returns the slot and the generation as little-endian uint32s. It never fails.
func (id ID) MarshalBinary() ([]byte, error) {
	data := binary.LittleEndian.AppendUint32(make([]byte, 0, 8), ids.ID(id).Index())
	return binary.LittleEndian.AppendUint32(data, ids.ID(id).Generation()), nil
}

// UnmarshalBinary reads the 8 bytes of [ID.MarshalBinary].
func (id *ID) UnmarshalBinary(data []byte) error {
	if len(data) != 8 {
		return fmt.Errorf("store.ID.UnmarshalBinary: got %d bytes; pass the 8 that MarshalBinary returns", len(data))
	}
	*id = ID(ids.New(binary.LittleEndian.Uint32(data), binary.LittleEndian.Uint32(data[4:])))
	return nil
}
