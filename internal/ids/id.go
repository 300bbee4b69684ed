// Package ids issues generational IDs, records the table and row of each live ID, and links IDs into a forest of
// parents and children.
package ids

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// ID names one use of a slot: it is the slot's index, and a generation that rises each time the slot is reused.
// Generations begin at 1, so the zero ID is never issued. The fields are unexported because store.ID has the same
// fields, and must not expose them.
type ID struct{ index, generation uint32 }

// New returns the ID with the given parts.
func New(index, generation uint32) ID { return ID{index, generation} }

// Index returns the number of the ID's slot.
func (id ID) Index() uint32 { return id.index }

// Generation returns which use of the slot the ID names.
func (id ID) Generation() uint32 { return id.generation }

// IsZero reports whether id is the zero ID.
func (id ID) IsZero() bool { return id == ID{} }

// Compare orders IDs by index, then by generation.
func (id ID) Compare(other ID) int { return cmp.Compare(id.key(), other.key()) }

func (id ID) key() uint64 { return uint64(id.index)<<32 | uint64(id.generation) }

// Append appends the ID's text, such as 12v3.
func (id ID) Append(b []byte) []byte {
	b = strconv.AppendUint(b, uint64(id.index), 10)
	return strconv.AppendUint(append(b, 'v'), uint64(id.generation), 10)
}

func (id ID) String() string { return string(id.Append(nil)) }

// Parse reads the text that String returns.
func Parse(text string) (ID, error) {
	before, after, _ := strings.Cut(text, "v")
	index, indexErr := strconv.ParseUint(before, 10, 32)
	generation, generationErr := strconv.ParseUint(after, 10, 32)
	if indexErr != nil || generationErr != nil {
		return ID{}, fmt.Errorf("%.40q is not an ID; write a slot and a generation, as in 12v3", text)
	}
	return ID{uint32(index), uint32(generation)}, nil
}
