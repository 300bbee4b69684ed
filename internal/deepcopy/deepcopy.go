// Package deepcopy turns a copy made by assignment into one that shares no slices or maps.
package deepcopy

import (
	"fmt"
	"reflect"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
)

// A Copier says how deep a copy goes. The zero Copier copies every slice and
// map, and follows no pointer or interface.
type Copier struct {
	// Skip, if set, picks fields to leave as they are.
	Skip func(*shape.Field) bool
	// Special, if set, may take over a value.
	Special func(*shape.Shape, mem.Addr) (done bool, err error)
}

// Unshare replaces each slice and map in the s at p with a copy. After an error
// the value is still valid, but partly shared.
func (c *Copier) Unshare(s *shape.Shape, p mem.Addr) error { return c.unshare(s, p, 0) }

func (c *Copier) unshare(s *shape.Shape, p mem.Addr, depth int) error {
	if s.Flat {
		return nil
	}
	if depth > shape.MaxDepth {
		return fmt.Errorf("a %v %w", s.Type, shape.ErrTooDeep)
	}
	if c.Special != nil {
		if done, err := c.Special(s, p); done || err != nil {
			return err
		}
	}
	switch s.Kind {
	case reflect.Struct:
		for i := range s.Fields {
			if f := &s.Fields[i]; !f.Shape.Flat && (c.Skip == nil || !c.Skip(f)) {
				if err := c.unshare(f.Shape, mem.Add(p, f.Offset), depth); err != nil {
					return err
				}
			}
		}
	case reflect.Array:
		return c.elements(s.Elem, p, s.Type.Len(), depth)
	case reflect.Slice:
		if old := mem.Value(s.Type, p); !old.IsNil() {
			fresh := reflect.MakeSlice(s.Type, old.Len(), old.Len())
			reflect.Copy(fresh, old)
			old.Set(fresh)
			return c.elements(s.Elem, fresh.UnsafePointer(), fresh.Len(), depth+1)
		}
	case reflect.Map:
		return c.entries(s, mem.Value(s.Type, p), depth+1)
	}
	return nil
}

func (c *Copier) elements(s *shape.Shape, first mem.Addr, n, depth int) error {
	for i := 0; i < n && !s.Flat; i++ {
		if err := c.unshare(s, mem.Add(first, uintptr(i)*s.Size), depth); err != nil {
			return err
		}
	}
	return nil
}

func (c *Copier) entries(s *shape.Shape, old reflect.Value, depth int) error {
	if old.IsNil() {
		return nil
	}
	fresh := reflect.MakeMapWithSize(s.Type, old.Len())
	key, value := reflect.New(s.Key.Type).Elem(), reflect.New(s.Elem.Type)
	for entry := old.MapRange(); entry.Next(); {
		key.SetIterKey(entry)
		value.Elem().SetIterValue(entry)
		if err := c.unshare(s.Elem, value.UnsafePointer(), depth); err != nil {
			return err
		}
		fresh.SetMapIndex(key, value.Elem())
	}
	old.Set(fresh)
	return nil
}
