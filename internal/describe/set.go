package describe

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

// Set gives the value with the given Path, among nodes and their parts, the value that text spells. If quoted
// is set, a string is written as Go would. An error names the field, and then nothing has changed.
func Set(w *world.World, nodes []Node, path, text string, quoted bool) error {
	v := findSettable(nodes, path)
	if !v.IsValid() {
		return fmt.Errorf("the entity has no field %.80q that can be set", path)
	}
	parsed, err := Parse(v.Type(), text, quoted)
	if err == nil && shape.Of(v.Type()).Role == shape.StoreRef {
		err = checkTarget(w, shape.Of(v.Type()), *idIn(parsed))
	}
	switch {
	case errors.Is(err, strconv.ErrRange):
		return fmt.Errorf("%.40q does not fit %s, whose type is %v", text, path, v.Kind())
	case errors.Is(err, strconv.ErrSyntax):
		return fmt.Errorf("%.40q is no %v, as %s needs", text, v.Kind(), path)
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	}
	v.Set(parsed)
	return nil
}

func findSettable(nodes []Node, path string) reflect.Value {
	for _, n := range nodes {
		if n.Path == path && path != "" {
			return n.value
		}
		if v := findSettable(n.Parts, path); v.IsValid() {
			return v
		}
	}
	return reflect.Value{}
}

// checkTarget refuses a live entity that a Ref could not get.
func checkTarget(w *world.World, ref *shape.Shape, id ids.ID) error {
	t, _ := w.Find(id)
	if t == nil || slices.ContainsFunc(t.Bases(), func(base world.Base) bool { return reflect.TypeOf(base.Nil).Elem() == ref.Target() }) {
		return nil
	}
	return fmt.Errorf("%v is a %v, but the field refers to a %v", id, t.Type(), ref.Target())
}

// Parse returns the string, ID, number or boolean of type t that text spells. The result is addressable.
func Parse(t reflect.Type, text string, quoted bool) (v reflect.Value, err error) {
	v = reflect.New(t).Elem()
	if t.Kind() == reflect.String {
		if quoted {
			if text, err = strconv.Unquote(strings.TrimSpace(text)); err != nil {
				return v, errors.New(`write the text as in Go, between quotation marks, with escapes such as \r`)
			}
		}
		v.SetString(text)
		return v, nil
	}
	text, base := strings.TrimSpace(text), 10
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0b") { // handy for flags; 010 stays ten
		base = 0
	}
	var parsed any
	switch {
	case t.Kind() == reflect.Struct && strings.EqualFold(text, "none"):
		return v, nil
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
		var c complex128
		if c, err = strconv.ParseComplex(text, t.Bits()); err == nil && (cmplx.IsNaN(c) || cmplx.IsInf(c)) {
			err = fmt.Errorf("%.40q is not a finite number", text)
		}
		parsed = c
	default:
		parsed, err = strconv.ParseBool(text)
	}
	if err != nil && parseByName(v, text) {
		return v, nil
	}
	v.Set(reflect.ValueOf(parsed).Convert(t))
	return v, err
}

// parseByName sets an integer to the value for which its String method says text, and reports whether it has found one.
func parseByName(v reflect.Value, text string) bool {
	const tried, failures = 256, 4
	if v.Type() == reflect.TypeFor[time.Duration]() {
		d, err := time.ParseDuration(text)
		v.SetInt(int64(d))
		return err == nil
	}
	if !v.Type().Implements(reflect.TypeFor[fmt.Stringer]()) || !v.CanInt() && !v.CanUint() {
		return false
	}
	for n, panics := 0, 0; n < tried && panics < failures; n++ {
		v.Set(reflect.ValueOf(n).Convert(v.Type()))
		name := fmt.Sprint(v.Interface()) // which survives a method that indexes past its list of names
		if strings.EqualFold(name, text) {
			return true
		}
		panics += strings.Count(name, "(PANIC=")
	}
	return false
}
