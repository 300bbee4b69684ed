// Package standard stores values of the standard library's types exactly. The marshalling methods of some of those
// types lose information: a big.Float loses its precision, and a regexp.Regexp whether it is POSIX. Such a value is
// stored as "*note: text", where the note has what would be lost, as in "*200 bits: 1.5". None of those types accepts
// that form as its own, so the two cannot be confused. A value that its own methods restore exactly gets no note.
//
// This package is separate from package plan so that a game which never saves or sends anything does not link those
// types.
package standard

import (
	"crypto/sha3"
	"encoding"
	"fmt"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"net/url"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/entities/entities/internal/plan"
)

// Marshal returns the stored form of a value of any type that marshals itself. That is the result of the value's own
// method, unless the value needs a note.
func Marshal(v plan.Value, as plan.Marshalling) ([]byte, error) {
	if v.Type.Standard {
		if note, text := qualifierOf(v.Pointer(), as); note != "" {
			return []byte("*" + note + ": " + text), nil
		}
	}
	return v.Marshal(as)
}

// Unmarshal sets v from data, which is a stored form as Marshal returns it.
func Unmarshal(v plan.Value, as plan.Marshalling, data []byte) error {
	if v.Type.Standard {
		v.SetZero()
		if done, err := readStandard(v.Pointer(), string(data)); done || err != nil {
			return err
		}
	}
	return v.Unmarshal(as, data)
}

// isNetIP and isOID recognize their types by name, because importing net and crypto/x509 would make every game larger,
// and would need cgo.
func isNetIP(v any) bool { return reflect.TypeOf(v).String() == "*net.IP" }
func isOID(v any) bool   { return reflect.TypeOf(v).String() == "*x509.OID" }

// qualifierOf returns the note and the text to store for the value that v points at. The note is empty if the value's
// own marshalling is exact.
func qualifierOf(v any, as plan.Marshalling) (note, text string) {
	switch v := v.(type) {
	case *big.Float:
		return noteOnFloat(v)
	case *netip.AddrPort:
		if as == plan.AsText && !v.IsValid() && v.Port() != 0 {
			return "port", strconv.Itoa(int(v.Port()))
		}
	case *netip.Prefix:
		if as == plan.AsText && !v.IsValid() && v.Addr().IsValid() {
			return "invalid", v.Addr().String()
		}
	case *rand.ChaCha8:
		if *v == (rand.ChaCha8{}) {
			return "zero", ""
		}
	case *regexp.Regexp:
		return noteOnRegexp(v)
	case *url.URL:
		if parsed, err := url.Parse(v.String()); err != nil || !reflect.DeepEqual(parsed, v) {
			return "fields", fmt.Sprintf(urlFields, spellURL(v)...)
		}
	}
	if isNetIP(v) {
		return noteOnIP(reflect.ValueOf(v).Elem().Bytes())
	}
	return "", ""
}

func noteOnIP(ip []byte) (note, text string) {
	switch {
	case len(ip) == 4:
		return "4 bytes", netip.AddrFrom4([4]byte(ip)).String()
	case len(ip) == 0 && ip != nil:
		return "empty", ""
	}
	return "", ""
}

// readStandard reads data into the zero value that v points at, in the cases that the value's own method would refuse
// or get wrong. It reports whether it has read the value. If not, the caller uses the value's own method.
func readStandard(v any, data string) (done bool, err error) {
	note, text, noted := strings.Cut(data, ": ")
	if !noted || !strings.HasPrefix(note, "*") {
		note, text = "", data
	}
	switch v := v.(type) {
	case *big.Float:
		done = readFloat(v, note, text)
	case *big.Rat:
		err = checkExponent(data)
	case *netip.AddrPort:
		port, err := strconv.ParseUint(text, 10, 16)
		*v = netip.AddrPortFrom(netip.Addr{}, uint16(port))
		done = note == "*port" && err == nil
	case *netip.Prefix:
		addr, err := netip.ParseAddr(text)
		*v = netip.PrefixFrom(addr, -1)
		done = note == "*invalid" && err == nil || data == "invalid Prefix" // all that version 1 stored
	case *rand.ChaCha8:
		done = note == "*zero"
	case *regexp.Regexp:
		done = readRegexp(v, note, text)
	case *url.URL:
		done = note == "*fields" && readURL(v, text)
	case *sha3.SHA3: // a state can be read only into a hash of the same variant, so try each variant
		done = readHash(v, data, sha3.New224(), sha3.New256(), sha3.New384(), sha3.New512())
	case *sha3.SHAKE:
		custom := []byte{0}
		done = readHash(v, data,
			sha3.NewSHAKE128(), sha3.NewSHAKE256(), sha3.NewCSHAKE128(nil, custom), sha3.NewCSHAKE256(nil, custom))
	default:
		isZeroOID := isOID(v) && data == ""
		done = isZeroOID || isNetIP(v) && readIP(v, note, text)
	}
	return done, err
}

func readIP(v any, note, text string) bool {
	addr, err := netip.ParseAddr(text)
	isShort := note == "*4 bytes" && err == nil && addr.Is4()
	if note != "*empty" && !isShort {
		return false
	}
	reflect.ValueOf(v).Elem().SetBytes(append([]byte{}, addr.AsSlice()...))
	return true
}

func readHash[H any, P interface {
	*H
	encoding.BinaryUnmarshaler
}](v P, data string, kinds ...P) bool {
	for _, h := range kinds {
		if h.UnmarshalBinary([]byte(data)) == nil {
			*v = *h
			return true
		}
	}
	return false
}

func noteOnRegexp(v *regexp.Regexp) (note, text string) {
	for _, note := range []string{"", "*longest", "*posix", "*zero"} {
		if read := new(regexp.Regexp); readRegexp(read, note, v.String()) && reflect.DeepEqual(read, v) {
			return strings.TrimPrefix(note, "*"), v.String()
		}
	}
	return "", ""
}

func readRegexp(v *regexp.Regexp, note, text string) bool {
	compile := regexp.Compile
	switch note {
	case "", "*longest":
	case "*posix":
		compile = regexp.CompilePOSIX
	default:
		return note == "*zero"
	}
	compiled, err := compile(text)
	if err != nil {
		return false
	}
	*v = *compiled
	if note == "*longest" {
		v.Longest()
	}
	return true
}

// urlFields is the format of a URL that is stored field by field: its eight string fields, the user name, the password,
// whether it has a user, whether it has a password, OmitHost and ForceQuery.
const urlFields = "%q %q %q %q %q %q %q %q %q %q %t %t %t %t"

func spellURL(u *url.URL) []any {
	password, hasPassword := u.User.Password()
	return []any{
		u.Scheme, u.Opaque, u.Host, u.Path, u.RawPath, u.RawQuery, u.Fragment, u.RawFragment,
		u.User.Username(), password, u.User != nil, hasPassword, u.OmitHost, u.ForceQuery,
	}
}

func readURL(u *url.URL, text string) bool {
	var user, password string
	var hasUser, hasPassword bool
	_, err := fmt.Sscanf(text, urlFields,
		&u.Scheme, &u.Opaque, &u.Host, &u.Path, &u.RawPath, &u.RawQuery, &u.Fragment, &u.RawFragment,
		&user, &password, &hasUser, &hasPassword, &u.OmitHost, &u.ForceQuery)
	if hasPassword {
		u.User = url.UserPassword(user, password)
	} else if hasUser {
		u.User = url.User(user)
	}
	return err == nil
}
