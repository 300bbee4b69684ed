package bind

import (
	"cmp"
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
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/standard"
)

// scalar reads a value that has no parts. It consults neither the dialect nor the chooser.
func (s *Source) scalar(token jsonc.Token, v plan.Value) {
	switch v.Type.Kind {
	case plan.Bool:
		*v.Bool() = token.IsTrue()
	case plan.Int, plan.Uint, plan.Byte:
		digits := token.Want(jsonc.Number).Text
		if s.isRenumbered(v.Type) {
			s.Notes.Renumber(v, s.Note, cmp.Or(wholeNumber(digits), digits))
		} else if !v.SetDigits(digits) && !v.SetDigits(wholeNumber(digits)) {
			refuseNumber(v.Type, digits)
		}
	case plan.Float32, plan.Float64:
		setFloat(token, v)
		if s.Note != nil {
			s.Notes.MustBeAlike(v.Type, s.Note)
		}
	case plan.String:
		*v.Text() = strings.Clone(token.Want(jsonc.String).Text)
	case plan.ID:
		*v.ID() = readID(&s.Reader, token)
		if s.SawID != nil {
			s.SawID(*v.ID())
		}
	case plan.Time:
		*v.Time() = fault.Must(readMoment(&s.Reader, token).Time())
	}
}

// isRenumbered reports whether the integer being read is an enum value whose number may mean something else today. It
// raises a fault if the integer was stored as a duration and t is not a duration, or the other way round.
func (s *Source) isRenumbered(t *plan.Type) bool {
	if s.Note == nil && !t.Duration {
		return false
	}
	s.Notes.MustBeAlike(t, s.Note)
	return s.Notes.IsRenumbered(t, s.Note)
}

func refuseNumber(t *plan.Type, digits string) { fault.Check(t.OverflowError(fault.Quote(digits))) }

// wholeNumber returns the plain digits of an integer that is spelled like 3.0 or 1e6. It returns "" if the text is not
// an integer, or is too long or too large.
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

// setFloat reads a float. A number with a fraction or an exponent is rounded to fit. setFloat raises a fault on
// overflow, and for an integer that the float cannot hold exactly, such as 16777217 in a float32.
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
	return token.Form == jsonc.String && names.ContainsFolded(specialFloats, token.Text)
}

// isRoundedInteger reports whether token spells an integer in plain digits, and parsing it as the float f has changed
// its value.
func isRoundedInteger(token jsonc.Token, f float64) bool {
	const alwaysExact = 1 << 24 // even a float32 holds every integer below this
	if math.Abs(f) < alwaysExact || token.Form == jsonc.String || strings.ContainsAny(token.Text, ".eE") {
		return false
	}
	return token.Text != strconv.FormatFloat(f, 'f', 0, 64)
}

// ReadCount reads a whole number from 0 to most.
func ReadCount(r *jsonc.Reader, most int64) int64 {
	text := r.Next().Want(jsonc.Number).Text
	n, err := strconv.ParseInt(wholeNumber(text), 10, 64)
	if err != nil || n < 0 || n > most {
		fault.Raise("%.40s is not a count", text)
	}
	return n
}

// ParseID returns the ID that a token spells.
func ParseID(token jsonc.Token) ids.ID {
	if token.Form != jsonc.Number { // ids.Parse has a better error message for a number
		token.Want(jsonc.String)
	}
	return fault.Must(ids.Parse(token.Text))
}

func readID(r *jsonc.Reader, token jsonc.Token) ids.ID {
	if token.Form == jsonc.Object {
		return readIDStruct(r)
	}
	return ParseID(token)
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

func readMoment(r *jsonc.Reader, token jsonc.Token) (m plan.Moment) {
	if token.Form != jsonc.Object {
		return ParseTime(token.Want(jsonc.String).Text)
	}
	unread := []*int64{&m.Unix, &m.Nanos, &m.Offset}
	for r.More(jsonc.Object) {
		name := r.Key().Text
		i := slices.Index(save.MomentKeys, strings.ToLower(name))
		if i < 0 || unread[i] == nil {
			fault.Raise("a time has the keys %q, once each, and not %.40q", save.MomentKeys, name)
		}
		*unread[i] = fault.Must(strconv.ParseInt(r.Next().Want(jsonc.Number).Text, 10, 64))
		unread[i] = nil
	}
	return m
}

// isBigNumber reports whether a token is a number whose field has been widened to a type of math/big.
func isBigNumber(token jsonc.Token, t *plan.Type) bool {
	return token.Form == jsonc.Number && t.Go.PkgPath() == "math/big"
}

// isBinary reports whether a token opens an object that holds the result of MarshalBinary. It leaves the position
// unchanged.
func isBinary(r *jsonc.Reader, token jsonc.Token) bool {
	if token.Form != jsonc.Object {
		return false
	}
	defer r.Rewind(token)
	return r.More(jsonc.Object) && strings.EqualFold(r.Key().Text, save.BinaryKey)
}

func readBinary(r *jsonc.Reader, v plan.Value) {
	r.More(jsonc.Object)
	r.Key()
	data := fault.Must(base64.StdEncoding.DecodeString(r.Next().Want(jsonc.String).Text))
	fault.Check(standard.Unmarshal(v, plan.AsBinary, data))
	if r.More(jsonc.Object) {
		r.Key()
		refuseBinary(v.Type)
	}
}

func refuseBinary(t *plan.Type) {
	fault.Raise("a %v needs an object with the one key %q", t.Go, save.BinaryKey)
}

// readIDStruct reads the rest of an object with save.IDKeys.
func readIDStruct(r *jsonc.Reader) (id ids.ID) {
	seen := map[string]bool{}
	for r.More(jsonc.Object) {
		name := strings.ToLower(r.Key().Text)
		if seen[name] || seen["id"] || name == "id" && len(seen) > 0 {
			fault.Raise("duplicate key %.40q in an ID; write the ID as a string, as in 12v3", name)
		}
		seen[name] = true
		switch name {
		case "id":
			id = ParseID(r.Next())
		case "index":
			id = ids.New(uint32(ReadCount(r, math.MaxUint32)), id.Generation())
		case "generation":
			id = ids.New(id.Index(), uint32(ReadCount(r, math.MaxUint32)))
		default:
			fault.Raise("an ID has no key %.40q; write it as a string, as in 12v3", name)
		}
	}
	return id
}
