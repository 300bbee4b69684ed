package schema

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

	"github.com/entities/entities/internal/mem"
)

// Some of the standard library's types lose something in their own marshalling: a big.Float its
// precision, a regexp.Regexp whether it is POSIX. Such a value is stored as "*note: text", which none of
// those types takes for its own form. A value that comes back exact without a note has none.

// Marshal returns the stored form of the Binary or Text value at p, and whether it has a note. Notes came with
// version 2; with version1, the result is what that wrote. It raises a fault if the type's method fails.
func (t *Type) Marshal(p mem.Addr, version1 bool) (data []byte, noted bool) {
	if t.Go.Standard {
		v := reflect.NewAt(t.Go.Type, p).Interface()
		if f, ok := v.(*big.Float); !version1 || ok && isHuge(f, maxVersion1Bits) {
			if note, text := noteOn(v, t.Kind == Text); note != "" {
				return []byte("*" + note + ": " + text), true
			}
		}
	}
	data, err := t.Go.Marshal(t.Kind == Text, p)
	Check(err)
	return data, false
}

// Unmarshal replaces the value at p with what its text or binary form says, or raises a fault.
func (t *Type) Unmarshal(text bool, p mem.Addr, data []byte) {
	if t.Go.Standard {
		v := reflect.NewAt(t.Go.Type, p)
		v.Elem().SetZero()
		if readStandard(v.Interface(), string(data)) {
			return
		}
	}
	Check(t.Go.Unmarshal(text, p, data))
}

// These two are known by name: importing their packages would make every game larger, and need cgo.
func isNetIP(v any) bool { return reflect.TypeOf(v).String() == "*net.IP" }
func isOID(v any) bool   { return reflect.TypeOf(v).String() == "*x509.OID" }

// noteOn returns the note and the text for a pointer to a value that needs them.
func noteOn(v any, asText bool) (note, text string) {
	switch v := v.(type) {
	case *big.Float:
		return noteOnFloat(v)
	case *netip.AddrPort:
		if asText && !v.IsValid() && v.Port() != 0 {
			return "port", strconv.Itoa(int(v.Port()))
		}
	case *netip.Prefix:
		if asText && !v.IsValid() && v.Addr().IsValid() {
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
		if ip := reflect.ValueOf(v).Elem(); ip.Len() == 4 {
			return "4 bytes", netip.AddrFrom4([4]byte(ip.Bytes())).String()
		} else if ip.Len() == 0 && !ip.IsNil() {
			return "empty", ""
		}
	}
	return "", ""
}

// readStandard reads into a zero value what its own method would refuse, or get wrong, and reports whether it did.
func readStandard(v any, data string) bool {
	note, text, noted := strings.Cut(data, ": ")
	if !noted || !strings.HasPrefix(note, "*") {
		note, text = "", data
	}
	switch v := v.(type) {
	case *big.Float:
		return readFloat(v, note, text)
	case *big.Rat:
		refuseHugeExponent(data)
	case *netip.AddrPort:
		port, err := strconv.ParseUint(text, 10, 16)
		*v = netip.AddrPortFrom(netip.Addr{}, uint16(port))
		return note == "*port" && err == nil
	case *netip.Prefix:
		addr, err := netip.ParseAddr(text)
		*v = netip.PrefixFrom(addr, -1)
		return note == "*invalid" && err == nil || data == "invalid Prefix" // which is all that version 1 kept
	case *rand.ChaCha8:
		return note == "*zero"
	case *regexp.Regexp:
		return readRegexp(v, note, text)
	case *url.URL:
		return note == "*fields" && readURL(v, text)
	case *sha3.SHA3: // the state can be read only into a hash of its own kind
		return readHash(v, data, sha3.New224(), sha3.New256(), sha3.New384(), sha3.New512())
	case *sha3.SHAKE:
		return readHash(v, data, sha3.NewSHAKE128(), sha3.NewSHAKE256(), sha3.NewCSHAKE128(nil, []byte{0}), sha3.NewCSHAKE256(nil, []byte{0}))
	}
	if addr, err := netip.ParseAddr(text); isNetIP(v) && (note == "*empty" || note == "*4 bytes" && err == nil && addr.Is4()) {
		reflect.ValueOf(v).Elem().SetBytes(append([]byte{}, addr.AsSlice()...))
		return true
	}
	return isOID(v) && data == "" // the zero OID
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
	compile := map[string]func(string) (*regexp.Regexp, error){"": regexp.Compile, "*longest": regexp.Compile, "*posix": regexp.CompilePOSIX}[note]
	if compile == nil {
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

// urlFields spells the strings of a URL, its user and password, and then whether it has those two, and its switches.
const urlFields = "%q %q %q %q %q %q %q %q %q %q %t %t %t %t"

func spellURL(u *url.URL) []any {
	password, hasPassword := u.User.Password()
	return []any{
		u.Scheme, u.Opaque, u.Host, u.Path, u.RawPath, u.RawQuery, u.Fragment, u.RawFragment, u.User.Username(), password,
		u.User != nil, hasPassword, u.OmitHost, u.ForceQuery,
	}
}

func readURL(u *url.URL, text string) bool {
	var user, password string
	var hasUser, hasPassword bool
	_, err := fmt.Sscanf(text, urlFields, &u.Scheme, &u.Opaque, &u.Host, &u.Path, &u.RawPath, &u.RawQuery, &u.Fragment, &u.RawFragment,
		&user, &password, &hasUser, &hasPassword, &u.OmitHost, &u.ForceQuery)
	if hasPassword {
		u.User = url.UserPassword(user, password)
	} else if hasUser {
		u.User = url.User(user)
	}
	return err == nil
}
