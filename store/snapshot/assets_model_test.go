package snapshot_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

type (
	// Traits has a field of each kind that Reload treats in its own way.
	Traits struct {
		Stats   struct{ Speed, Armour int }
		Loot    []int
		Friend  store.ID
		Grudges map[store.ID]int
		Mood    Mood `entity:"own"`
		Scar    int  // which no file gives
	}
	Mood  interface{ isMood() }
	Angry struct{ Level, Since int }
	Calm  struct{ Level int }
	Aura  struct{ Colour, Reach int }
	Pace  struct{ Steps int }

	Troll struct {
		store.Entity
		Traits
		Aura *Aura `entity:"sidecar"`
		Pace *Pace `entity:"column"`
	}
	Totem struct {
		store.Entity
		Traits
		Aura *Aura `entity:"sidecar"`
		Pace *Pace `entity:"sidecar"`
	}
)

func (Angry) isMood() {}
func (*Calm) isMood() {}

var (
	moods      = snapshot.Types(Angry{}, &Calm{})
	assetFiles = []string{"level", "camp", "troll", "totem"} // each may be like those after it
	someLabels = []string{"a", "b", "c", "d", "a/b", "a/c", "b/a", "a/b/c"}
)

// A draft is an entity as a designer has written it.
type draft struct {
	typ      string
	keys     map[string]any
	children []*draft
}

func byType(drafts []*draft) map[string][]any {
	lists := map[string][]any{}
	for _, d := range drafts {
		object := maps.Clone(d.keys)
		object["$children"] = byType(d.children)
		lists[d.typ] = append(lists[d.typ], object)
	}
	return lists
}

func cloneDraft(d *draft) *draft {
	clone := &draft{typ: d.typ, keys: maps.Clone(d.keys)}
	for _, child := range d.children {
		clone.children = append(clone.children, cloneDraft(child))
	}
	return clone
}

func (d *draft) withDescendants() []*draft {
	all := []*draft{d}
	for _, child := range d.children {
		all = append(all, child.withDescendants()...)
	}
	return all
}

func oneOf[T any](t *rapid.T, some ...T) T { return rapid.SampledFrom(some).Draw(t, "") }

// editAtRandom changes a file, whose roots are the children of top. The result may well have a mistake.
func editAtRandom(t *rapid.T, top *draft, prefabs []string) {
	all := top.withDescendants()
	d, n, label := oneOf(t, all...), oneOf(t, 0, 1, 2), oneOf(t, someLabels...)
	at := rapid.IntRange(0, len(d.children)).Draw(t, "")
	values := map[string]any{
		"Traits": oneOf[any](t,
			map[string]any{"Stats": map[string]int{oneOf(t, "Speed", "Armour"): n}}, map[string]any{"Loot": make([]int, n)},
			map[string]any{"Friend": label, "Stats": []int{n, 1}}, map[string]any{"Grudges": map[string]int{label: n}},
			map[string]any{"Mood": map[string]any{oneOf(t, "Angry", "*Calm"): map[string]int{"Level": n}}}),
		"Aura": oneOf[any](t, nil, map[string]int{"Colour": n}), "Pace": []int{n}, "Flags": n,
		"ID": label[:1], "$disabled": n > 0, "$like": oneOf(t, append(prefabs, "totem")...), "$without": []string{label},
	}
	switch key := oneOf(t, append(slices.Sorted(maps.Keys(values)), "ID", "ID", "Traits", "Traits", "$like")...); oneOf(t, 0, 0, 0, 0, 1, 2, 2, 2, 3, 4, 5) {
	case 0:
		d.keys[key] = values[key]
	case 1:
		delete(d.keys, key)
	case 2:
		d.children = slices.Insert(d.children, at, &draft{typ: oneOf(t, "Troll", "Troll", "Totem"), keys: map[string]any{key: values[key]}})
	case 3:
		d.typ = oneOf(t, "Troll", "Totem")
	default: // a child is deleted, or moved
		if at == len(d.children) {
			return
		}
		child := d.children[at]
		d.children = slices.Delete(d.children, at, at+1)
		if host := oneOf(t, top.withDescendants()...); n > 0 {
			host.children = slices.Insert(host.children, 0, child)
		}
	}
}

// A studio has the files.
type studio struct {
	fstest.MapFS
	drafts map[string]*draft
}

func (s studio) put(name string, top *draft) {
	s.drafts[name] = top
	s.MapFS[name] = &fstest.MapFile{Data: fault.Must(json.Marshal(map[string]any{"entities": byType(top.children)}))}
}

// edit changes a file, and returns what undoes that.
func (s studio) edit(t *rapid.T) (undo func()) {
	i := oneOf(t, 0, 0, 1, 2, 3)
	name := assetFiles[i]
	before, after := s.drafts[name], cloneDraft(s.drafts[name])
	editAtRandom(t, after, slices.Clone(assetFiles[i+1:]))
	s.put(name, after)
	return func() { s.put(name, before) }
}

// A playtest is a world with one instance.
type playtest struct {
	w *store.World
	*snapshot.Assets
	snapshot.Instance
}

func trollWorld() *store.World {
	w := store.NewWorld()
	store.Of[Troll](w)
	store.Of[Totem](w)
	return w
}

func newPlaytest(s studio) (p playtest, err error) {
	p.w = trollWorld()
	p.Assets = snapshot.NewAssets(p.w, s, moods)
	p.Instance, err = p.Spawn("level")
	return p, err
}

// describeTree spells out an entity with its descendants and, to some depth, whatever they refer to.
func describeTree(w *store.World, id store.ID, depth int) string {
	traits := reflectq.Get[Traits](w, id)
	if traits == nil {
		return fmt.Sprint("none ", id.IsZero())
	}
	parts := []any{fmt.Sprintf("%T %#v", w.Lookup(id), traits.Mood), reflectq.Get[store.Entity](w, id).Flags, w.Enabled(id),
		traits.Stats, traits.Loot, fmt.Sprint(reflectq.Get[Aura](w, id), reflectq.Get[Pace](w, id))}
	if depth > 0 {
		var grudges []string
		for foe, n := range traits.Grudges {
			grudges = append(grudges, fmt.Sprint(describeTarget(w, foe, depth-1), n))
		}
		parts = append(parts, describeTarget(w, traits.Friend, depth-1), slices.Sorted(slices.Values(grudges)))
	}
	for child := range w.Children(id) {
		parts = append(parts, describeTree(w, child, depth))
	}
	return fmt.Sprintln(parts)
}

// describeTarget says where an entity is.
func describeTarget(w *store.World, id store.ID, depth int) string {
	if parent := w.Parent(id); !parent.IsZero() {
		return fmt.Sprint(describeTarget(w, parent, depth), slices.Index(slices.Collect(w.Children(parent)), id))
	}
	return describeTree(w, id, depth)
}

func describeRoots(w *store.World) (roots []string) {
	for id := range w.All() {
		if w.Parent(id).IsZero() {
			roots = append(roots, describeTree(w, id, 1))
		}
	}
	return slices.Sorted(slices.Values(roots))
}

func (p playtest) describe() []string {
	all := append(describeRoots(p.w), describeTarget(p.w, p.Root(), 0), fmt.Sprint(len(slices.Collect(p.All())), p.w.Len()))
	for _, label := range someLabels {
		all = append(all, describeTarget(p.w, p.ID(label), 0))
	}
	return all
}

// scribble has the game write to each entity. It returns the check that all of that is still there after a Reload, but
// for what the file has changed in the twin.
func scribble(t *rapid.T, played, twin playtest) (check func()) {
	const speed = 100
	twinOf, speedOf := map[store.ID]store.ID{}, map[store.ID]int{}
	twins := slices.Collect(twin.All())
	for i, id := range slices.Collect(played.All()) {
		traits := reflectq.Get[Traits](played.w, id)
		traits.Scar, traits.Stats.Speed = i+1, speed
		twinOf[id], speedOf[id] = twins[i], reflectq.Get[Traits](twin.w, twins[i]).Stats.Speed
	}
	return func() {
		for id, other := range twinOf {
			require.Equal(t, twin.w.Alive(other), played.w.Alive(id))
			if traits := reflectq.Get[Traits](played.w, id); traits != nil {
				want := reflectq.Get[Traits](twin.w, other).Stats
				if want.Speed == speedOf[id] {
					want.Speed = speed
				}
				require.Equal(t, want, traits.Stats)
				require.Equal(t, slices.Index(twins, other)+1, traits.Scar)
			}
		}
	}
}

// meddle has the game change an instance in any way.
func meddle(t *rapid.T, p playtest) {
	all := append(slices.Collect(p.All()), store.Spawn(p.w, Totem{}).ID())
	switch id := oneOf(t, all...); oneOf(t, 0, 1, 2, 3, 4, 5) {
	case 0:
		p.w.Despawn(id)
	case 1:
		_ = p.w.SetParent(id, oneOf(t, all...))
	case 2:
		store.Become(p.w, id, Totem{})
	case 3:
		sidecar.Attach(p.w, id, Aura{Reach: 1})
	case 4:
		sidecar.Detach[Aura](p.w, id)
	case 5:
		p.w.Flush()
	}
}

// observe follows a world by hooks, a watcher and a client. It returns the check that they all have what the world has.
func observe(t *rapid.T, w *store.World) (check func()) {
	hooked, watched, watcher := map[store.ID]bool{}, map[store.ID]Aura{}, reflectq.Watch[Aura](w, reflectq.IncludeDisabled())
	reflectq.OnAdd(w, func(id store.ID, _ *Aura) { require.False(t, hooked[id]); hooked[id] = true })
	reflectq.OnRemove(w, func(id store.ID, _ *Aura) { delete(hooked, id) })
	for id := range reflectq.EachWith[store.ID, Aura](w, reflectq.IncludeDisabled()) {
		hooked[id] = true
	}
	server, view, packet := replica.NewServer(w, moods), trollWorld(), make([]byte, 1200)
	peer, client := server.Join(), replica.NewClient(view, moods)
	return func() {
		require.NoError(t, w.Check())
		for change := range watcher.Changes() {
			if delete(watched, change.ID); change.New != nil {
				watched[change.ID] = *change.New
			}
		}
		auras := maps.Collect(reflectq.EachWith[store.ID, Aura](w, reflectq.IncludeDisabled()))
		require.Equal(t, auras, watched)
		require.ElementsMatch(t, slices.Collect(maps.Keys(auras)), slices.Collect(maps.Keys(hooked)))

		require.NoError(t, server.Update())
		peer.SeeDisabled(kit.Keys(w.All()))
		for n := peer.Next(packet); n > 0; n = peer.Next(packet) {
			require.NoError(t, client.Receive(packet[:n]))
		}
		require.NoError(t, peer.Ack(client.AppendAck(nil)))
		require.Equal(t, w.Len(), view.Len())
		for id, aura := range auras {
			require.Equal(t, &aura, reflectq.Get[Aura](view, client.Local(id)))
		}
	}
}

func TestReloadGivesWhatTheDesignerChangedAndNothingElse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := studio{fstest.MapFS{}, map[string]*draft{}}
		for _, name := range assetFiles {
			s.put(name, &draft{keys: map[string]any{}, children: []*draft{{typ: "Troll", keys: map[string]any{}}}})
		}
		editValidly := func(edits int) {
			for range edits {
				undo := s.edit(t)
				if _, err := newPlaytest(s); err != nil {
					undo()
				}
			}
		}
		editValidly(60)
		untouched, written, meddled := fault.Must(newPlaytest(s)), fault.Must(newPlaytest(s)), fault.Must(newPlaytest(s))
		checks := []func(){observe(t, untouched.w), observe(t, meddled.w)}
		for range 12 {
			editValidly(oneOf(t, 1, 2, 8))
			checkWrites := scribble(t, written, untouched)
			meddle(t, meddled)
			before, undo := untouched.describe(), s.edit(t)
			if _, err := newPlaytest(s); err != nil {
				require.Error(t, untouched.Reload())
				require.Equal(t, before, untouched.describe())
				undo()
			}
			require.NoError(t, errors.Join(untouched.Reload(), written.Reload(), meddled.Reload()))
			require.Equal(t, fault.Must(newPlaytest(s)).describe(), untouched.describe())
			checkWrites()
			for _, check := range checks {
				check()
			}
		}
	})
}
