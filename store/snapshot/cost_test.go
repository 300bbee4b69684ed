package snapshot_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	format "github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

func TestAllocationDoesNotGrowWithTheNumberOfTypes(t *testing.T) {
	const n = 20_000
	apply := func(kinds int) int {
		w := kit.Mixed(n, kit.Kinds(kinds, false))
		empty := diff(t, captured(t, w), captured(t, w))
		return kit.Allocated(func() { require.NoError(t, snapshot.Apply(bytes.NewReader(empty), w)) })
	}
	load := func(kinds int) int {
		w := kit.Mixed(n, kit.Kinds(kinds, true))
		file := saved(t, snapshot.Save, w)
		return kit.Allocated(func() { require.NoError(t, snapshot.Load(bytes.NewReader(file), w)) })
	}
	applyBound := 200 * n
	if kit.PoolsLeak() { // four bytes a slot for each type would still be 800*n
		applyBound *= 2
	}
	assert.Less(t, apply(200), applyBound)
	assert.Less(t, load(200), 400*n)
}

func TestWarmTickDoesNotAllocateByThePeak(t *testing.T) {
	if kit.PoolsLeak() {
		t.Skip("the working memory is pooled")
	}
	const peak = 150_000
	w, replica := store.NewWorld(), store.NewWorld()
	store.Of[Squad](replica)
	all := kit.SpawnMany(w, peak, Squad{})
	for _, id := range all[:peak-2] {
		w.Despawn(id)
	}
	store.Spawn(w, Spark{}) // which diffs leave out
	sidecar.Attach(w, all[peak-1], Route{[]int{1}})
	require.NoError(t, w.SetParent(all[peak-1], all[peak-2]))
	w.Flush()
	sent, next := captured(t, w), new(snapshot.State)
	require.NoError(t, snapshot.Apply(bytes.NewReader(diff(t, nil, sent)), replica))
	for name, tick := range map[string]func(){
		"Capture": func() { must(next.Capture(w)) }, "Restore": func() { must(sent.Restore(w)) }, "Hash": func() { hash(t, w) },
		"Diff":  func() { diff(t, sent, sent) },
		"Apply": func() { must(snapshot.Apply(bytes.NewReader(diff(t, sent, sent)), replica)) },
	} {
		assert.Less(t, kit.WarmAllocated(tick), peak/4, name)
	}
}

// familyListedOften returns a world, and a diff for it that lists its one family many times.
func familyListedOften(t testing.TB, children, times int) (*store.World, []byte) {
	w := knowing()
	parent := store.Spawn(w, Player{}).ID()
	for _, child := range kit.SpawnMany(w, children, Player{}) {
		require.NoError(t, w.SetParent(child, parent))
	}
	body := bodyOf(diff(t, captured(t, w), captured(t, w)))
	family := append(binary.AppendUvarint([]byte{0, 1}, uint64(children)<<1|1), 0, 0)
	return w, append(binary.AppendUvarint(body[:len(body)-1], uint64(times)), bytes.Repeat(family, times)...)
}

func TestDiffMayListAFamilyOnlyOnce(t *testing.T) {
	w, once := familyListedOften(t, 100, 1)
	require.NoError(t, snapshot.Apply(bytes.NewReader(sealed(format.DiffContent, once)), w))
	w, often := familyListedOften(t, 100, 1000)
	kit.Fails(t, snapshot.Apply(bytes.NewReader(sealed(format.DiffContent, often)), w), "the children of 0v1 are listed twice")
}

// BenchmarkManyTypes has a thousand entities, of ever more types.
func BenchmarkManyTypes(b *testing.B) {
	for _, kinds := range []int{10, 100, 1000} {
		w := kit.Mixed(1000, kit.Kinds(kinds, true))
		file, empty := saved(b, snapshot.Save, w), diff(b, captured(b, w), captured(b, w))
		for name, run := range map[string]func(){
			"Hash": func() { hash(b, w) }, "Save": func() { must(snapshot.Save(io.Discard, w)) },
			"Load": func() { must(snapshot.Load(bytes.NewReader(file), w)) }, "Apply": func() { must(snapshot.Apply(bytes.NewReader(empty), w)) },
		} {
			b.Run(fmt.Sprint(name, "/types=", kinds), func(b *testing.B) {
				for b.Loop() {
					run()
				}
			})
		}
	}
}
