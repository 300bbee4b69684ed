package snapshot_test

import (
	"bytes"
	"crypto/sha3"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"math"
	"math/big"
	"math/rand/v2"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

func parsedAs[T any](v *T, err error) T {
	must(err)
	return *v
}

// exact requires a value to come back from both formats and from a rollback as it was, to reflect.DeepEqual.
func exact[V any](t *testing.T, values ...V) {
	t.Helper()
	for _, v := range values {
		becomes(t, v, v)
		w := holding(v)
		require.NoError(t, captured(t, w).Restore(w))
		assert.Equal(t, v, store.Of[holder[V]](w).First().Value)
	}
}

func TestStandardTypesComeBackExact(t *testing.T) {
	addr := netip.MustParseAddr("fe80::1%a]b")
	exact(t, netip.Addr{}, addr, netip.MustParseAddr("::ffff:1.2.3.4"))
	exact(t, netip.AddrPort{}, netip.AddrPortFrom(addr, 1), netip.AddrPortFrom(netip.Addr{}, 80))
	exact(t, netip.Prefix{}, netip.MustParsePrefix("1.2.3.4/8"), netip.PrefixFrom(netip.MustParseAddr("1.2.3.4"), 99))
	exact(t, nil, net.IP{}, net.IP{1, 2, 3, 4}, net.ParseIP("1.2.3.4"))
	exact(t, url.URL{}, parsedAs(url.Parse("https://a:b@c/d%2Fe?f#g")), url.URL{Host: "a b", User: url.User("\xff")}, url.URL{Path: "a:b", ForceQuery: true})
	longest := regexp.MustCompile("a|ab")
	longest.Longest()
	exact(t, regexp.Regexp{}, *regexp.MustCompile("a|ab"), *longest, *regexp.MustCompilePOSIX("^[^a]$"))
	exact(t, rand.ChaCha8{}, *rand.NewChaCha8([32]byte{1}))
	exact(t, x509.OID{}, parsedAs(func() (*x509.OID, error) { oid, err := x509.ParseOID("1.2.3"); return &oid, err }()))
	exact(t, slog.Level(math.MinInt32), slog.LevelWarn+1)
	exact(t, *sha3.New224(), *sha3.New512())
	exact(t, *sha3.NewCSHAKE256([]byte("n"), []byte("s")))
	exact(t, *big.NewRat(-1, 3))
	exact(t, *big.NewInt(-7))
}

func TestBigFloatKeepsItsValuePrecisionAndMode(t *testing.T) {
	third := func(bits uint) *big.Float { return new(big.Float).SetPrec(bits).Quo(big.NewFloat(1), big.NewFloat(3)) }
	digits, _ := new(big.Float).SetPrec(200).SetString("123456789012345678901234567890")
	for _, f := range []*big.Float{
		digits, new(big.Float), new(big.Float).SetInf(true), new(big.Float).Neg(big.NewFloat(0)), third(1), third(53), third(64), third(100_000),
		third(24).SetMode(big.ToPositiveInf), new(big.Float).SetMantExp(third(64), 2e9), big.NewFloat(1).SetPrec(big.MaxPrec),
	} {
		eachFormat(t, func(t *testing.T, save func(io.Writer, *store.World) error) {
			w := holding(*f)
			before := hash(t, w)
			require.NoError(t, snapshot.Load(bytes.NewReader(saved(t, save, w)), w))
			got := &store.Of[holder[big.Float]](w).First().Value
			assert.Equal(t, []any{f.Text('p', 0), f.Prec(), f.Mode(), before}, []any{got.Text('p', 0), got.Prec(), got.Mode(), hash(t, w)})
		})
	}
}

// typed returns what a level makes of a value.
func typed[V any](text string) (v V, err error) {
	w := holding(v)
	err = loadText(w, `{"entities": {"holder": [{"Value": `+text+`}]}}`)
	return store.Of[holder[V]](w).First().Value, err
}

func reads[V any](t *testing.T, text string, want V) {
	t.Helper()
	got, err := typed[V](text)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func readsNot[V any](t *testing.T, text string, parts ...string) {
	t.Helper()
	_, err := typed[V](text)
	kit.Fails(t, err, parts...)
	assert.Less(t, len(err.Error()), 1000)
}

func readsItsJSON[V any](t *testing.T, values ...V) {
	t.Helper()
	for _, v := range values {
		text, err := json.Marshal(&v)
		require.NoError(t, err)
		reads(t, string(text), v)
	}
}

func TestLoadReadsWhatEncodingJSONWrites(t *testing.T) {
	readsItsJSON[float32](t, 3e10, 1<<60, 1e21, math.MaxFloat32)
	readsItsJSON[float64](t, 1<<60, -1e20, 123456789012345678901)
	readsItsJSON(t, []byte("bytes"), []byte{}, nil)
	readsItsJSON(t, map[string][][]byte{"a": {{0xff}}})
	readsItsJSON(t, *new(big.Int).Lsh(big.NewInt(1), 100))
	readsItsJSON[json.Number](t, "1.50e3")
	for _, raw := range []string{`{"a":[1,null]}`, `[1,2,3]`, `[]`, `"nil"`, `12`, `true`} {
		readsItsJSON(t, json.RawMessage(raw))
		becomes(t, json.RawMessage(raw), json.RawMessage(raw))
	}
	becomes(t, json.RawMessage("not JSON"), json.RawMessage("not JSON"))
	reads[float32](t, "1152921504606847000", 1<<60) // our own save of it, after a pass through JavaScript
	readsNot[float32](t, "16777217", "does not fit")
	readsNot[[]byte](t, `"not base64"`, "base64")
}

func TestTimesAndMessagesOfALevel(t *testing.T) {
	for _, text := range []string{`"2026-03-01 12:00:00Z"`, `"2026-03-01t12:00:00z"`} {
		reads(t, text, time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))
	}
	readsNot[time.Time](t, `"2026-03-01 12:00:00"`, "with the Z or an offset")
	readsNot[string](t, `"\ud83d"`, `\ud83d is half of a character`)
	huge := strings.Repeat("9", 1<<20)
	readsNot[netip.Addr](t, `"`+huge+`"`, "line 1", "Holder.Value", "netip.Addr")
	readsNot[time.Time](t, `{"unix": `+huge+`}`, "out of range")
}

func TestFewBytesCannotAskForAHugeNumber(t *testing.T) {
	readsNot[big.Rat](t, `"1e999999"`, "exponent")
	readsNot[big.Rat](t, `"0x1p-9_999_999"`, "exponent")
	readsNot[big.Float](t, `"*4000000000 bits: 1e-999999"`, "big.Float")
	f, err := typed[big.Float](`"1e-600000000"`)
	require.NoError(t, err)
	assert.Less(t, len(saved(t, snapshot.Save, holding(f))), 200)
}

// A doomed value fails to unmarshal with the error that it names.
type doomed string

var failures = map[doomed]error{"end": io.EOF, "missing": &fs.PathError{Err: fs.ErrNotExist}}

func (f doomed) MarshalBinary() ([]byte, error)     { return []byte(f), nil }
func (f *doomed) UnmarshalBinary(data []byte) error { return failures[doomed(data)] }

func TestErrorOfAFieldDoesNotPassForTheEndOfTheStreamOrAMissingFile(t *testing.T) {
	for name := range failures {
		w := holding(name)
		err := snapshot.Apply(bytes.NewReader(diff(t, nil, captured(t, w))), w)
		kit.Fails(t, err, "unmarshalling")
		assert.False(t, errors.Is(err, io.EOF) || errors.Is(err, fs.ErrNotExist))
		assert.Equal(t, name == "missing", errors.As(err, new(*fs.PathError)))
	}
}
