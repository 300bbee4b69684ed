package replica_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

// holder is an entity with one field of any type.
type holder[T any] struct {
	store.Entity `entity:"name=Holder"`
	Value        T
}

// serving returns a game with one holder, and a line that sees it.
func serving[T any](v T, options ...snapshot.Option) (*game, *T, *line) {
	g := newGame()
	value := &store.Spawn(g.w, holder[T]{Value: v}).Get(g.w).Value
	l := g.watch(options...)
	store.Of[holder[T]](l.w)
	return g, value, l
}

func received[T any](l *line) T { return store.Of[holder[T]](l.w).First().Value }

func arrives[T any](t *testing.T, v T) {
	t.Helper()
	g, _, l := serving(v)
	g.tick(l)
	assert.Equal(t, v, received[T](l))
}

type (
	branch struct{ Twigs []branch }
	// A spelled value marshals itself, and has an ID that its methods would hide.
	spelled struct{ Who store.ID }
)

func (s spelled) MarshalText() ([]byte, error)     { return s.Who.MarshalText() }
func (s *spelled) UnmarshalText(text []byte) error { return s.Who.UnmarshalText(text) }

func TestEveryKindOfValueArrives(t *testing.T) {
	type all struct {
		Yes                 bool
		Small               int8
		Least               int64
		Half                int32
		Most                uint64
		Wide                uint32
		Ratio               float32
		Wave                complex128
		text                string
		When                time.Time
		Where               netip.Addr
		Huge                big.Int
		Dice                rand.PCG
		None                struct{}
		Nothing             [0]int
		Nil, Empty          []int
		Marks               []struct{}
		Grid                [2][2]bool
		NilMap, EmptyMap    map[int]int
		Nested              map[[2]int]map[string][]byte
		Tree                branch
		Pointer, NilPointer *branch `entity:"own"`
	}
	arrives(t, all{
		Yes: true, Small: -128, Least: math.MinInt64, Half: math.MinInt32, Most: math.MaxUint64, Wide: math.MaxUint32, Ratio: 0.1, Wave: 1 + 2i, text: "\xff",
		When: time.Unix(1e9, 5).UTC(), Where: netip.MustParseAddr("::1"), Huge: *new(big.Int).Lsh(big.NewInt(1), 100), Dice: *rand.NewPCG(1, 2),
		Empty: []int{}, Marks: make([]struct{}, 3), Grid: [2][2]bool{{true}}, EmptyMap: map[int]int{},
		Nested: map[[2]int]map[string][]byte{{1, 2}: {"a": {1}, "b": nil}, {}: nil}, Tree: branch{[]branch{{}, {[]branch{}}}}, Pointer: &branch{},
	})
}

func TestAnIDIsTranslatedEvenInATypeThatMarshalsItself(t *testing.T) {
	g, value, l := serving(spelled{})
	kit.SpawnMany(l.w, 2, Trap{})
	value.Who = g.spawn(Hero{})
	g.tick(l)
	assert.Equal(t, l.hero(value.Who).ID, received[spelled](l).Who)
	assert.NotEqual(t, value.Who, received[spelled](l).Who)
}

func TestStepsRoundAndHoldBackSmallChanges(t *testing.T) {
	type stepped struct {
		Near   float64             `entity:"step=0.01"`
		Others []float32           `entity:"step=5"`
		ByKey  map[float64]float64 `entity:"step=1"`
	}
	inf := float32(math.Inf(1))
	g, value, l := serving(stepped{0.574, []float32{-13, inf, 3e38}, map[float64]float64{0.5: 1.4}})
	g.tick(l)
	assert.Equal(t, stepped{0.57, []float32{-15, inf, 3e38}, map[float64]float64{0.5: 1}}, received[stepped](l))
	idle := g.tick(l)
	value.Near = 0.5749
	assert.Equal(t, idle, g.tick(l))
	value.Near = math.NaN()
	g.tick(l)
	assert.True(t, math.IsNaN(received[stepped](l).Near))
}

func TestTagsAreChecked(t *testing.T) {
	type (
		hidden struct {
			store.Entity `entity:"private"`
		}
		whole struct {
			N int `entity:"step=1"`
		}
		still struct {
			X float64 `entity:"step=0"`
		}
		fine struct {
			X float64 `entity:"private,step=0.5"`
		}
	)
	kit.Panics(t, func() { store.Of[hidden](store.NewWorld()) }, "leave it out of Peer.See")
	kit.Panics(t, func() { store.Of[holder[whole]](store.NewWorld()) }, "Value.N: step= rounds floats, and int holds none")
	kit.Panics(t, func() { store.Of[holder[still]](store.NewWorld()) }, "as in step=0.01")
	assert.Equal(t, "private,step=0.5", fragment.Tags{Private: true, Step: 0.5}.String())
	g, _, _ := serving(map[fine]int{})
	kit.Fails(t, g.server.Update(), "replica.Server.Update", "two keys could become one")
}

func TestPrivateReachesThroughAnEmbeddedStruct(t *testing.T) {
	type Purse struct {
		Wallet *Wallet `entity:"sidecar"`
		Debt   *int    `entity:"column"`
		Shown  bool    `entity:"nosync"`
	}
	type Banker struct {
		store.Entity
		Purse `entity:"private"`
	}
	g := newGame()
	id, l := store.Spawn(g.w, Banker{Purse: Purse{&Wallet{5}, new(7), false}}).ID(), g.watch()
	bankers := store.Of[Banker](l.w)
	l.peer.Own(id)
	g.tick(l)
	assert.Equal(t, Purse{&Wallet{5}, new(7), false}, bankers.First().Purse)
	bankers.First().Shown = true
	l.peer.Own() // which acts at once, with no Update
	l.drain()
	assert.Equal(t, Purse{nil, new(0), true}, bankers.First().Purse)
}

func TestSightMayNameWhatTheNextUpdateFinds(t *testing.T) {
	g := newGame()
	l := g.join()
	assert.Empty(t, l.next(), "before the first Update")
	g.tick(l)
	parent, child := g.spawn(Hero{}), g.spawn(Hero{})
	must(g.w.SetParent(child, parent))
	list := []store.ID{parent, parent, {}}
	l.peer.See(list)
	list[0], list[1] = child, child
	l.drain()
	assert.Zero(t, l.w.Len())
	g.tick(l)
	assert.Equal(t, 1, l.w.Len())
	assert.NotNil(t, l.hero(parent))
	assert.Equal(t, []uint64{2, 2}, []uint64{l.client.Complete(), l.client.Tick(l.hero(parent).ID)})
}

func TestTheClientsOwnWritesLastUntilTheEntityChanges(t *testing.T) {
	g := newGame()
	foe, friend := g.spawn(Hero{}), g.spawn(Hero{})
	id := g.spawn(Hero{Name: "ann", Target: foe, Friends: []store.Ref[Hero]{store.RefTo[Hero](friend)}, Mount: &Mount{Speed: 1}, Skills: map[string]int{"bow": 1}})
	l := g.join()
	l.peer.See([]store.ID{id})
	must(g.server.Update())
	l.deliver() // and no ack, so it will be sent again
	h, effect := l.hero(id), store.Spawn(l.w, Trap{}).ID()
	h.Name, h.Sprite, h.Mount.Sprite, h.Skills["bow"], h.Friends[0] = "predicted", 7, 8, 9, store.RefTo[Hero](effect)
	for range 200 {
		must(g.server.Update())
		l.deliver()
	}
	l.peer.See([]store.ID{id, foe})
	g.hero(id).Stash = []string{"which this peer is not to hear of"}
	g.tick(l)
	h = l.hero(id)
	assert.Equal(t, []any{"predicted", l.hero(foe).ID, effect}, []any{h.Name, h.Target, h.Friends[0].ID()})

	g.hero(id).Flags = 1
	g.tick(l)
	h = l.hero(id)
	assert.Equal(t, []any{"ann", 1, 7, 8, store.ID{}}, []any{h.Name, h.Skills["bow"], h.Sprite, h.Mount.Sprite, h.Friends[0].ID()})

	l.w.Despawn(l.hero(foe).ID)
	g.tick(l)
	assert.Zero(t, l.client.Local(foe))
	g.hero(foe).Name = "back"
	g.tick(l)
	assert.Equal(t, "back", store.Get[Hero](l.w, l.hero(id).Target).Name)
}

func TestHooksSeeWholeEntitiesThatAreLinked(t *testing.T) {
	g := newGame()
	a, b := g.spawn(Hero{Name: "a"}), g.spawn(Hero{Name: "b", Mount: &Mount{}})
	g.hero(a).Target = b
	must(g.w.SetParent(a, b))
	l := g.watch()
	var log []string
	reflectq.OnAdd(l.w, func(id store.ID, h *Hero) {
		if target := store.Get[Hero](l.w, h.Target); target != nil {
			log = append(log, fmt.Sprint(h.Name, " aims at ", target.Name, " ", l.w.Parent(id) == target.ID))
		}
		kit.Panics(t, l.client.Reset, "from a hook")
	})
	reflectq.OnRemove(l.w, func(id store.ID, h *Hero) { log = append(log, fmt.Sprint(h.Name, " was ", l.client.Remote(id))) })
	reflectq.OnAdd(l.w, func(store.ID, *Mount) { log = append(log, "mounted") })
	g.tick(l)
	l.peer.See([]store.ID{a})
	g.tick(l)
	assert.ElementsMatch(t, []string{"a aims at b true", "mounted", "b was 1v1"}, log)
	assert.Zero(t, l.hero(a).Target)
	assert.Zero(t, l.w.Parent(l.hero(a).ID))
}

func TestAHookThatPanicsLosesNothing(t *testing.T) {
	g := newGame()
	kit.SpawnMany(g.w, 5, Hero{Name: "x"})
	l, calls := g.watch(), 0
	reflectq.OnAdd(l.w, func(store.ID, *Hero) {
		if calls++; calls == 2 {
			panic("bug")
		}
	})
	kit.Panics(t, func() { g.tick(l) }, "bug")
	g.tick(l)
	assert.Equal(t, []int{5, 5}, []int{calls, l.w.Len()})
	require.NoError(t, l.w.Check())
}

func TestSeveralServersFeedOneWorld(t *testing.T) {
	east, west, w := newGame(), newGame(), newWorld()
	id := east.spawn(Hero{Name: "east"})
	require.Equal(t, id, west.spawn(Hero{Name: "west"}))
	a, b := connect(east.server, w), connect(west.server, w)
	a.peer.SeeAll()
	b.peer.SeeAll()
	east.tick(a)
	west.tick(b)
	assert.Equal(t, "east west", a.hero(id).Name+" "+b.hero(id).Name)
	assert.Zero(t, a.client.Remote(b.hero(id).ID))

	must(east.server.Update())
	late := slices.Clone(a.next())
	kit.Fails(t, b.client.Receive(late), "replica.Client.Receive", "another Peer")
	assert.ErrorIs(t, b.client.Receive(late), replica.ErrOtherPeer)
	kit.Fails(t, b.peer.Ack(a.client.AppendAck(nil)), "replica.Peer.Ack", "another Peer")
	kit.Fails(t, a.peer.Ack(late), "wrong kind")
	kit.Fails(t, replica.NewClient(newWorld()).Receive(late), "has had another Client")
	a.client.Reset()
	kit.Fails(t, a.client.Receive(late), "before a Reset")
	assert.Equal(t, 1, w.Len())
	assert.Zero(t, a.client.Complete())
}

func TestAFailedUpdateIsNoTick(t *testing.T) {
	g := newGame()
	first, doomed, last := g.spawn(Hero{}), g.spawn(Hero{}), g.spawn(Hero{})
	l := g.watch()
	g.tick(l)
	g.hero(first).Name, g.hero(last).Brain = "changed", func() {}
	g.w.Despawn(doomed)
	kit.Fails(t, g.server.Update(), "replica_test.Hero 2v1", "func()")
	assert.Zero(t, l.drain())
	assert.Equal(t, uint64(1), g.server.Tick())
	g.hero(last).Brain = nil
	g.tick(l)
	assert.Equal(t, []any{"changed", 2}, []any{l.hero(first).Name, l.w.Len()})
}

func TestASmallChangeInALargeValueIsASmallPacket(t *testing.T) {
	type large struct {
		Tiles  [64 << 10]byte
		Height []float32
		Counts []int
		Names  []string
		Lookup map[int]int
	}
	random, v := rand.New(rand.NewPCG(1, 2)), large{Lookup: map[int]int{}}
	for i := range 5000 {
		v.Height, v.Counts, v.Names, v.Lookup[i] = append(v.Height, random.Float32()), append(v.Counts, random.IntN(3)), append(v.Names, fmt.Sprint(random.Int())), i
	}
	g, value, l := serving(v)
	assert.Greater(t, g.tick(l), 64<<10)
	for _, acked := range []bool{true, false} {
		if !acked { // a new client, from which no ack has come yet
			l = g.watch()
			store.Of[holder[large]](l.w)
			l.deliver()
		}
		for name, change := range map[string]func(){
			"a byte":     func() { value.Tiles[40_000]++ },
			"both ends":  func() { value.Tiles[0]++; value.Names[len(value.Names)-1] += "x" },
			"longer":     func() { value.Counts[10] += 1000; value.Counts[4000] += 1e6; value.Height[9]++ },
			"a queue":    func() { value.Height = append(value.Height[1:], 2) },
			"an insert":  func() { value.Names = slices.Insert(value.Names, 77, "new") },
			"a long cut": func() { value.Names = slices.Delete(value.Names, 100, 900) },
			"an entry":   func() { value.Lookup[-random.IntN(1000)] = 1; delete(value.Lookup, random.IntN(1000)) },
		} {
			change()
			before := l.bytes
			must(g.server.Update())
			if l.deliver(); acked {
				l.acknowledge()
			}
			assert.Less(t, l.bytes-before, 120, name)
			require.True(t, assert.ObjectsAreEqual(*value, received[large](l)), name)
		}
	}
}

func TestOwnedEntitiesGoFirstAndNothingStarves(t *testing.T) {
	for _, owned := range []int{1, 60} {
		g := newGame()
		all := kit.SpawnMany(g.w, 200, Hero{})
		chest := store.Spawn(g.w, Chest{}).Get(g.w)
		l := g.watch()
		l.packet = l.packet[:200]
		l.peer.Own(all[200-owned:]...)
		for tick := range 1500 {
			for _, id := range all {
				g.hero(id).Position.X++
			}
			for i := range chest.Tiles {
				chest.Tiles[i] = byte(tick * i)
			}
			must(g.server.Update())
			must(l.client.Receive(l.next())) // one packet for each tick
			if l.acknowledge(); owned == 1 {
				require.Equal(t, g.server.Tick(), l.client.Tick(l.hero(all[199]).ID))
			}
		}
		assert.Equal(t, 201, l.w.Len())
		assert.Greater(t, l.client.Complete(), uint64(1000), "%d owned", owned)
	}
}

func TestALargeEntityThatKeepsChangingGetsThroughLoss(t *testing.T) {
	g, value, l := serving([20_000]byte{})
	random := rand.NewChaCha8([32]byte{})
	for range 100 {
		_, _ = random.Read(value[:])
		must(g.server.Update())
		for packet := l.next(); len(packet) > 0; packet = l.next() {
			if random.Uint64()%10 >= 3 {
				must(l.client.Receive(packet))
			}
		}
		l.acknowledge()
	}
	assert.Greater(t, l.client.Tick(store.Of[holder[[20_000]byte]](l.w).First().ID), uint64(90))
}

func TestMemoryIsBoundedWithoutAcks(t *testing.T) {
	g := newGame()
	all := kit.SpawnMany(g.w, 100, Hero{})
	chest, l := store.Spawn(g.w, Chest{}).ID(), g.watch()
	play := func(ticks int) int {
		for tick := range ticks {
			g.w.Despawn(all[tick%100])
			all[tick%100] = g.spawn(Hero{Name: strings.Repeat("x", 50)})
			for _, id := range all {
				g.hero(id).Position.X++
			}
			store.Get[Chest](g.w, chest).Tiles[tick%1000]++
			g.w.Flush()
			must(g.server.Update())
			l.deliver()
			require.Equal(t, g.server.Tick(), l.client.Tick(l.hero(all[0]).ID))
		}
		return kit.HeapBytes()
	}
	warm := play(400)
	assert.Less(t, play(1200)-warm, 500_000)
	assert.Equal(t, 101, l.w.Len())
	assert.Equal(t, g.server.Tick(), l.client.Complete())
}

func TestMaxBytesBoundsTheClient(t *testing.T) {
	g := newGame()
	l := g.watch(snapshot.MaxBytes(100_000))
	for range 300 { // what comes and goes does not add up
		id := store.Spawn(g.w, Chest{Log: make([]int32, 100)}).ID()
		g.tick(l)
		g.w.Despawn(id)
	}
	kit.SpawnMany(g.w, 1000, Hero{})
	kit.Panics(t, func() { g.tick(l) }, "over 100000 bytes", "snapshot.MaxBytes")
	assert.Less(t, l.w.Len(), 300)
}

func TestLeaveAndMisuse(t *testing.T) {
	g := newGame()
	store.Spawn(g.w, Chest{})
	l := g.watch()
	require.NoError(t, l.peer.Ack(l.client.AppendAck(nil)), "the ack of a client that has had nothing")
	kit.Fails(t, l.peer.Ack(nil), "damaged")
	kit.Panics(t, func() { l.peer.Next(make([]byte, 199)) }, "at least 200")
	must(g.server.Update())
	l.deliver()
	l.peer.Leave()
	l.peer.Leave()
	assert.Zero(t, g.tick(l))
}

func TestWhatChangedWhileItsSubjectWasHiddenArrivesWithIt(t *testing.T) {
	g := newGame()
	foe := g.spawn(Hero{})
	id := g.spawn(Hero{Threat: map[store.ID]int{foe: 1}, Friends: []store.Ref[Hero]{store.RefTo[Hero](foe), {}}})
	l := g.watch()
	g.tick(l)
	l.peer.See([]store.ID{id})
	must(g.server.Update())
	l.next() // which is lost
	g.hero(id).Threat[foe] = 2
	slices.Reverse(g.hero(id).Friends)
	must(g.server.Update())
	l.next()
	l.peer.SeeAll()
	g.tick(l)
	local := l.hero(foe).ID
	assert.Equal(t, map[store.ID]int{local: 2}, l.hero(id).Threat)
	assert.Equal(t, []store.Ref[Hero]{{}, store.RefTo[Hero](local)}, l.hero(id).Friends)
}

func TestHooksOfSidecarsComeLastAndSurviveAPanic(t *testing.T) {
	g := newGame()
	id, l := g.spawn(Hero{}), g.watch()
	l.peer.Own(id)
	g.tick(l)
	reflectq.OnAdd(l.w, func(store.ID, *Wallet) { panic("the target is " + store.Get[Hero](l.w, l.hero(id).Target).Name) })
	sidecar.Attach(g.w, id, Wallet{})
	sidecar.Attach(g.w, id, Mount{})
	target := g.spawn(Hero{Name: "new"})
	g.hero(id).Target = target
	kit.Panics(t, func() { g.tick(l) }, "the target is new")
	g.tick(l)
	assert.NotNil(t, l.hero(id).Mount)
}

func TestKeysThatWouldBecomeOneAreRefused(t *testing.T) {
	type key struct {
		Sent float64
		Kept int `entity:"nosync"`
	}
	g, value, l := serving(map[key]int{{math.NaN(), 0}: 1, {math.NaN(), 1}: 2})
	g.tick(l)
	assert.Len(t, received[map[key]int](l), 2)
	*value = map[key]int{{1, 1}: 1, {1, 2}: 2}
	kit.Fails(t, g.server.Update(), "differ only in what is not saved or sent")
}

type stamp struct {
	Text  string
	Cache int `entity:"nosave"`
}

func (s stamp) MarshalText() ([]byte, error) { return []byte(s.Text), nil }
func (s *stamp) UnmarshalText(text []byte) error {
	s.Text = string(text)
	return nil
}

func TestTheEndsMayDifferInWhatIsNotSent(t *testing.T) {
	type (
		item  struct{ N int }
		drawn struct {
			N    int
			Glow float64 `entity:"nosync"`
		}
		sent struct {
			A, B  []item
			Stamp stamp
			X     float64
		}
		kept struct {
			A     []item
			B     []drawn
			Stamp stamp
			X     float64
		}
		stepped[T any] struct {
			Inner T `entity:"step=1"`
		}
	)
	g, value, _ := serving(stepped[sent]{sent{B: []item{{1}}}})
	l := g.watch()
	mine := store.Of[holder[stepped[kept]]](l.w)
	g.tick(l)
	mine.First().Value.Inner.B[0].Glow, mine.First().Value.Inner.Stamp.Cache = 0.5, 7
	value.Inner.B[0].N, value.Inner.Stamp.Text = 2, "new"
	g.tick(l)
	assert.Equal(t, kept{B: []drawn{{2, 0.5}}, Stamp: stamp{"new", 7}}, mine.First().Value.Inner)
}

// A badge leaves its token out of what it marshals.
type badge struct {
	Weight float64
	token  string
}

func (b badge) MarshalText() ([]byte, error) { return fmt.Append(nil, b.Weight), nil }

func (b *badge) UnmarshalText(text []byte) error {
	_, err := fmt.Sscan(string(text), &b.Weight)
	return err
}

func TestAStepSendsOnlyWhatATypeMarshals(t *testing.T) {
	type inner struct {
		X     float64
		Badge badge
		Home  netip.Addr
	}
	type stepped struct {
		Inner inner   `entity:"step=0.01"`
		List  []inner `entity:"step=0.01"`
	}
	home := netip.MustParseAddr("10.0.0.1")
	sent, want := inner{1.234, badge{1.234, "secret"}, home}, inner{1.23, badge{Weight: 1.234}, home}
	g, _, l := serving(stepped{sent, []inner{sent}})
	g.tick(l)
	assert.Equal(t, stepped{want, []inner{want}}, received[stepped](l))
}

func TestEveryNaNArrivesAsOne(t *testing.T) {
	type floats struct {
		Plain   float64
		Listed  []float64
		Rounded float64 `entity:"step=0.5"`
	}
	odd := math.Float64frombits(0xfff8_0000_0000_0abc)
	g, _, l := serving(floats{odd, []float64{odd}, odd})
	g.tick(l)
	got := received[floats](l)
	for _, f := range []float64{got.Plain, got.Listed[0], got.Rounded} {
		assert.Equal(t, math.Float64bits(math.NaN()), math.Float64bits(f))
	}
}
