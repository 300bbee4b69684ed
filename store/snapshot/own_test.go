package snapshot_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/inspect"
	"github.com/entities/entities/store/snapshot"
)

type (
	Behaviour interface{ act() }
	Wander    struct{}
	Guard     struct{ Post store.ID }
	Chase     struct {
		_      struct{} `entity:"name=Pursue,was=Follow"`
		Quarry store.ID
		Path   []int
	}
	Sequence []Behaviour
	Branch   struct {
		Weight      int
		Left, Right *Branch `entity:"own"`
	}
	Task struct {
		Do Behaviour `entity:"own"`
	}

	Agent struct {
		store.Entity
		Brain Behaviour      `entity:"own"`
		Plan  Sequence       `entity:"own"`
		Notes map[string]any `entity:"own"`
		Tree  *Branch        `entity:"own"`
		Empty *[]int         `entity:"own"`
		Tasks []Task
		Order *Task `entity:"sidecar"`
	}
)

func (Wander) act()   {}
func (Guard) act()    {}
func (*Chase) act()   {}
func (Sequence) act() {}

var behaviours = snapshot.Types(Wander{}, Guard{}, &Guard{}, &Chase{}, Sequence{}, 0, "", map[string]int{})

func agent(other store.ID) Agent {
	return Agent{
		Brain: &Chase{Quarry: other, Path: []int{1}},
		Plan:  Sequence{Wander{}, nil, Sequence{Guard{other}, &Guard{other}, (*Chase)(nil)}},
		Notes: map[string]any{"n": 3, "s": "nil", "m": map[string]int{"k": 1}, "none": nil},
		Tree:  &Branch{1, &Branch{Weight: 2, Right: &Branch{Weight: 3}}, nil},
		Empty: new([]int),
		Tasks: []Task{{&Chase{}}},
		Order: &Task{&Chase{}},
	}
}

// thoughts are writes, each deep inside an own field.
var thoughts = []func(*Agent){
	func(a *Agent) { a.Brain.(*Chase).Path[0]++ },
	func(a *Agent) { a.Plan[2].(Sequence)[1].(*Guard).Post = store.ID{} },
	func(a *Agent) { a.Notes["m"].(map[string]int)["k"]++ },
	func(a *Agent) { a.Tree.Left.Right.Weight++ },
	func(a *Agent) { *a.Empty = []int{} },
	func(a *Agent) { a.Tasks[0].Do.(*Chase).Path = []int{1} },
	func(a *Agent) { a.Order.Do.(*Chase).Path = []int{1} },
	func(a *Agent) { a.Plan[0] = Guard{} },
}

func agentWorld() (*store.World, store.Ref[Agent]) {
	w := store.NewWorld(store.Strict())
	return w, store.Spawn(w, agent(store.Spawn(w, Agent{}).ID()))
}

func withoutBase(a *Agent) Agent {
	copied := *a
	copied.Entity = store.Entity{}
	return copied
}

func TestOwnFieldsAreSavedInBothFormats(t *testing.T) {
	w, ref := agentWorld()
	for _, save := range formats {
		file, loaded := saved(t, save, w), store.NewWorld(store.Like(w))
		kit.Fails(t, snapshot.Load(bytes.NewReader(file), loaded), "unknown concrete type *Pursue", "snapshot.Types")
		for _, options := range [][]snapshot.Option{{behaviours}, {behaviours, snapshot.Default(Mount{})}} { // a default takes the long way
			require.NoError(t, snapshot.Load(bytes.NewReader(file), loaded, options...))
			assert.Equal(t, *ref.Get(w), *ref.Get(loaded))
			assert.Equal(t, hash(t, w), hash(t, loaded))
		}
		require.NoError(t, snapshot.Load(bytes.NewReader(file), store.NewWorld(), snapshot.SkipUnknown(nil)), "skipping needs no types")
	}
}

func TestAWriteInsideAnOwnFieldShowsEverywhere(t *testing.T) {
	w, ref := agentWorld()
	replica, watcher := store.NewWorld(store.Like(w)), reflectq.Watch[Agent](w)
	count := func() (n int) {
		for range watcher.Changes() {
			n++
		}
		return n
	}
	for i, think := range thoughts {
		before, state := hash(t, w), captured(t, w)
		require.NoError(t, snapshot.Apply(bytes.NewReader(diff(t, nil, state)), replica, behaviours))
		count()
		think(ref.Get(w))
		assert.Equal(t, 1, count(), i)
		assert.NotEqual(t, before, hash(t, w), i)
		require.NoError(t, snapshot.Apply(bytes.NewReader(diff(t, state, captured(t, w))), replica, behaviours))
		assert.Equal(t, *ref.Get(w), *ref.Get(replica), i)
		require.NoError(t, state.Restore(w))
		assert.Equal(t, before, hash(t, w), i)
	}
	count()
	if !kit.PoolsLeak() {
		kit.NoAllocs(t, func() { count() })
	}
}

func TestAWatcherOfAFragmentFollowsTheTagOfItsField(t *testing.T) {
	w, ref := agentWorld()
	watcher, n := reflectq.Watch[Sequence](w), 0
	for range 2 {
		for range watcher.Changes() {
			n++
		}
		thoughts[1](ref.Get(w))
	}
	assert.Equal(t, 3, n)
}

func TestEntitiesFromOneTemplateShareNothingThatTheyOwn(t *testing.T) {
	w := store.NewWorld()
	other := store.Spawn(w, Agent{}).ID()
	template := agent(other)
	first := store.Spawn(w, template).ID()
	all := []store.ID{w.Clone(first), store.Copy(w, w, first).Of(first), w.SpawnAny(template), store.Become(w, w.SpawnAny(Agent{}), template).ID(), first}
	store.Of[Agent](w).SpawnN(1, func(_ int, a *Agent) { all, *a = append(all, a.ID), template })
	sidecar.Attach(w, first, *template.Order)
	for _, id := range all {
		a := store.Get[Agent](w, id)
		require.Equal(t, agent(other), withoutBase(a))
		for _, think := range thoughts {
			think(a)
		}
	}
	assert.Equal(t, agent(other), template)
}

func TestCopyFindsIDsInOwnFields(t *testing.T) {
	src, ref := agentWorld()
	quarry, dst := ref.Get(src).Brain.(*Chase).Quarry, store.NewWorld()
	kit.SpawnMany(dst, 3, Agent{})
	copies := store.Merge(dst, src)
	assert.Equal(t, agent(copies.Of(quarry)), withoutBase(store.Get[Agent](dst, copies.Of(ref.ID()))))
	assert.Equal(t, agent(quarry), withoutBase(ref.Get(src)))
}

func TestARollbackKeepsAnOwnPointerShared(t *testing.T) {
	w, ref := agentWorld()
	a := ref.Get(w)
	a.Plan[0] = a.Brain
	require.NoError(t, captured(t, w).Restore(w))
	assert.Same(t, ref.Get(w).Brain, ref.Get(w).Plan[0])
}

func TestWhatAnOwnFieldCannotHold(t *testing.T) {
	w, ref := agentWorld()
	knot, ring := &Branch{}, Sequence{nil}
	knot.Left, ring[0] = knot, ring
	before := hash(t, w)
	kit.Panics(t, func() { store.Spawn(w, Agent{Tree: knot}) }, "store.Spawn", "contains itself")
	kit.Panics(t, func() { store.Become(w, ref.ID(), Agent{Brain: ring}) }, "store.Become", "contains itself")
	kit.Panics(t, func() { sidecar.Attach(w, ref.ID(), Task{ring}) }, "sidecar.Attach", "contains itself")
	assert.Equal(t, before, hash(t, w))

	for want, held := range map[string]any{"contains itself": knot, "cannot be saved": struct{ P *int }{}, "which is an entity": Agent{}} {
		ref.Get(w).Notes["bad"] = held
		_, err := snapshot.Hash(w)
		kit.Fails(t, err, want)
		kit.Fails(t, new(snapshot.State).Capture(w), want)
	}
	type Wander struct{ N int }
	ref.Get(w).Notes["bad"] = Wander{}
	kit.Fails(t, snapshot.Save(new(bytes.Buffer), w), "which have the same name")

	_, err := snapshot.Hash(holding(struct{ Brain Behaviour }{}))
	assert.Regexp(t, `entity:"own".*entity:"nosave".*rollback`, err)
	kit.Panics(t, func() {
		holding(struct {
			N int `entity:"own"`
		}{})
	}, "own is for a pointer")
	kit.Panics(t, func() { snapshot.Types(func() {}) }, "snapshot.Types(func())")
}

func TestConcreteTypesMayChange(t *testing.T) {
	type Follow struct{ Quarry store.ID }
	old := store.NewWorld()
	ref := store.Spawn(old, Agent{})
	ref.Get(old).Notes = map[string]any{"": Follow{ref.ID()}}
	for _, save := range formats {
		w := store.NewWorld(store.Like(old))
		require.NoError(t, snapshot.Load(bytes.NewReader(saved(t, save, old)), w, behaviours, snapshot.Default(Chase{Path: []int{7}})))
		assert.Equal(t, &Chase{Quarry: ref.ID(), Path: []int{7}}, ref.Get(w).Notes[""])
	}
}

func TestOwnFieldsInLevels(t *testing.T) {
	w, _ := agentWorld()
	fsys := files("hound", `{"entities": {"Agent": [{"ID": "me", "Brain": {"Pursue": {"Quarry": "me", "Path": [4]}}, "Plan": [{"Guard": {"Post": "me"}}]}]}}`,
		"level", `{"entities": {"Agent": [{"ID": "0v1", "$like": "hound"}, {"ID": "1v1", "$like": "hound", "Brain": {"Pursue": {"Quarry": "0v1"}}}]}}`)
	require.NoError(t, snapshot.LoadFS(fsys, "level", w, behaviours))
	first := store.Of[Agent](w).First().ID
	for a := range store.EachEntity[Agent](w) {
		assert.Equal(t, []Behaviour{&Chase{Quarry: first, Path: []int{4}}, Guard{a.ID}}, []Behaviour{a.Brain, a.Plan[0]})
	}
	for text, want := range map[string]string{`"Wander"`: "an object with one key", `{}`: "an object with one key", `{"int": 1}`: "a int is no snapshot_test.Behaviour"} {
		kit.Fails(t, snapshot.Load(strings.NewReader(`{"entities": {"Agent": [{"Brain": `+text+`}]}}`), w, behaviours), "Agent.Brain", want)
	}
}

func TestOwnFieldsAreDumpedWholeAndCanBeEdited(t *testing.T) {
	w, ref := agentWorld()
	chase := ref.Get(w).Brain.(*Chase)
	chase.Path = append(make([]int, 100), 4242)
	var dump strings.Builder
	require.NoError(t, inspect.Dump(&dump, w))
	assert.Contains(t, dump.String(), "4242")

	nodes := describe.Page.Fields((*world.World)(w), ids.ID(ref.ID()), 1000)
	require.NoError(t, describe.Set((*world.World)(w), ids.ID(ref.ID()), nodes, "Brain.Path[1]", "5", false))
	require.NoError(t, describe.Set((*world.World)(w), ids.ID(ref.ID()), nodes, "Tree.Left.Weight", "6", false))
	assert.Equal(t, []int{5, 6}, []int{chase.Path[1], ref.Get(w).Tree.Left.Weight})
	assert.Error(t, describe.Set((*world.World)(w), ids.ID(ref.ID()), nodes, "Plan[2][0].Post", "0v0", false), "a value in an interface cannot be set in place")
}

func TestAnOwnFieldMayHaveADefault(t *testing.T) {
	w, _ := agentWorld()
	text := `{"entities": {"Agent": [{}, {"Brain": null}, {}]}}`
	require.NoError(t, snapshot.Load(strings.NewReader(text), w, snapshot.Default[Behaviour](&Chase{Path: []int{1}}), snapshot.Default(Sequence{&Guard{}})))
	all := slices.Collect(store.EachEntity[Agent](w))
	assert.Equal(t, []any{&Chase{Path: []int{1}}, nil, Sequence{&Guard{}}}, []any{all[0].Brain, all[1].Brain, all[0].Plan})
	assert.NotSame(t, all[0].Brain, all[2].Brain)
	assert.NotSame(t, all[0].Plan[0], all[2].Plan[0])
}
