package schema

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

const (
	// maxDecimalBits bounds the precision and the exponent of a big.Float in decimal digits, which take
	// quadratic time to work out. Any other is written in hexadecimal.
	maxDecimalBits = 1 << 12
	// maxVersion1Bits is that bound where the hash in a diff of version 1 is checked.
	maxVersion1Bits = 1 << 14
	// maxRatExponent bounds the exponent of a big.Rat, which is never written with one, and which stores every digit.
	maxRatExponent = 1000
)

func isHuge(f *big.Float, bits int) bool {
	exponent := f.MantExp(nil)
	return f.Prec() > uint(bits) || exponent > bits || exponent < -bits
}

func noteOnFloat(f *big.Float) (note, text string) {
	note, text = fmt.Sprintf("%d bits", f.Prec()), f.Text('p', 0)
	if f.Mode() != big.ToNearestEven {
		note += " " + f.Mode().String()
	}
	if isHuge(f, maxDecimalBits) {
		return note, text
	}
	decimal := f.Text('g', -1)
	if read := new(big.Float); !readFloat(read, "*"+note, decimal) || read.Cmp(f) != 0 {
		return note, text
	}
	if note == "64 bits" { // which is what its own form is read with
		return "", ""
	}
	return note, decimal
}

func readFloat(f *big.Float, note, text string) bool {
	precision, mode := uint64(64), big.ToNearestEven
	if note == "" {
		// More digits than 64 bits ever need are from a number that had more. Its precision is not known, but no digit is lost.
		mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
		if digits := len(strings.TrimLeft(strings.ReplaceAll(mantissa, ".", ""), "+-0")); digits > 21 {
			precision = uint64(min(4*digits, maxVersion1Bits))
		}
	} else {
		bits, modeName, _ := strings.Cut(note[1:], " bits")
		var err error
		precision, err = strconv.ParseUint(bits, 10, 32)
		for modeName != "" && modeName != " "+mode.String() && mode <= big.ToPositiveInf {
			mode++
		}
		if err != nil || mode > big.ToPositiveInf || precision > maxDecimalBits && !hexFloat.MatchString(text) {
			return false
		}
	}
	if _, _, err := f.SetPrec(uint(precision)).Parse(text, 0); err != nil {
		return false
	}
	f.SetPrec(uint(precision)).SetMode(mode) // Parse has turned a precision of 0 into 64
	return true
}

var (
	hexFloat = regexp.MustCompile(`^[+-]?(0x\.[0-9a-f]+p[+-]\d+|0|Inf)$`)
	exponent = regexp.MustCompile(`(?i)(?:^[^x]*e|p)[+-]?([\d_]+)$`)
)

func refuseHugeExponent(rat string) {
	if m := exponent.FindStringSubmatch(rat); m != nil {
		if n, err := strconv.Atoi(strings.ReplaceAll(m[1], "_", "")); err != nil || n > maxRatExponent {
			Raise("the exponent of the big.Rat %.40q is above %d; write its digits out", rat, maxRatExponent)
		}
	}
}
