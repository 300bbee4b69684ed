package shape

import (
	"reflect"
	"strconv"
)

// FormatNumber spells a number or a bool in full. It calls no String method, which could spell two values alike.
func FormatNumber(v reflect.Value) string {
	switch {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	case v.CanComplex():
		return strconv.FormatComplex(v.Complex(), 'g', -1, v.Type().Bits())
	default:
		return strconv.FormatBool(v.Bool())
	}
}
