package shape

import (
	"cmp"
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
