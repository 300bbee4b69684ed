package snapshot_test

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// rigged returns a ship with three children. The second is a Between with another below it, and then a crew of two.
func rigged[Between store.AnyEntity]() (w *store.World, ship store.ID, crew []store.ID) {
	w = store.NewWorld()
	ship = store.Spawn(w, Player{}).ID()
	crew = kit.SpawnMany(w, 4, Player{})
	between := kit.SpawnMany(w, 2, *new(Between))
	for _, link := range [][2]store.ID{
		{crew[0], ship}, {between[0], ship}, {crew[3], ship}, {between[1], between[0]}, {crew[1], between[1]}, {crew[2], between[0]},
	} {
		must(w.SetParent(link[0], link[1]))
	}
	return w, ship, crew
}

func TestWhatLiesBelowAnEntityThatIsLeftOutTakesItsPlace(t *testing.T) {
	check := func(t *testing.T, w *store.World, ship store.ID, crew []store.ID) {
		t.Helper()
		assert.Equal(t, crew, slices.Collect(w.Children(ship)))
		w.Despawn(ship)
		assert.Zero(t, w.Len())
	}
	eachFormat(t, func(t *testing.T, save func(io.Writer, *store.World) error) {
		got := knowing()
		w, ship, crew := rigged[Ember]()
		require.NoError(t, snapshot.Load(bytes.NewReader(saved(t, save, w)), got))
		check(t, got, ship, crew)
		w, ship, crew = rigged[Snare]()
		require.NoError(t, snapshot.Load(bytes.NewReader(saved(t, save, w)), got, snapshot.SkipUnknown(nil)))
		check(t, got, ship, crew)
	})
	got := knowing()
	w, ship, crew := rigged[Pitfall]() // which embeds a type that is not sent
	require.NoError(t, snapshot.Apply(bytes.NewReader(diff(t, nil, captured(t, w))), got))
	check(t, got, ship, crew)

	for _, level := range []string{
		`{"entities": {"Player": [{"ID": "ship", "$children": {"Ghost": [{"$children": {"Player": [{"ID": "cook"}]}}]}}]}}`,
		`{"entities": {"Player": [{"ID": "ship"}, {"ID": "cook"}], "Ghost": [{"ID": "g"}]}, "children": {"g": ["cook"], "ship": ["g"]}}`,
	} {
		labels := map[string]store.ID{}
		require.NoError(t, snapshot.Load(strings.NewReader(level), got, snapshot.SkipUnknown(nil), snapshot.Labels(labels)))
		check(t, got, labels["ship"], []store.ID{labels["cook"]})
	}
}

func TestTheZoneOfATimeIsSavedButNotHashed(t *testing.T) {
	here := time.Unix(1e9, 5).In(time.FixedZone("", 3600))
	a, b := holding(here), holding(here.UTC())
	assert.Equal(t, hash(t, a), hash(t, b))
	assert.Empty(t, differences(a, b))
	assert.NotEqual(t, hash(t, a), hash(t, holding(here.Add(1))))
	becomes(t, here, here)
	assert.NotZero(t, hash(t, holding(map[time.Time]int{here: 1, here.UTC(): 2})))
}

func TestCompareNamesANosaveTypeThatHasUsedUpIDs(t *testing.T) {
	for _, dies := range []bool{false, true} {
		a, b := knowing(), knowing()
		ember := store.Spawn(b, Ember{}).ID()
		if dies {
			b.Despawn(ember)
			b.Flush()
		}
		store.Spawn(a, Player{})
		store.Spawn(b, Player{})
		first := slices.Collect(snapshot.Compare(a, b))[0]
		assert.Equal(t, "nosave types that use up IDs: none against Ember", first.String())

		store.Spawn(a, Player{})
		assert.NotContains(t, slices.Collect(snapshot.Compare(a, b))[0].Path, "nosave", "that is not the cause")
	}
}

func TestADiffSendsPrivateFieldsOnlyIfAskedTo(t *testing.T) {
	type hand struct {
		Cards  int
		Secret string `entity:"private"`
	}
	w := holding([]hand{{1, "ace"}})
	first := captured(t, w)
	store.Of[holder[[]hand]](w).First().Value[0] = hand{2, "king"}
	kit.Fails(t, snapshot.Diff(io.Discard, nil, first), "private", "Private(true)", "Private(false)")
	kit.Fails(t, snapshot.Diff(io.Discard, nil, captured(t, holding(anything{hand{}}))), "private")

	for include, want := range map[bool]hand{true: {2, "king"}, false: {2, ""}} {
		var sent bytes.Buffer
		require.NoError(t, snapshot.Diff(&sent, nil, first, snapshot.Private(include)))
		require.NoError(t, snapshot.Diff(&sent, first, captured(t, w), snapshot.Private(include)))
		assert.Equal(t, include, bytes.Contains(sent.Bytes(), []byte("ace")))
		got := store.NewWorld(store.Like(w))
		require.NoError(t, snapshot.Apply(&sent, got))
		require.NoError(t, snapshot.Apply(&sent, got))
		assert.Equal(t, []hand{want}, store.Of[holder[[]hand]](got).First().Value)
	}
}

func TestADiffTellsANewcomerFromTheEntityThatHadItsID(t *testing.T) {
	type Lamp struct {
		store.Entity
		Position
		Sprite string `entity:"nosync"`
	}
	server, replica := store.NewWorld(), store.NewWorld()
	store.Of[Lamp](replica)
	watcher := reflectq.Watch[Position](replica)
	var sent *snapshot.State
	sync := func() (changes int) {
		next := captured(t, server)
		require.NoError(t, snapshot.Apply(bytes.NewReader(diff(t, sent, next)), replica))
		sent = next
		for range watcher.Changes() {
			changes++
		}
		return changes
	}
	kept := store.Spawn(server, Lamp{})
	before := captured(t, server)
	undone := store.Spawn(server, Lamp{})
	assert.Equal(t, 2, sync())
	kept.Get(replica).Sprite, undone.Get(replica).Sprite = "kept", "undone"
	assert.Zero(t, sync())

	require.NoError(t, before.Restore(server))
	require.Equal(t, undone, store.Spawn(server, Lamp{}))
	assert.Equal(t, 2, sync(), "a removal and an addition")
	assert.Equal(t, "kept", kept.Get(replica).Sprite)
	assert.Empty(t, undone.Get(replica).Sprite)
	assert.Zero(t, sync())
}
