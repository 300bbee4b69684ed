package save

import (
	"encoding/base64"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
)

// This file is the part of a Binder that reads the values without parts.

func (b *Binder) scalar(token jsonc.Token, v plan.Value) {
	switch v.Type.Kind {
	case plan.Bool:
		*v.Bool() = token.IsTrue()
	case plan.Int, plan.Uint, plan.Byte:
		digits := token.Want(jsonc.Number).Text
		if !b.renumber(token, v) && !setInteger(v, digits) && !setInteger(v, wholeNumber(digits)) {
			refuseNumber(v.Type, digits)
		}
	case plan.Float32, plan.Float64:
		setFloat(token, v)
	case plan.Complex64, plan.Complex128:
		b.pair(token, v.Halves().At(0), v.Halves().At(1))
	case plan.String:
		*v.Text() = strings.Clone(token.Want(jsonc.String).Text)
	case plan.ID:
		*v.ID() = b.id(token)
	case plan.Time:
		*v.Time() = fault.Must(b.moment(token).Time())
	}
}

func refuseNumber(t *plan.Type, digits string) { fault.Check(t.OverflowError(fault.Quote(digits))) }

// setInteger reports whether the digits are those of an integer that fits.
func setInteger(v plan.Value, digits string) bool {
	if v.Type.Kind == plan.Int {
		n, err := strconv.ParseInt(digits, 10, 64)
		return err == nil && v.SetInt(n)
	}
	n, err := strconv.ParseUint(digits, 10, 64)
	return err == nil && v.SetUint(n)
}

// wholeNumber returns the digits of an integer that is spelled as 3.0 or 1e6, or nothing.
func wholeNumber(text string) string {
	// The check with floats comes first, so that no huge exponent is ever expanded.
	const maxLength = 64
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || len(text) >= maxLength || math.Abs(f) > 1<<64 {
		return ""
	}
	if mantissa, _, _ := strings.Cut(strings.ToLower(text), "e"); strings.Trim(mantissa, "-0.") == "" {
		return "0"
	}
	if math.Abs(f) < 1 {
		return ""
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok || !exact.IsInt() {
		return ""
	}
	return exact.Num().String()
}

// setFloat rounds a fraction, but refuses to overflow, or to change an integer.
func setFloat(token jsonc.Token, v plan.Value) {
	if !isSpecialFloat(token) {
		token.Want(jsonc.Number)
	}
	f, err := strconv.ParseFloat(token.Text, 8*int(v.Type.Size))
	if err != nil || isRoundedInteger(token, f) {
		refuseNumber(v.Type, token.Text)
	}
	v.SetFloat(f)
}

var specialFloats = []string{"nan", "inf", "+inf", "-inf"}

func isSpecialFloat(token jsonc.Token) bool {
	return token.Form == jsonc.String && containsFolded(specialFloats, token.Text)
}

// isRoundedInteger reports whether a token is the digits of an integer, and f is another number.
func isRoundedInteger(token jsonc.Token, f float64) bool {
	const alwaysExact = 1 << 24 // in a float32
	if math.Abs(f) < alwaysExact || token.Form == jsonc.String || strings.ContainsAny(token.Text, ".eE") {
		return false
	}
	return token.Text != strconv.FormatFloat(f, 'f', 0, 64)
}

// count reads a whole number from 0 to most.
func (b *Binder) count(most int64) int64 {
	text := b.Next().Want(jsonc.Number).Text
	n, err := strconv.ParseInt(wholeNumber(text), 10, 64)
	if err != nil || n < 0 || n > most {
		fault.Raise("%.40s is not a count", text)
	}
	return n
}

// ParseID returns the ID that a token spells.
func ParseID(token jsonc.Token) ids.ID {
	if token.Form != jsonc.Number { // which Parse has a better message for
		token.Want(jsonc.String)
	}
	return fault.Must(ids.Parse(token.Text))
}

func (b *Binder) id(token jsonc.Token) (id ids.ID) {
	if token.Form == jsonc.Object {
		id = b.idFromStruct()
	} else {
		id = ParseID(token)
	}
	if b.SawID != nil {
		b.SawID(id)
	}
	return id
}

// ParseTime returns the time that a text in RFC 3339 spells.
func ParseTime(text string) plan.Moment {
	t, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		fault.Raise("%.40q is not a time; write it as 2006-01-02T15:04:05Z, "+
			"with the Z or an offset such as +01:00", text)
	}
	return plan.MomentOf(t)
}

func (b *Binder) moment(token jsonc.Token) (m plan.Moment) {
	if token.Form != jsonc.Object {
		return ParseTime(token.Want(jsonc.String).Text)
	}
	unread := []*int64{&m.Unix, &m.Nanos, &m.Offset}
	for b.More(jsonc.Object) {
		name := b.Key().Text
		i := slices.Index(momentKeys, strings.ToLower(name))
		if i < 0 || unread[i] == nil {
			fault.Raise("a time has the keys %q, once each, and not %.40q", momentKeys, name)
		}
		*unread[i] = fault.Must(strconv.ParseInt(b.Next().Want(jsonc.Number).Text, 10, 64))
		unread[i] = nil
	}
	return m
}

// marshalled reads a type that has its own marshalling, and may not have had it when it was saved.
func (b *Binder) marshalled(token jsonc.Token, v plan.Value) {
	switch t := v.Type; {
	case t.HasText && (token.IsText() || isBigNumber(token, t)):
		fault.Check(v.Unmarshal(plan.AsText, []byte(token.Text)))
	case t.HasBinary && b.isBinary(token):
		b.binary(v)
	case t.Structure.Check(b.scope) == nil:
		b.unconverted(token, v.Structure())
	case t.HasBinary && token.Form == jsonc.Object:
		fault.Raise("a %v needs an object with the one key %q", t.Go, binaryKey)
	default:
		fault.Raise("a %v cannot be read from %v", t.Go, token.Form)
	}
}

// isBigNumber reports whether a token is a number whose field has been widened to a type of math/big.
func isBigNumber(token jsonc.Token, t *plan.Type) bool {
	return token.Form == jsonc.Number && t.Go.PkgPath() == "math/big"
}

// isBinary reports whether a token opens an object that holds the result of MarshalBinary. It reads nothing.
func (b *Binder) isBinary(token jsonc.Token) bool {
	if token.Form != jsonc.Object {
		return false
	}
	defer b.Rewind(token)
	return b.More(jsonc.Object) && strings.EqualFold(b.Key().Text, binaryKey)
}

func (b *Binder) binary(v plan.Value) {
	b.More(jsonc.Object)
	b.Key()
	data := fault.Must(base64.StdEncoding.DecodeString(b.Next().Want(jsonc.String).Text))
	fault.Check(v.Unmarshal(plan.AsBinary, data))
	if b.More(jsonc.Object) {
		b.Key()
		fault.Raise("a %v needs an object with the one key %q", v.Type.Go, binaryKey)
	}
}
