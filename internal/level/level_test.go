package level

import (
	"image/color"
	"io"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/save/read"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

func TestAPathIsTakenAsPeopleTypeIt(t *testing.T) {
	for _, typed := range []string{"a/b.json", "./a/b.json", "/a//b.json", `a\b.json`, "a/c/../b.json"} {
		assert.Equal(t, "a/b.json", cleanPath(typed))
	}
}

func TestALabelIsAnyTextButAnID(t *testing.T) {
	for text, want := range map[string]bool{"guard": true, "12": true, "v3": true, "12v3x": true, "12v3": false, "": false} {
		assert.Equal(t, want, isLabel(jsonc.Token{Form: jsonc.String, Text: text}), text)
	}
	assert.False(t, isLabel(jsonc.Token{Form: jsonc.Number, Text: "12"}))
}

func TestAColourIsReadAsCSSHasIt(t *testing.T) {
	assert.Equal(t, color.NRGBA{0xff, 0x88, 0, 0xff}, parseColour("#f80"))
	assert.Equal(t, color.NRGBA{0xff, 0x80, 0, 0x40}, parseColour("#FF800040"))
	for _, text := range []string{"f80", "#f8", "#ff800", "#ggg", "red"} {
		assert.ErrorContains(t, fault.Catch(func() { parseColour(text) }), "not a colour", text)
	}
}

func TestAKeyIsASavedNameThenAJSONNameThenEitherWithGaps(t *testing.T) {
	typ := plan.For[struct {
		MaxHealth int
		Armour    int `json:"ac"`
		AC        int
		Speed     int `json:"pace"`
		Secret    int `entity:"nosave"`
		Hint      int `json:"secret"`
	}]()
	for key, want := range map[string]string{"max_health": "MaxHealth", "ac": "AC", "PACE": "Speed", "p-a ce": "Speed", "secret": "Hint"} {
		assert.Equal(t, want, findRoute(typ, key).Field(typ).Name, key)
	}
	assert.Nil(t, findRoute(typ, "health"))
}

func TestAMembersOwnLabelsComeBeforeItsPrefabs(t *testing.T) {
	type thing struct{ store.Entity }
	w := store.NewWorld()
	store.Of[thing](w)
	loader := read.NewLoader((*world.World)(w), option.Gather[option.Option]("test", nil))
	defer loader.Close()
	files := fstest.MapFS{
		"belt": {Data: []byte(`{"entities": {"thing": [{"$children": {"thing": [{"ID": "knife"}]}}]}}`)},
		"hero": {Data: []byte(`{"entities": {"thing": [{"$children": {"thing": [{"ID": "knife"}, {"ID": "belt", "$like": "belt"}]}}]}}`)},
	}
	open := func(name string) (io.ReadCloser, error) { return files.Open(name) }
	contents, labels := Read(loader, loader.OpenJSON(`{"entities": {"thing": [{"ID": "h", "$like": "hero", "$children": {"thing": [
		{"ID": "belt", "$children": {"thing": [{"ID": "knife", "$disabled": true}]}}]}}]}}`), Source{Open: open})
	assert.Equal(t, []ids.ID{labels.Known["h/belt/knife"]}, contents.Disabled)
	assert.NotEqual(t, labels.Known["h/belt/knife"], labels.Known["h/knife"])
}
