package snapshot_test

import (
	"math"
	"math/rand/v2"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/inspect"
	"github.com/entities/entities/store/snapshot"
)

type (
	// A Tally keeps its value behind a pointer, and its zero value cannot marshal.
	Tally struct{ count *int }
	// A Badge leaves its token out.
	Badge struct{ Number, token int }

	Clerk struct {
		store.Entity
		Tally   Tally
		Tallies map[string]Tally
		Spare   *Tally `entity:"sidecar"`
	}
)

func (t Tally) MarshalText() ([]byte, error) { return []byte(strconv.Itoa(*t.count)), nil }

func (t *Tally) UnmarshalText(text []byte) (err error) {
	t.count = new(int)
	*t.count, err = strconv.Atoi(string(text))
	return err
}

func (b Badge) MarshalText() ([]byte, error) { return []byte(strconv.Itoa(b.Number)), nil }

func (b *Badge) UnmarshalText(text []byte) (err error) {
	b.Number, err = strconv.Atoi(string(text))
	return err
}

func changes[F any](watcher *reflectq.Watcher[F]) int { return len(slices.Collect(watcher.Changes())) }

func TestAWriteThroughAMarshalledTypesPointerShowsEverywhere(t *testing.T) {
	w := store.NewWorld()
	clerk := store.Spawn(w, Clerk{Tally: Tally{new(1)}}).Get(w)
	byFragment, byEntity := reflectq.Watch[Tally](w, reflectq.Without[Badge]()), reflectq.Watch[Clerk](w)
	require.Equal(t, []int{1, 1, 0, 0}, []int{changes(byFragment), changes(byEntity), changes(byFragment), changes(byEntity)})
	before := hash(t, w)

	*clerk.Tally.count = 2

	assert.NotEqual(t, before, hash(t, w))
	assert.Equal(t, 1, changes(byEntity))
	for c := range byFragment.Changes() {
		assert.Equal(t, []int{1, 2}, []int{*c.Old.count, *c.New.count})
		return
	}
	t.Error("the watcher of the fragment saw nothing")
}

func TestNoCopySharesAMarshalledTypesPointer(t *testing.T) {
	w := store.NewWorld()
	first := store.Spawn(w, Clerk{Tally: Tally{new(1)}, Tallies: map[string]Tally{"a": {new(1)}}}).ID()
	all := []store.ID{first, w.Clone(first), store.Copy(w, w, first).Of(first)}

	level := store.NewWorld(store.Like(w))
	fsys := files("clerk", `{"entities": {"Clerk": [{"Tally": "1", "Tallies": {"a": "1"}}]}}`,
		"level", `{"entities": {"Clerk": [{"$like": "clerk"}, {"$like": "clerk"}]}}`)
	require.NoError(t, snapshot.LoadFS(fsys, "level", level))
	for range 2 {
		for _, id := range store.Merge(w, level).All() {
			all = append(all, id)
		}
	}
	sidecar.Of[Tally](w).AttachAll(all, Tally{new(1)})

	for _, id := range all {
		c := store.Get[Clerk](w, id)
		for _, count := range []*int{c.Tally.count, c.Tallies["a"].count, c.Spare.count} {
			*count++
			assert.Equal(t, 2, *count)
		}
	}
}

func TestAZeroValueThatCannotMarshalIsStillCopiedWatchedAndShown(t *testing.T) {
	w := store.NewWorld()
	id := w.Clone(store.Spawn(w, Clerk{}).ID())
	watcher := reflectq.Watch[Clerk](w)
	assert.Equal(t, []int{2, 0}, []int{changes(watcher), changes(watcher)})
	assert.Contains(t, inspect.Entity(w, id), "Tally: (marshalling a snapshot_test.Tally")
	store.Get[Clerk](w, id).Tally.count = new(3)
	assert.Equal(t, 1, changes(watcher))
}

func TestWhatMarshallingLeavesOutIsNeverCompared(t *testing.T) {
	type kept struct {
		Badge  Badge
		ByKey  map[Badge]int
		Issued time.Time
	}
	noon := time.Unix(5, 0)
	a := holding(kept{Badge{1, 1}, map[Badge]int{{1, 1}: 1}, noon.In(time.FixedZone("A", 0))})
	watcher, v := reflectq.Watch[kept](a), &store.Of[holder[kept]](a).First().Value
	changes(watcher)
	b := holding(*v)

	*v = kept{Badge{1, 2}, map[Badge]int{{1, 2}: 1}, noon.UTC()}

	assert.Zero(t, changes(watcher))
	assert.Empty(t, differences(a, b))
	assert.Equal(t, dump(t, a), dump(t, b))
	v.Badge.Number++
	assert.Equal(t, 1, changes(watcher))
}

func TestNaNsAreTheirBitsInMemoryAndOneOutsideIt(t *testing.T) {
	w := holding(math.NaN())
	watcher, before := reflectq.Watch[float64](w), hash(t, w)
	assert.Equal(t, []int{1, 0}, []int{changes(watcher), changes(watcher)})
	store.Of[holder[float64]](w).First().Value = math.Copysign(math.NaN(), -1)
	assert.Equal(t, 1, changes(watcher))
	assert.Equal(t, before, hash(t, w))
}

func spelled[V any](t *testing.T, v V, want string) {
	t.Helper()
	w := holding(v)
	found := slices.Collect(snapshot.Compare(w, holding(*new(V))))
	require.Len(t, found, 1)
	assert.Equal(t, want, found[0].A)
	assert.Contains(t, dump(t, w), "Value: "+want+"\n")
}

func TestCompareAndInspectSpellAValueAlike(t *testing.T) {
	spelled(t, Rank(2), "2 (General)")
	spelled(t, Rank(9), "9") // whose String panics
	spelled(t, Level(7), "7 (level 7)")
	spelled(t, 90*time.Second, "90000000000 (1m30s)")
	spelled(t, netip.MustParseAddr("10.0.0.1"), `"10.0.0.1"`)
	spelled(t, url.URL{Scheme: "https", Host: "example.org"}, `"https://example.org"`)
	spelled(t, *rand.NewPCG(1, 2), "0x7063673a00000000000000010000000000000002")
	spelled(t, time.Unix(0, 0).UTC(), "1970-01-01T00:00:00Z")
	spelled(t, "\x1b[2J", `"\x1b[2J"`)
}
