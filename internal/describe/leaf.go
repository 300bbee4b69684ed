package describe

import (
	"encoding/hex"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/standard"
)

// This file formats leaves, which are values without parts. The inspectors and snapshot.Compare all use it.

const (
	noLimit = math.MaxInt
	maxName = 60 // how many bytes are shown of the name of an entity or of an enum value
)

// isLeaf reports whether the values of t have no parts to show.
func isLeaf(t *plan.Type) bool { return t.Kind <= plan.Marshalled }

// isNumeric reports whether t is a number or a bool, whether or not it marshals itself.
func isNumeric(t *plan.Type) bool { return t.Structure.Kind <= plan.Complex128 }

// spell formats a leaf. A string or a marshalled value is cut after limit bytes.
func (s Style) spell(v plan.Value, limit int) string {
	switch t := v.Type; {
	case t.IsID():
		return v.ID().String()
	case isNumeric(t):
		return s.named(v)
	case t.Kind == plan.String:
		return s.quote(*v.Text(), limit)
	case t.Kind == plan.Time:
		return v.Time().Format(time.RFC3339Nano)
	}
	text, err := marshal(v)
	switch {
	case err != nil:
		return "(" + s.escape(err.Error(), maxString) + ")"
	case v.Type.HasText || isPrintable(text):
		return s.quote(text, limit)
	}
	return "0x" + s.escape(hex.EncodeToString([]byte(text)), limit)
}

// named formats a number in full, followed by its name if it has one, as in "2 (Mage)". The name alone is not enough,
// because two values can have the same name.
func (s Style) named(v plan.Value) string {
	name, ok := v.Name()
	if !ok && v.Type.HasText {
		var err error
		name, err = marshal(v)
		ok = err == nil
	}
	if !ok {
		return digits(v.Reflect())
	}
	return digits(v.Reflect()) + " (" + s.escape(name, maxName) + ")"
}

// digits spells a number or a bool.
func digits(v reflect.Value) string {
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

// marshal returns what a value marshals to, preferring its text form. Inspecting a game must not crash it, so a panic
// in the value's method is returned as an error.
func marshal(v plan.Value) (text string, err error) {
	defer func() {
		if caught := recover(); caught != nil {
			err = fmt.Errorf("marshalling a %v: %v", v.Type.Go, caught)
		}
	}()
	data, err := standard.Marshal(v, v.Type.Marshalling(plan.AsText))
	return string(data), err
}

func isPrintable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}
