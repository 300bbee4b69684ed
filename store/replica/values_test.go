package replica_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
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
