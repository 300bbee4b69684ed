package describe

import (
	"cmp"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
)

// A Key is what a value is sorted and compared by. Those of any two values have an order.
type Key struct {
	Missing bool   `json:"m,omitempty"` // or nil, or NaN
	NaN     bool   `json:"-"`
	Number  uint64 `json:"n,omitempty"` // the bits of a float64, turned so that they sort as it does
	Exact   uint64 `json:"e,omitempty"` // tells apart the integers that round to one float64
	Text    string `json:"t,omitempty"`
}

// NumberKey returns that of a float.
func NumberKey(f float64) Key { return numberKey(f, 0) }

func numberKey(f float64, exact uint64) Key {
	bits := math.Float64bits(f) | 1<<63 // which is the same for 0 and -0
	if f < 0 {
		bits = ^bits
	}
	return Key{Missing: math.IsNaN(f), NaN: math.IsNaN(f), Number: bits, Exact: exact}
}

// KeyOf returns that of an addressable value.
func KeyOf(v reflect.Value) Key { return keyAt(shape.Of(v.Type()), v.Addr().UnsafePointer()) }

// keyAt has a list or a map go by its length, and an interface by the name of its type.
func keyAt(s *shape.Shape, p mem.Addr) Key {
	if p == nil {
		return Key{Missing: true}
	}
	switch s.Kind { // the usual ones first, without package reflect
	case reflect.Float64:
		return NumberKey(*mem.As[float64](p))
	case reflect.Float32:
		return NumberKey(float64(*mem.As[float32](p)))
	case reflect.Int:
		return numberKey(float64(*mem.As[int](p)), uint64(*mem.As[int](p)))
	case reflect.Int32:
		return numberKey(float64(*mem.As[int32](p)), uint64(*mem.As[int32](p)))
	case reflect.String:
		return Key{Text: *mem.As[string](p)}
	case reflect.Bool:
		return NumberKey(float64(*mem.As[byte](p)))
	}
	switch s.Class {
	case shape.ID:
		return numberKey(float64(mem.As[ids.ID](p).Index()), uint64(mem.As[ids.ID](p).Generation()))
	case shape.Time:
		return numberKey(float64(mem.As[time.Time](p).Unix()), uint64(mem.As[time.Time](p).Nanosecond()))
	}
	switch v := mem.Value(s.Type, p); {
	case v.CanInt():
		return numberKey(float64(v.Int()), uint64(v.Int()))
	case v.CanUint():
		return numberKey(float64(v.Uint()), v.Uint())
	case v.CanComplex():
		return numberKey(real(v.Complex()), NumberKey(imag(v.Complex())).Number)
	case s.Kind == reflect.Slice, s.Kind == reflect.Map, s.Kind == reflect.Array:
		return numberKey(float64(v.Len()), uint64(v.Len()))
	case s.Kind == reflect.Struct:
		return Key{}
	case s.Kind == reflect.Interface && !v.IsNil():
		return Key{Text: v.Elem().Type().String()}
	default:
		return Key{Missing: v.IsNil()}
	}
}

// Compare is for keys that are not missing.
func (k *Key) Compare(other *Key) int {
	switch {
	case k.Number != other.Number:
		return cmp.Compare(k.Number, other.Number)
	case k.Exact != other.Exact:
		return cmp.Compare(k.Exact, other.Exact)
	}
	return strings.Compare(k.Text, other.Text)
}
