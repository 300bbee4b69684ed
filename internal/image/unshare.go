package image

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/entities/entities/internal/column"
	"github.com/entities/entities/internal/deepcopy"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/schema"
	"github.com/entities/entities/internal/shape"
)

// Unshared returns an image with the same contents, whose slices and maps are its
// own. That is img itself, if it has none. Fields tagged nosave stay as they are.
func (img *Image) Unshared() (*Image, error) {
	if !slices.ContainsFunc(img.Tables, func(t Table) bool { return isDeep(t.Layout.Type()) }) &&
		!slices.ContainsFunc(img.Pools, func(p Pool) bool { return isDeep(p.Type) }) {
		return img, nil
	}
	own := *img
	own.Tables, own.Pools, own.columns, own.sets = slices.Clone(img.Tables), slices.Clone(img.Pools), nil, nil
	var err error
	for i, t := range img.Tables {
		if typ := t.Layout.Type(); isDeep(typ) {
			own.Tables[i].Column = own.column(typ)
			own.Tables[i].CopyFrom(t.Column)
			err = cmp.Or(err, unshareRows(own.Tables[i].Column, typ))
		}
	}
	for i, p := range img.Pools {
		if isDeep(p.Type) {
			own.Pools[i].Set = own.set(p.Type)
			own.Pools[i].CopyFrom(p.Set)
			err = cmp.Or(err, unshareRows(&own.Pools[i].Column, p.Type))
		}
	}
	return &own, err
}

func unshareRows(c *column.Column, typ reflect.Type) error {
	s := shape.Of(typ)
	for row, id := range c.Owners {
		if err := copier.Unshare(s, c.At(row)); err != nil {
			return fmt.Errorf("%v %v: %w", typ, id, err)
		}
	}
	return nil
}

var copier = deepcopy.Copier{
	Skip: isNoSave,
	// Only its own marshalling knows what is behind such a type's pointers.
	Special: func(s *shape.Shape, p mem.Addr) (bool, error) {
		kind := opaque(s)
		if kind == 0 {
			return false, nil
		}
		data, err := schema.Marshal(s, kind, p)
		if err != nil {
			return true, err
		}
		before := reflect.New(s.Type)
		before.Elem().Set(mem.Value(s.Type, p))
		err = schema.Unmarshal(s, kind, p, data)
		for _, f := range s.Own {
			if f.Tags.NoSave {
				mem.Value(f.Shape.Type, mem.Add(p, f.Offset)).Set(mem.Value(f.Shape.Type, mem.Add(before.UnsafePointer(), f.Offset)))
			}
		}
		return true, err
	},
}

var opaqueKinds, deepTypes sync.Map

// opaque returns Binary or Text for a type that must be copied by its marshalling, and otherwise 0.
func opaque(s *shape.Shape) schema.Kind {
	return memo(&opaqueKinds, s, func() schema.Kind {
		kind := schema.Marshalling(s, schema.Save)
		if s.Bases > 0 || kind != schema.Binary && kind != schema.Text || !holds(s, isReference) {
			return 0
		}
		return kind
	})
}

func isReference(s *shape.Shape) bool { return !s.Flat && s.Elem == nil && s.Kind != reflect.Struct }

// holds reports whether s is or has a value that matches, outside sidecars and fields tagged nosave.
func holds(s *shape.Shape, match func(*shape.Shape) bool) bool {
	found := s.Find(match) != nil
	s.Walk(func(_ string, f *shape.Field) bool {
		counts := !isNoSave(f) && f.Sidecar == nil
		found = found || counts && f.Shape.Find(match) != nil
		return counts
	})
	return found
}

func isNoSave(f *shape.Field) bool { return f.Tags.NoSave && !f.HoldsBase() }

// isDeep reports whether the copier has anything to do in a typ. A sidecar is its pool's business.
func isDeep(typ reflect.Type) bool {
	return memo(&deepTypes, typ, func() bool {
		return holds(shape.Of(typ), func(s *shape.Shape) bool { return s.Kind == reflect.Slice || s.Kind == reflect.Map || opaque(s) != 0 })
	})
}

func memo[K comparable, V any](cache *sync.Map, key K, compute func() V) V {
	if v, ok := cache.Load(key); ok {
		return v.(V)
	}
	v := compute()
	cache.Store(key, v)
	return v
}
