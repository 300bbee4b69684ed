package snapshot_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"image/color"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

type (
	Element int
	Span    struct{ Low, High int }
	Tint    color.RGBA
	Stats   struct{ MaxArmour int }

	Sign struct {
		store.Entity
		Stats
		EditorID  int `json:"id"`
		MaxHealth int
		Health    int `json:"hp,omitempty"`
		Delay     struct{ time.Duration }
		Pauses    map[time.Duration]time.Duration
		Colour    color.RGBA
		Glass     color.NRGBA
		Deep      color.NRGBA64
		Tint      Tint
		Element   Element
		Weak      map[Element][]Element
		Spans     []Span
	}
)

func (e *Element) UnmarshalText(text []byte) error {
	if *e = Element(slices.Index([]string{"air", "fire", "ice"}, string(text))); *e < 0 {
		return errors.New("no such element")
	}
	return nil
}

func (s *Span) UnmarshalJSON(data []byte) error {
	var form struct{ From, Count int }
	err := json.Unmarshal(data, &form)
	*s = Span{form.From, form.From + form.Count}
	return err
}

const typedLevel = `/* A sign. The comment is longer than the start of the file that tells its format. */
{"entities": {"Sign": [{
  "ID": "sign", "id": 7, "max_health": 9, "hp": 8, "Max Armour": 2, // "Colour": 1,
  "Delay": "1.5s", "Pauses": {"1m": "5ns", "6ns": "1h"},
  "Colour": "#ff800080", "Glass": "#F808", "Deep": "#ff800080", "Tint": "#ff8000",
  "Element": "ice", "Weak": {"fire": ["air", 2,],},
  "Spans": [{"Low": 1, "High": 2}, {"From": 3, /* then */ "Count": 4,}, [5, 6]],
}]}} // the end`

func TestALevelMayBeTypedAsADesignerWould(t *testing.T) {
	for _, options := range [][]snapshot.Option{nil, {snapshot.SkipUnknown(func(path string) { t.Error("skipped", path) })}} {
		w := store.NewWorld()
		signs := store.Of[Sign](w)
		require.NoError(t, snapshot.Load(strings.NewReader(typedLevel), w, options...))
		assert.Equal(t, Sign{
			signs.First().Entity, Stats{2}, 7, 9, 8, struct{ time.Duration }{1500 * time.Millisecond},
			map[time.Duration]time.Duration{time.Minute: 5, 6: time.Hour},
			color.RGBA{0x80, 0x40, 0, 0x80}, color.NRGBA{0xff, 0x88, 0, 0x88}, color.NRGBA64{0xffff, 0x8080, 0, 0x8080}, Tint{0xff, 0x80, 0, 0xff},
			2, map[Element][]Element{1: {0, 2}}, []Span{{1, 2}, {3, 7}, {5, 6}},
		}, *signs.First())

		var file bytes.Buffer
		before := hash(t, w)
		require.NoError(t, errors.Join(snapshot.SaveJSON(&file, w), snapshot.Load(&file, w, options...)))
		assert.Equal(t, before, hash(t, w))
	}
}

func TestShorthandsThatAreWrong(t *testing.T) {
	for fields, want := range map[string]string{
		`"Element": "mud"`:                  "column 36: Sign.Element: unmarshalling a snapshot_test.Element: no such element",
		`"Spans": [{"From": "x"}]`:          "column 35: Sign.Spans: unmarshalling a snapshot_test.Span",
		`"Colour": "orange"`:                `"orange" is not a colour`,
		`"Colour": "#ff800"`:                `"#ff800" is not a colour`,
		`"Tint": "#ff800080"`:               "no telling whether a snapshot_test.Tint has its alpha multiplied in",
		`"max-health": 1, "max_health": 2`:  "MaxHealth is given twice",
		`"Weak": [,]`:                       "expected a value",
		`"MaxHealth": 1 # a comment, maybe`: "a comment begins with // or /*",
	} {
		w := store.NewWorld()
		store.Of[Sign](w)
		kit.Fails(t, loadText(w, `{"entities": {"Sign": [{`+fields+`}]}}`), want)
	}
}

func TestAFieldThatIsGoneFromASaveLandsInNoOther(t *testing.T) {
	w := store.NewWorld()
	signs := store.Of[Sign](w)
	text := `{"entities": {"Sign": [{"ID": "0v1", "HP": 3, "Health": 4, "Spans": [{"Low": 1, "Step": 2}]}]}, "slots": {"count": 1}}`
	require.NoError(t, snapshot.Load(strings.NewReader(text), w, snapshot.SkipUnknown(nil)))
	assert.Equal(t, []any{4, []Span{{Low: 1}}}, []any{signs.First().Health, signs.First().Spans})
}

func TestDefaultsFillWhatAFileLacks(t *testing.T) {
	type Item struct {
		Name  string
		Worth int
		Icon  string `entity:"nosave"`
	}
	type Before struct {
		store.Entity `entity:"name=Trader"`
		Items        []struct{ Name string }
		Tags         []string
		Mount        *struct{} `entity:"sidecar"`
	}
	type Trader struct {
		store.Entity
		Items         []Item
		Tags, Friends []string
		Mount         *Mount  `entity:"sidecar"`
		Vigour        *Vigour `entity:"column"`
		Spare         Vigour
	}
	friends := []string{"mule"}
	options := []snapshot.Option{
		snapshot.Default(Item{Worth: 5, Icon: "box"}), snapshot.Default(Mount{2}), snapshot.Default(Vigour{3, 3}),
		snapshot.Default(Trader{Tags: []string{"new"}, Friends: friends, Spare: Vigour{Max: 1}}),
	}
	friends[0] = "changed since"
	old := store.NewWorld()
	store.Spawn(old, Before{Items: []struct{ Name string }{{"axe"}}, Mount: &struct{}{}})
	store.Spawn(old, Before{})
	for _, save := range []func(io.Writer, *store.World) error{snapshot.Save, snapshot.SaveJSON} {
		w, from := store.NewWorld(), old
		traders := store.Of[Trader](w)
		for range 2 { // the second time the types are the same
			var file bytes.Buffer
			require.NoError(t, errors.Join(save(&file, from), snapshot.Load(&file, w, options...)))
			all := slices.Collect(traders.All())
			assert.Equal(t, Trader{all[0].Entity, []Item{{"axe", 5, "box"}}, nil, []string{"mule"}, &Mount{2}, &Vigour{3, 3}, Vigour{Max: 1}}, *all[0])
			assert.Nil(t, all[1].Mount)
			assert.NotSame(t, &all[0].Friends[0], &all[1].Friends[0])
			from = w
		}
	}
	kit.Panics(t, func() { snapshot.Default(&Mount{}) }, "pass the value itself")
	kit.Panics(t, func() { snapshot.Labels(nil) }, "the map is nil")
}
