package plan

import (
	"cmp"
	"errors"

	"github.com/entities/entities/internal/ids"
)

// EachID calls found for every ID in a value, also in the keys of maps and inside types that marshal themselves.
func (v Value) EachID(found func(ids.ID)) error {
	if err := v.CheckPaths(Whole); err != nil {
		return err
	}
	return walk{wants: anID, job: idFinder(found)}.value(v, v)
}

type idFinder func(ids.ID)

func (found idFinder) visit(w walk, v, _ Value) (descend bool, err error) {
	switch {
	case !v.Type.HoldsIDs(Whole):
		return false, nil
	case v.Type.IsID():
		found(*v.ID())
		return false, nil
	case v.Type.Structure.Kind == Map:
		return false, w.deeper().entries(v)
	}
	return true, nil
}

func (w walk) entries(m Value) error {
	for key, value := range m.Entries() {
		if err := cmp.Or(w.value(key, key), w.value(value, value)); err != nil {
			return err
		}
	}
	return nil
}

// References returns the offsets of the IDs in a struct, except an entity's own ID. If the struct can also hold an ID
// that has no fixed offset, as in an array, a slice, a map, a sidecar or a column, the results are nil and false.
func (t *Type) References() (offsets []uintptr, all bool) {
	for _, f := range t.Leaves(Whole) {
		if f.OwnID || !f.Type.HoldsIDs(Whole) {
			continue
		}
		if !f.Type.IsID() || f.Storage != Inline {
			return nil, false
		}
		offsets = append(offsets, f.Offset)
	}
	return offsets, true
}

// A Renamer replaces the IDs in values, in place. So the values must not share a slice or a map with any other value.
type Renamer struct {
	// To returns the replacement for an ID. It is not called for the zero ID.
	To func(ids.ID) ids.ID
	// Collided is set once two keys of a map have been renamed to the same key.
	Collided bool

	lost int // how many IDs have become zero
}

// ErrCollided is the error for a caller to report when Renamer.Collided is set.
var ErrCollided = errors.New("two keys of a map name the same entity; keep one of the two")

// Rename replaces every ID in a value. It drops a map's entry if an ID in its key becomes zero.
func (r *Renamer) Rename(v Value) error { return walk{wants: anID, job: r}.value(v, v) }

func (r *Renamer) visit(w walk, v, _ Value) (descend bool, err error) {
	switch {
	case !v.Type.HoldsIDs(Whole):
		return false, nil
	case v.Type.IsID():
		r.renameID(v.ID())
		return false, nil
	case v.Type.Structure.Kind == Map && !v.IsNil():
		return false, r.renameEntries(w.deeper(), v)
	}
	return true, nil
}

func (r *Renamer) renameID(id *ids.ID) {
	if id.IsZero() {
		return
	}
	*id = r.To(*id)
	if id.IsZero() {
		r.lost++
	}
}

func (r *Renamer) renameEntries(w walk, m Value) error {
	old := m.Copy()
	m.MakeMap(old.MapLen())
	for key, value := range old.Entries() {
		if err := w.value(value, value); err != nil {
			return err
		}
		lostBefore := r.lost
		if err := w.value(key, key); err != nil {
			return err
		}
		if r.lost == lostBefore && !m.Put(key, value) {
			r.Collided = true
		}
	}
	return nil
}
