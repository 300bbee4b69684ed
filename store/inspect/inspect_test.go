package inspect_test

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/inspect"
)

type (
	Position = fragment.Position
	Mount    struct{ Speed int }
	Player   struct {
		store.Actor
		Rival store.Ref[Player]
		gold  int
		Mount *Mount `entity:"sidecar"`
	}
	holder[V any] struct {
		store.Entity
		Value V
	}
	ring struct{ Next *ring }
	loud int
)

func (loud) String() string { return "a\x1b[2Jb" }

func valueText[V any](v V) string {
	w := store.NewWorld()
	h := store.Spawn(w, holder[V]{})
	h.Get(w).Value = v
	_, text, _ := strings.Cut(inspect.Entity(w, h.ID()), "Value:")
	return strings.TrimSpace(text)
}

func TestValues(t *testing.T) {
	cycle, nest, table := &ring{}, make([]any, 1), map[string]any{}
	cycle.Next, nest[0], table["self"] = cycle, nest, table
	for want, got := range map[string]string{
		`&{Next: … (cycle)}`:                            valueText(cycle),
		`[([]interface {}) … (cycle)]`:                  valueText(nest),
		`{"self": (map[string]interface {}) … (cycle)}`: valueText(table),
		`{-1: "a", 2: "b", 10: "c"}`:                    valueText(map[int]string{10: "c", 2: "b", -1: "a"}),
		`{NaN: 1, NaN: 2}`:                              valueText(map[float64]int{math.NaN(): 2, math.NaN(): 1}),
		`"a\nb\x1b[31m\xff\u202e"`:                      valueText("a\nb\x1b[31m\xff\u202e"),
		`3 (a\x1b[2Jb)`:                                 valueText(loud(3)),
		`2026-01-02T03:04:05Z`:                          valueText(time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)),
		`{f: func(), c: nil, z: (1+2i)}`: valueText(struct {
			f func()
			c chan int
			z complex64
		}{f: func() {}, z: 1 + 2i}),
		`[none, 9v9 (dead)]`:                           valueText([]store.ID{{}, store.ID(ids.New(9, 9))}),
		`*store.World (holds a lock, so not followed)`: valueText(store.NewWorld()),
	} {
		assert.Equal(t, want, got)
	}
}

func TestHugeValuesAreShortenedAndSaySo(t *testing.T) {
	wide, big := any(0), map[int]int{}
	for range 40 {
		wide = slices.Repeat([]any{wide}, 30)
	}
	for i := range 10_000 {
		big[i] = i
	}
	for want, got := range map[string]string{
		"… and 999968 more":         valueText(make([]byte, 1_000_000)),
		`é"… (200001 bytes in all)`: valueText("a" + strings.Repeat("é", 100_000)),
		"a map of 10000 entries":    valueText(big),
		"too deep":                  valueText(wide),
	} {
		assert.Contains(t, got, want)
		assert.Less(t, len(got), 200_000)
	}

	w := store.NewWorld()
	e := kit.SpawnMany(w, 1000, store.Entity{})
	for _, child := range e[1:] {
		require.NoError(t, w.SetParent(child, e[0]))
	}
	assert.True(t, strings.HasSuffix(inspect.Entity(w, e[0]), "store.Entity 50v1\n    … and more"))
}

func TestShadowedFieldsAreShownToo(t *testing.T) {
	type renamed struct {
		Player
		Name string
	}
	w := store.NewWorld()
	text := inspect.Entity(w, store.Spawn(w, renamed{Player{Actor: store.Actor{Name: "inner"}}, "outer"}).ID())
	assert.Contains(t, text, `  Name: "inner"`)
	assert.Contains(t, text, `  .Name: "outer"`)
}

func TestDump(t *testing.T) {
	w := store.NewWorld()
	store.Spawn(w, holder[int]{Value: 4})
	store.Of[Player](w)
	var out strings.Builder
	require.NoError(t, inspect.Dump(&out, w))
	assert.Equal(t, `1 entities
  inspect_test.Player: 0
  inspect_test.holder[int]: 1
  inspect_test.Mount: 0 (sidecar)

inspect_test.holder[int] 0v1
  ID: 0v1
  Flags: 0
  Value: 4
`, out.String())

	reader, writer := io.Pipe()
	require.NoError(t, reader.Close())
	assert.ErrorIs(t, inspect.Dump(writer, w), io.ErrClosedPipe)
	assert.Equal(t, "7v1 (dead)", inspect.Entity(w, store.ID(ids.New(7, 1))))
}

func TestExplain(t *testing.T) {
	type (
		hidden struct {
			store.Entity
			Mount Mount `entity:"noquery"`
		}
		twice struct {
			store.Entity
			A, B Mount
		}
	)
	w := store.NewWorld()
	assert.Contains(t, inspect.Explain[Mount](w), "no entity type yet")
	store.Of[Player](w)
	store.Of[hidden](w)
	store.Of[twice](w)
	store.Of[holder[*Mount]](w)
	store.Of[holder[struct{ Mount }]](w)
	store.Of[holder[struct{ Mount int }]](w)
	for _, want := range []string{
		"Player (0): matches through the sidecar Mount", "hidden by noquery", "panics: inspect_test.twice has more than one",
		"Value is a plain pointer", "Value.Mount is inside a named field", "right name, but its type is int",
	} {
		assert.Contains(t, inspect.Explain[*Mount](w), want)
	}
	assert.Contains(t, inspect.Explain[fmt.Stringer](w), "no: it has no method String")
	assert.Contains(t, inspect.Explain[interface{ Alive() bool }](w), "implements the interface")
	assert.Contains(t, inspect.Explain[*Player](w), "matches as a whole")
	assert.Contains(t, inspect.Explain[store.ID](w), "as every entity does")
	assert.Contains(t, inspect.Explain[**Mount](w), "is not a term")
}

func TestFmtAndSlogShowEveryFieldAndAReadableID(t *testing.T) {
	w := store.NewWorld()
	p := store.Spawn(w, Player{Actor: store.Actor{Name: "ann"}, Rival: store.Spawn(w, Player{}), gold: 5}).Get(w)
	const want = "{Actor:{Entity:{ID:1v1 Flags:0 alive:true} Name:ann Position:{X:0 Y:0}} Rival:0v1 gold:5 Mount:<nil>}"
	assert.Equal(t, want, fmt.Sprintf("%+v", *p))

	var text, structured strings.Builder
	slog.New(slog.NewTextHandler(&text, nil)).Info("hit", "player", p, "id", p.ID)
	assert.Contains(t, text.String(), want+`" id=1v1`)
	slog.New(slog.NewJSONHandler(&structured, nil)).Info("hit", "player", p)
	assert.Contains(t, structured.String(), `{"ID":"1v1","Flags":0,"Name":"ann","Position":{"X":0,"Y":0},"Rival":"0v1","Mount":null}`)
}

func ExampleEntity() {
	w := store.NewWorld()
	bob := store.Spawn(w, Player{Actor: store.Actor{Name: "bob"}})
	ann := store.Spawn(w, Player{Actor: store.Actor{Name: "ann"}, Rival: bob, gold: 5, Mount: &Mount{Speed: 2}})
	squire := store.Spawn(w, store.Actor{Name: "squire"})
	if err := errors.Join(w.SetParent(squire.ID(), ann.ID()), w.SetParent(ann.ID(), bob.ID())); err != nil {
		panic(err)
	}
	fmt.Println(inspect.Entity(w, ann.ID()))
	// Output:
	// inspect_test.Player 1v1 "ann"
	//   ID: 1v1
	//   Flags: 0
	//   Name: "ann"
	//   Position: {X: 0, Y: 0}
	//   Rival: inspect_test.Player 0v1 "bob"
	//   gold: 5
	//   Mount: {Speed: 2} (sidecar)
	//   (parent): inspect_test.Player 0v1 "bob"
	//   (children): [store.Actor 2v1 "squire"]
}

func ExampleExplain() {
	type Score struct{ store.Entity }
	w := store.NewWorld()
	store.Spawn(w, Player{})
	store.Spawn(w, Score{})
	fmt.Println(inspect.Explain[*Position](w))
	// Output:
	// the term *fragment.Position
	//   inspect_test.Player (1): matches through the field Actor.Position
	//   inspect_test.Score (1): no: it has no field of type fragment.Position
}
