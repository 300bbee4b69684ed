package snapshot_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/inspect"
	"github.com/entities/entities/store/snapshot"
)

// The files in testdata were written by the first release, and every later one
// must load them. Neither they nor the types and values here may change.

type (
	Position = fragment.Position
	Mount    struct{ Speed float32 }
	Cursed   struct{}
	Level    int // marshals as text
	Item     struct {
		Label string
		Parts []Item
	}
	Player struct {
		store.Actor
		Rival  store.Ref[Player]
		Mount  *Mount  `entity:"sidecar"`
		Cursed *Cursed `entity:"sidecar"`
		bag    []Item
		Sprite *string `entity:"nosave"`
	}
	Oddments struct {
		Floats  [5]float64
		Complex complex64
		store.Entity
		Big     uint64
		Small   int64
		Tiny    int8
		Text    []string
		Bytes   []byte
		Empty   [2][]int
		Yes     bool
		Times   []time.Time
		Random  rand.PCG
		Level   Level
		Number  big.Int
		Address netip.Addr
		Threat  map[store.Ref[Player]]int16
		Grid    map[[2]int]bool
		Names   map[string]map[int]store.ID
	}
)

func (l Level) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "level %d", int(l)), nil }

func (l *Level) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "level %d", (*int)(l))
	return err
}

func named(name fragment.Name) Player { return Player{Actor: store.Actor{Name: name}} }

func knowing() *store.World {
	w := store.NewWorld()
	store.Of[Oddments](w)
	store.Of[Player](w)
	return w
}

func goldenWorld(t testing.TB) *store.World {
	w := knowing()
	kit.Age(w)
	w.Despawn(store.Spawn(w, Player{}).ID())
	retired, gone := store.Spawn(w, Player{}), store.Spawn(w, Player{})
	ann, bob, cy := store.Spawn(w, named("ann")), store.Spawn(w, named("bob")), store.Spawn(w, named("cy"))
	a := ann.Get(w)
	a.Flags, a.Position, a.Rival, a.bag = 5, Position{X: 1.5, Y: -1e-9}, gone, []Item{{"bow", []Item{{Label: "string"}}}}
	sidecar.Attach(w, cy.ID(), Mount{-1})
	sidecar.Attach(w, ann.ID(), Mount{0.1})
	sidecar.Attach(w, bob.ID(), Mount{3})
	sidecar.Attach(w, bob.ID(), Cursed{})
	store.Spawn(w, Oddments{
		Floats: [5]float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 1 << 60}, Complex: 1 - 2i,
		Big: math.MaxUint64, Small: math.MinInt64, Tiny: -128, Yes: true,
		Text: []string{"", "é😀", "\xff\xc3\xed\xb2\x80", "\"\\/\n\x00\x1b\u202e"}, Bytes: []byte{0, 255}, Empty: [2][]int{nil, {}},
		Times: []time.Time{
			{}, time.Date(2026, 1, 2, 3, 4, 5, 6, time.FixedZone("", -5*3600)), time.Date(12345, 1, 1, 0, 0, 0, 0, time.UTC),
			time.Date(1900, 1, 1, 0, 0, 0, 0, time.FixedZone("", 61)),
		},
		Random: *rand.NewPCG(1, 2), Level: 7, Number: *new(big.Int).Lsh(big.NewInt(-3), 100), Address: netip.MustParseAddr("::1"),
		Threat: map[store.Ref[Player]]int16{gone: -1, bob: 2}, Grid: map[[2]int]bool{{1, 2}: true, {-1, 0}: false},
		Names: map[string]map[int]store.ID{"b\xfe": {10: cy.ID(), -2: {}}, "a": nil},
	})
	require.NoError(t, errors.Join(w.SetParent(cy.ID(), ann.ID()), w.SetParent(bob.ID(), ann.ID())))
	w.Despawn(retired.ID())
	w.Despawn(gone.ID())
	w.Flush()
	return w
}

var formats = map[string]func(io.Writer, *store.World) error{"binary": snapshot.Save, "JSON": snapshot.SaveJSON}

func golden(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return data
}

func dump(t testing.TB, w *store.World) string {
	var text strings.Builder
	require.NoError(t, inspect.Dump(&text, w))
	return text.String()
}

func TestGoldenFilesLoadWhole(t *testing.T) {
	for _, name := range []string{"v1.save", "v1.json"} {
		want, got := goldenWorld(t), knowing()
		require.NoError(t, snapshot.LoadFile(filepath.Join("testdata", name), got))
		require.NoError(t, got.Check())
		assert.Equal(t, dump(t, want), dump(t, got), name)
		assert.Equal(t, kit.Keys(sidecar.Of[Mount](want).All()), kit.Keys(sidecar.Of[Mount](got).All()), name)
		assert.Equal(t, kit.SpawnMany(want, 3, Player{}), kit.SpawnMany(got, 3, Player{}), name)
		assert.Equal(t, 1, got.Stats().Retired)

		a, b := *store.Of[Oddments](want).First(), *store.Of[Oddments](got).First()
		assert.Equal(t, math.Float64bits(a.Floats[0]), math.Float64bits(b.Floats[0]))
		a.Floats[0], b.Floats[0] = 0, 0
		assert.Equal(t, a, b, name)
	}
}

// CI runs this on amd64, 386 and wasm.
func TestEveryPlatformWritesTheSameBytesAndHash(t *testing.T) {
	w := goldenWorld(t)
	zero := float64(w.Len() - 4)
	store.Of[Oddments](w).First().Floats[0] = zero / zero // this processor's own NaN
	emptyPreface := make([]byte, 5)
	assert.Equal(t, append(emptyPreface, bodyOf(golden(t, "v1.save"))...), bodyOf(saved(t, snapshot.Save, w)))
	text := strings.Replace(string(golden(t, "v1.json")), `"version": 1`, `"version": 4`, 1)
	assert.Equal(t, text, string(saved(t, snapshot.SaveJSON, w)))
	assert.Equal(t, "09deaefdda392b4b", fmt.Sprintf("%016x", hash(t, w)))
}

func saved(t testing.TB, save func(io.Writer, *store.World) error, w *store.World) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, save(&file, w))
	return file.Bytes()
}

func hash(t testing.TB, w *store.World) uint64 {
	t.Helper()
	sum, err := snapshot.Hash(w)
	require.NoError(t, err)
	return sum
}
