package schema

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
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
		*mem.As[string](p) = v.Want(StringForm).Text
	case ID:
		*mem.As[ids.ID](p) = v.ID()
		b.SawID(*mem.As[ids.ID](p), false)
	case Time:
		*mem.As[time.Time](p) = b.moment(v).Time()
	}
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

// setFloat rounds a fraction, but refuses to overflow, or to change an integer.
func setFloat(v Value, t *Type, p mem.Addr, size uintptr) {
	special := v.Form == StringForm && slices.Contains([]string{"nan", "inf", "+inf", "-inf"}, strings.ToLower(v.Text))
	if !special {
		v.Want(NumberForm)
	}
	f, err := strconv.ParseFloat(v.Text, int(8*size))
	if isInteger := !special && !strings.ContainsAny(v.Text, ".eE"); err != nil || isInteger && strconv.FormatFloat(f, 'f', 0, 64) != v.Text {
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
		t, err := time.Parse(time.RFC3339Nano, v.Want(StringForm).Text)
		if err != nil {
			Raise("%.40q is not a time; write it as 2006-01-02T15:04:05Z", v.Text)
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
