package shape

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// EachID calls found for every ID in the value at p, those in the keys of maps too.
func (s *Shape) EachID(p mem.Addr, found func(ids.ID)) error {
	return visit{after: anID, job: func(v visit, s *Shape, p, _ mem.Addr) (bool, error) {
		switch {
		case s.Class == ID:
			found(*mem.As[ids.ID](p))
			return false, nil
		case s.Kind == reflect.Map && s.holds[Whole]&anID != 0:
			v.depth++
			for key, value := range s.Entries(p) {
				if err := cmp.Or(v.value(s.Key, key, key), v.value(s.Elem, value, value)); err != nil {
					return false, err
				}
			}
		}
		return s.holds[Whole]&anID != 0, nil
	}}.value(s, p, p)
}

// References returns the offsets of the IDs in a struct, but for an entity's own.
// It reports whether that is all of them, with none in an array, slice, map, sidecar or column.
func (s *Shape) References() (offsets []uintptr, all bool) {
	if s.Class == ID {
		return []uintptr{0}, true
	}
	for _, f := range s.Own {
		if f.OwnID || f.Value.holds[Whole]&anID == 0 {
			continue
		}
		inner, all := f.Value.References()
		if !all || f.Storage != Inline {
			return nil, false
		}
		for _, offset := range inner {
			offsets = append(offsets, f.Offset+offset)
		}
	}
	return offsets, s.Kind == reflect.Struct
}

// A Renamer replaces the IDs in values that share no slice or map with any other.
type Renamer struct {
	to    func(ids.ID) ids.ID
	visit visit
	lost  bool // an ID has become zero
	// Collided is set once two keys of a map have become one.
	Collided bool
}

// ErrCollided is the reason to give for Renamer.Collided.
var ErrCollided = errors.New("two keys of a map name the same entity; keep one of the two")

// NewRenamer returns a renamer that calls to for each ID but the zero one.
func NewRenamer(to func(ids.ID) ids.ID) *Renamer {
	r := &Renamer{to: to}
	r.visit = visit{after: anID, job: r.rename}
	return r
}

// Rename replaces every ID in the value at p. It drops a map's entry if an ID in its key becomes zero.
func (r *Renamer) Rename(s *Shape, p mem.Addr) error { return r.visit.value(s, p, p) }

func (r *Renamer) rename(v visit, s *Shape, p, _ mem.Addr) (goOn bool, err error) {
	switch {
	case s.holds[Whole]&anID == 0:
		return false, nil
	case s.Class == ID:
		if id := mem.As[ids.ID](p); !id.IsZero() {
			*id = r.to(*id)
			r.lost = r.lost || id.IsZero()
		}
		return false, nil
	case s.Kind != reflect.Map:
		return true, nil
	case *mem.As[mem.Addr](p) == nil:
		return false, nil
	}
	v.depth++
	fresh := reflect.MakeMapWithSize(s.Type, mem.Value(s.Type, p).Len())
	for key, value := range s.Entries(p) {
		err = v.value(s.Elem, value, value)
		r.lost = false
		if err = cmp.Or(err, v.value(s.Key, key, key)); err != nil {
			return false, err
		}
		if before := fresh.Len(); !r.lost {
			fresh.SetMapIndex(mem.Value(s.Key.Type, key), mem.Value(s.Elem.Type, value))
			r.Collided = r.Collided || fresh.Len() == before
		}
	}
	*mem.As[mem.Addr](p) = fresh.UnsafePointer()
	return false, nil
}
