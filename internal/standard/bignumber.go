package standard

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

const (
	// maxDecimalBits is the largest precision and binary exponent of a big.Float that is written in decimal. Decimal
	// digits take quadratic time to work out, so a float beyond this limit is written in hexadecimal.
	maxDecimalBits = 1 << 12
	// maxGuessedBits bounds the precision that is guessed for a big.Float that has no note.
	maxGuessedBits = 1 << 14
	// digitsIn64Bits is the most digits that a big.Float of 64 bits is written with.
	digitsIn64Bits = 21
	// maxRatExponent bounds the exponent in the text of a big.Rat. A Rat keeps every digit in memory, so a short text
	// with a huge exponent would be costly to read. A Rat is never written with an exponent.
	maxRatExponent = 1000
)

// IsHuge reports whether the precision of f, or the magnitude of its binary exponent, is greater than bits.
func IsHuge(f *big.Float, bits int) bool {
	exponent := f.MantExp(nil)
	return f.Prec() > uint(bits) || exponent > bits || exponent < -bits
}

func noteOnFloat(f *big.Float) (note, text string) {
	note = fmt.Sprintf("%d bits", f.Prec())
	text = f.Text('p', 0)
	if f.Mode() != big.ToNearestEven {
		note += " " + f.Mode().String()
	}
	if IsHuge(f, maxDecimalBits) {
		return note, text
	}
	decimal := f.Text('g', -1)
	if read := new(big.Float); !readFloat(read, "*"+note, decimal) || read.Cmp(f) != 0 {
		return note, text
	}
	if note == "64 bits" { // UnmarshalText reads with 64 bits too, so no note is needed
		return "", ""
	}
	return note, decimal
}

func readFloat(f *big.Float, note, text string) bool {
	precision, mode, ok := guessPrecision(text), big.ToNearestEven, true
	if note != "" {
		precision, mode, ok = parseFloatNote(note)
		ok = ok && (precision <= maxDecimalBits || hexFloat.MatchString(text))
	}
	if !ok {
		return false
	}
	if _, _, err := f.SetPrec(precision).Parse(text, 0); err != nil {
		return false
	}
	f.SetPrec(precision).SetMode(mode) // Parse has turned a precision of 0 into 64
	return true
}

// guessPrecision returns the precision for a number that has no note: enough bits to keep all of its digits, up to
// maxGuessedBits.
func guessPrecision(text string) uint {
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	digits := len(strings.TrimLeft(strings.ReplaceAll(mantissa, ".", ""), "+-0"))
	if digits <= digitsIn64Bits {
		return 64
	}
	return uint(min(4*digits, maxGuessedBits))
}

func parseFloatNote(note string) (precision uint, mode big.RoundingMode, ok bool) {
	digits, modeName, _ := strings.Cut(note[1:], " bits")
	bits, err := strconv.ParseUint(digits, 10, 32)
	for modeName != "" && modeName != " "+mode.String() && mode <= big.ToPositiveInf {
		mode++
	}
	return uint(bits), mode, err == nil && mode <= big.ToPositiveInf
}

var (
	hexFloat = regexp.MustCompile(`^[+-]?(0x\.[0-9a-f]+p[+-]\d+|0|Inf)$`)
	exponent = regexp.MustCompile(`(?i)(?:^[^x]*e|p)[+-]?([\d_]+)$`)
)

func checkExponent(rat string) error {
	match := exponent.FindStringSubmatch(rat)
	if match == nil {
		return nil
	}
	n, err := strconv.Atoi(strings.ReplaceAll(match[1], "_", ""))
	if err != nil || n > maxRatExponent {
		return fmt.Errorf("the exponent of the big.Rat %.40q is above %d; write its digits out", rat, maxRatExponent)
	}
	return nil
}
