package describe

import (
	"cmp"
	"math"
	"reflect"
	"strings"

	"github.com/entities/entities/internal/plan"
)

// A Key is what a value is sorted and compared by. Any two keys can be compared, even if their values have different
// types.
type Key struct {
	Missing bool // the value is absent, nil or NaN
	NaN     bool
	Number  uint64 // the bits of a float64, transformed so that integer order equals float order
	Exact   uint64 // tells apart the integers that round to one float64
	Text    string
}

// NumberKey returns the key of a float.
func NumberKey(f float64) Key { return numberKey(f, 0) }

func numberKey(f float64, exact uint64) Key {
	bits := math.Float64bits(f) | 1<<63 // which is the same for 0 and -0
	if f < 0 {
		bits = ^bits
	}
	return Key{Missing: math.IsNaN(f), NaN: math.IsNaN(f), Number: bits, Exact: exact}
}

// KeyOf returns the key of a value. A list or a map is keyed by its length, an interface by the name of its dynamic
// type, and a type that marshals itself by its text.
func KeyOf(v plan.Value) Key {
	if v.Absent() {
		return Key{Missing: true}
	}
	if v.Type.Kind == plan.Marshalled && !v.Type.IsID() && !isNumeric(v.Type) {
		text, err := marshal(v)
		return Key{Text: text, Missing: err != nil}
	}
	switch v.Type.Structure.Kind {
	case plan.Float32, plan.Float64:
		return NumberKey(v.Float())
	case plan.Int:
		return numberKey(float64(v.Int()), uint64(v.Int()))
	case plan.Uint, plan.Byte:
		return numberKey(float64(v.Uint()), v.Uint())
	case plan.Bool:
		return NumberKey(float64(v.Uint()))
	case plan.Complex64, plan.Complex128:
		return numberKey(v.Halves().At(0).Float(), NumberKey(v.Halves().At(1).Float()).Number)
	case plan.String:
		return Key{Text: *v.Text()}
	case plan.ID:
		return numberKey(float64(v.ID().Index()), uint64(v.ID().Generation()))
	case plan.Time:
		return numberKey(float64(v.Time().Unix()), uint64(v.Time().Nanosecond()))
	case plan.Array, plan.Slice, plan.Map:
		length := v.Reflect().Len()
		return numberKey(float64(length), uint64(length))
	case plan.Struct:
		return Key{}
	}
	if v.Type.Go.Kind() == reflect.Interface && !v.IsNil() {
		return Key{Text: v.Reflect().Elem().Type().String()}
	}
	return Key{Missing: v.IsNil()}
}

// Compare returns -1, 0 or 1 as k sorts before, with or after other. The result is meaningless if either key is
// Missing.
func (k *Key) Compare(other *Key) int {
	switch {
	case k.Number != other.Number:
		return cmp.Compare(k.Number, other.Number)
	case k.Exact != other.Exact:
		return cmp.Compare(k.Exact, other.Exact)
	}
	return strings.Compare(k.Text, other.Text)
}
