package describe

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/entities/entities/internal/ids"
)

// Set gives the value with the given Path, among nodes and their parts, the
// value that text spells. After an error nothing has changed.
func Set(nodes []Node, path, text string) error {
	v := find(nodes, path)
	if !v.IsValid() {
		return fmt.Errorf("the entity has no field %.80q that can be set", path)
	}
	parsed, err := parse(v.Type(), text)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return fmt.Errorf("%.40q does not fit %s, whose type is %v", text, path, v.Kind())
	case errors.Is(err, strconv.ErrSyntax):
		return fmt.Errorf("%.40q is no %v, as %s needs", text, v.Kind(), path)
	case err != nil:
		return err
	}
	v.Set(parsed)
	return nil
}

func find(nodes []Node, path string) reflect.Value {
	for _, n := range nodes {
		if n.Path == path && path != "" {
			return n.value
		}
		if v := find(n.Parts, path); v.IsValid() {
			return v
		}
	}
	return reflect.Value{}
}

func parse(t reflect.Type, text string) (v reflect.Value, err error) {
	v = reflect.New(t).Elem()
	if t.Kind() == reflect.String {
		v.SetString(text)
		return v, nil
	}
	text, base := strings.TrimSpace(text), 10
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0b") { // handy for flags; 010 stays ten
		base = 0
	}
	var parsed any
	switch {
	case t.Kind() == reflect.Struct:
		*idIn(v), err = ids.Parse(text)
		return v, err
	case v.CanInt():
		parsed, err = strconv.ParseInt(text, base, t.Bits())
	case v.CanUint():
		parsed, err = strconv.ParseUint(text, base, t.Bits())
	case v.CanFloat():
		var f float64
		if f, err = strconv.ParseFloat(text, t.Bits()); err == nil && (math.IsNaN(f) || math.IsInf(f, 0)) {
			err = fmt.Errorf("%.40q is not a finite number", text)
		}
		parsed = f
	case v.CanComplex():
		parsed, err = strconv.ParseComplex(text, t.Bits())
	default:
		parsed, err = strconv.ParseBool(text)
	}
	return reflect.ValueOf(parsed).Convert(t), err
}
