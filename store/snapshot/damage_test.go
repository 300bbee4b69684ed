package snapshot_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	format "github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

func sealed(content format.Content, body []byte) []byte {
	return format.Seal(append(make([]byte, format.HeaderSize), body...), content)
}

func bodyOf(frame []byte) []byte { return frame[format.HeaderSize : len(frame)-4] }

func TestDamagedFileIsRefusedAndChangesNothing(t *testing.T) {
	w := knowing()
	kept := store.Spawn(w, named("kept")).Get(w)
	save, text := golden(t, "v1.save"), bytes.TrimSpace(golden(t, "v1.json"))
	load := func(data []byte) error { return snapshot.Load(bytes.NewReader(data), w) }
	for n := 1; n < len(text); n++ {
		require.Error(t, load(text[:n]))
	}
	for i := range save {
		flipped := bytes.Clone(save)
		flipped[i] ^= 1 << (i % 8)
		require.Error(t, load(flipped))
		kit.Fails(t, load(save[:max(1, i)]), "truncated")
	}
	newer := bytes.Clone(save)
	newer[len(format.Magic)] = format.Version + 1
	for want, data := range map[string][]byte{
		"empty":                   nil,
		"not a save":              []byte("PK\x03\x04"),
		"not in this library's":   []byte("\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00"),
		"needs a newer program":   newer,
		"more follows the end":    append(bytes.Clone(save), 0),
		"and a diff for Apply":    sealed(format.DiffContent, nil),
		"neither in use nor free": sealed(format.SaveContent, []byte{0, 0, 0, 0, 0, 2, 2, 1, 0, 0, 0, 0, 0}),
	} {
		kit.Fails(t, load(data), "snapshot.Load: ", want)
	}
	assert.ErrorIs(t, snapshot.Load(io.MultiReader(bytes.NewReader(save[:100]), iotest.ErrReader(io.ErrClosedPipe)), w), io.ErrClosedPipe)
	assert.Same(t, kept, store.Of[Player](w).First())
	assert.NoError(t, snapshot.Load(iotest.OneByteReader(bytes.NewReader(save)), w, snapshot.MaxBytes(int64(len(save)))))
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestNoLengthIsTrusted(t *testing.T) {
	claim := func(n uint64) io.Reader {
		return bytes.NewReader(binary.LittleEndian.AppendUint64([]byte(format.Magic+"\x01S"), n))
	}
	nested := bodyOf(saved(t, snapshot.Save, holding(nest{})))
	nested = nested[:len(nested)-3] // up to the slice's length
	nested = append(append(nested, bytes.Repeat(binary.AppendUvarint(nil, 90_000), 900)...), make([]byte, 100_000)...)
	for want, src := range map[string]io.Reader{
		"truncated":                     claim(1 << 29),
		"MaxBytes":                      io.MultiReader(claim(1<<62), endless(0)),
		"not a save":                    endless('x'),
		"larger than the data":          bytes.NewReader(sealed(format.SaveContent, nested)),
		"far beyond":                    strings.NewReader(`{"entities": {}, "slots": {"count": 2000000000}}`),
		"nested more than 10000 deep":   strings.NewReader(`{"entities": ` + strings.Repeat("[", 1<<20)),
		"is nested more than 1000 deep": strings.NewReader(`{"entities": {"Holder": [{"Value": ` + strings.Repeat("[", 2000) + strings.Repeat("]", 2000) + `}]}}`),
	} {
		var before, after runtime.MemStats
		w := holding(nest{})
		runtime.ReadMemStats(&before)
		err := snapshot.Load(src, w)
		runtime.ReadMemStats(&after)
		kit.Fails(t, err, want)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(8<<20), want)
		assert.Less(t, len(err.Error()), 400, want)
	}
	kit.Fails(t, snapshot.Load(io.MultiReader(strings.NewReader("{"), endless(' ')), knowing(), snapshot.MaxBytes(1<<16)), "MaxBytes")
	kit.Panics(t, func() { snapshot.MaxBytes(-1) }, "negative")
}

// fewSlots leaves a compacted world only the slots that any limit allows. By default a few bytes may stand for 22 million.
var fewSlots = snapshot.MaxBytes(8 << 20)

// survives checks that a load of so many bytes takes time and memory in proportion. It must either
// fail and change nothing, or give a sound world that saves and loads again.
func survives(t *testing.T, w *store.World, size int, load func() error) {
	before, held := hash(t, w), w.Len()
	var err error
	allocated := kit.Allocated(func() { err = load() })
	// The fixed parts are for the spare slots of JSON and of ranges, and for a busy machine.
	require.Less(t, allocated, 24<<20+2000*(size+held))
	if err != nil {
		require.Equal(t, before, hash(t, w))
		return
	}
	require.NoError(t, w.Check())
	for _, save := range formats {
		again := store.NewWorld(store.Like(w))
		require.NoError(t, snapshot.Load(bytes.NewReader(saved(t, save, w)), again, behaviours))
		require.Equal(t, hash(t, w), hash(t, again))
	}
	w.Despawn(store.Spawn(w, Player{Mount: &Mount{}}).ID())
	store.Of[Player](w).Clear()
	w.Flush()
	require.NoError(t, w.Check())
}

// The binary targets mutate a body and then seal it, or the checksum would stop everything.
func FuzzLoadBinary(f *testing.F) {
	f.Add(bodyOf(golden(f, "v1.save")))
	f.Add(bytes.Replace(bodyOf(golden(f, "v1.save")), []byte("Flags"), []byte("flags"), 2)) // takes the path for changed types
	f.Add([]byte("\x01\x00\x00\x00\x00\x01\x01\xd5\xb5\xe1\x01A\x90CI\x80\x16XX\x01\x01A")) // a range of 3.7 million free slots
	f.Fuzz(func(t *testing.T, body []byte) {
		w := goldenWorld(t)
		survives(t, w, len(body), func() error {
			return snapshot.Load(bytes.NewReader(sealed(format.SaveContent, body)), w, snapshot.SkipUnknown(nil), fewSlots)
		})
	})
}

func FuzzLoadJSON(f *testing.F) {
	f.Add(golden(f, "v1.json"))
	f.Add(golden(f, "v1-vault.json"))
	f.Add(golden(f, "v2-vault.json"))
	f.Add([]byte(level))
	f.Fuzz(func(t *testing.T, text []byte) {
		w := goldenWorld(t)
		store.Of[Vault](w)
		survives(t, w, len(text), func() error { return snapshot.Load(bytes.NewReader(text), w, snapshot.SkipUnknown(nil), fewSlots) })
	})
}

func FuzzApply(f *testing.F) {
	w := goldenWorld(f)
	from := captured(f, w)
	p := store.Of[Player](w).First()
	p.Name, p.Mount.Speed, store.Of[Oddments](w).First().Grid = "changed", 9, nil
	require.NoError(f, w.SetParent(store.Spawn(w, Player{Cursed: &Cursed{}}).ID(), p.ID))
	f.Add(bodyOf(diff(f, from, captured(f, w))), false)
	f.Add(bodyOf(diff(f, nil, from)), false)
	// Against a large base, a few bytes that copy it too often would show.
	large, often := familyListedOften(f, 2000, 1000)
	f.Add(often, true)
	base := captured(f, large)
	f.Fuzz(func(t *testing.T, body []byte, isLarge bool) {
		w := goldenWorld(t)
		if isLarge {
			require.NoError(t, base.Restore(w))
		}
		survives(t, w, len(body), func() error {
			return snapshot.Apply(bytes.NewReader(sealed(format.DiffContent, body)), w, snapshot.SkipUnknown(nil), fewSlots)
		})
	})
}
