package schema

import (
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
)

func (b *Binder) scalar(v Value, t *Type, p mem.Addr) {
	switch t.Kind {
	case Bool:
		*mem.As[bool](p) = v.Want(BoolForm).Text == "true"
	case Int:
		t.SetInt(p, parsed(t, v, func(digits string) (int64, error) { return strconv.ParseInt(digits, 10, 64) }))
	case Uint, Byte:
		t.SetUint(p, parsed(t, v, func(digits string) (uint64, error) { return strconv.ParseUint(digits, 10, 64) }))
	case Float32, Float64:
		setFloat(v, t, p, t.Go.Size)
	case Complex64, Complex128:
		b.pair(v, func(i int, v Value) { setFloat(v, t, mem.Add(p, uintptr(i)*t.Go.Size/2), t.Go.Size/2) })
	case String:
		if v.Form != NumberForm || t.Go.Type != jsonNumber {
			v.Want(StringForm)
		}
		*mem.As[string](p) = v.Text
	case ID:
		*mem.As[ids.ID](p) = b.id(v, 0)
		b.SawID(*mem.As[ids.ID](p))
	case Time:
		*mem.As[time.Time](p) = b.moment(v).Time()
	}
}

// id also reads the structs that version 1 made of a type declared from an ID or a Ref.
func (b *Binder) id(v Value, depth int) (id ids.ID) {
	if v.Form != ObjectForm || depth > 1 {
		return v.ID()
	}
	seen := map[string]bool{}
	v.Members(func(name string) {
		name = strings.ToLower(name)
		if seen[name] || seen["id"] || name == "id" && len(seen) > 0 {
			Raise("duplicate key %.40q in an ID; write the ID as a string, as in 12v3", name)
		}
		seen[name] = true
		switch v := b.Source.Read(); name {
		case "id":
			if v.Form != NullForm {
				id = b.id(v, depth+1)
			}
		case "index":
			id = ids.New(idPart(v), id.Generation())
		case "generation":
			id = ids.New(id.Index(), idPart(v))
		default:
			Raise("an ID has no key %.40q; write it as a string, as in 12v3", name)
		}
	})
	return id
}

func idPart(v Value) uint32 {
	t := &Type{Go: shape.Of(reflect.TypeFor[uint32]())}
	return uint32(parsed(t, v, func(digits string) (uint64, error) { return strconv.ParseUint(digits, 10, 32) }))
}

// parsed reads an integer, which may be spelled as 3.0 or 1e6.
func parsed[N int64 | uint64](t *Type, v Value, parse func(digits string) (N, error)) N {
	n, err := parse(v.Want(NumberForm).Text)
	if err == nil {
		return n
	}
	// The check with floats comes first, so that no huge exponent is ever expanded.
	if f, err := strconv.ParseFloat(v.Text, 64); err == nil && len(v.Text) < 64 && math.Abs(f) <= 1<<64 {
		if mantissa, _, _ := strings.Cut(strings.ToLower(v.Text), "e"); strings.Trim(mantissa, "-0.") == "" {
			return 0
		}
		if math.Abs(f) >= 1 {
			if exact, ok := new(big.Rat).SetString(v.Text); ok && exact.IsInt() {
				if n, err = parse(exact.Num().String()); err == nil {
					return n
				}
			}
		}
	}
	t.RefuseNumber(Quote(v.Text))
	return 0
}

// spells reports whether the integer v is f: exactly, or in the fewest digits that give a float of that size, or a float64, back.
func spells(v Value, f float64, bits int) bool {
	return v.Text == strconv.FormatFloat(f, 'f', 0, 64) ||
		!v.Exact && (v.Text == strconv.FormatFloat(f, 'f', -1, bits) || v.Text == strconv.FormatFloat(f, 'f', -1, 64))
}

// setFloat rounds a fraction, but refuses to overflow, or to change an integer.
func setFloat(v Value, t *Type, p mem.Addr, size uintptr) {
	special := v.Form == StringForm && slices.Contains([]string{"nan", "inf", "+inf", "-inf"}, strings.ToLower(v.Text))
	if !special {
		v.Want(NumberForm)
	}
	f, err := strconv.ParseFloat(v.Text, int(8*size))
	if isInteger := !special && !strings.ContainsAny(v.Text, ".eE"); err != nil || isInteger && !spells(v, f, int(8*size)) {
		t.RefuseNumber(Quote(v.Text))
	}
	if size == 4 {
		*mem.As[float32](p) = float32(f)
	} else {
		*mem.As[float64](p) = f
	}
}

func (b *Binder) moment(v Value) (m Moment) {
	if v.Form != ObjectForm {
		t, err := time.Parse(time.RFC3339Nano, strings.Replace(strings.ToUpper(v.Want(StringForm).Text), " ", "T", 1)) // as RFC 3339 allows
		if err != nil {
			Raise("%.40q is not a time; write it as 2006-01-02T15:04:05Z, with the Z or an offset such as +01:00", v.Text)
		}
		return MomentOf(t)
	}
	parts := []*int64{&m.Unix, &m.Nanos, &m.Offset}
	v.Members(func(name string) {
		i := slices.Index(MomentKeys, strings.ToLower(name))
		if i < 0 || parts[i] == nil {
			Raise("a time has the keys %q, once each, and not %.40q", MomentKeys, name)
		}
		var err error
		*parts[i], err = strconv.ParseInt(b.Source.Read().Want(NumberForm).Text, 10, 64)
		Check(err)
		parts[i] = nil
	})
	return m
}
