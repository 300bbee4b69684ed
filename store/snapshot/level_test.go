package snapshot_test

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

const level = `{
  "entities": {
    "Player": [
      {"Name": "zoë", "Position": {"X": 3}, "Rival": "1v1", "Mount": {"Speed": 2}},
      {"ID": "1v1", "Name": "bob", "Rival": "0v1"},
      {}
    ]
  }
}`

func loadText(w *store.World, text string) error { return snapshot.Load(strings.NewReader(text), w) }

func TestLevelTypedByHand(t *testing.T) {
	w := knowing()
	require.NoError(t, loadText(w, level))
	require.NoError(t, w.Check())
	zoe := store.Of[Player](w).First()
	assert.Equal(t, []any{fragment.Name("zoë"), Position{X: 3}, Mount{2}}, []any{zoe.Name, zoe.Position, *zoe.Mount})
	kit.SpawnMany(w, 10, Player{})
	assert.Nil(t, zoe.Rival.Get(w).Rival.Get(w), "a reference to nobody must not come to life")
}

func TestLevelAsEditorsSaveIt(t *testing.T) {
	inUTF16 := func(order binary.AppendByteOrder, text string) (data []byte) {
		for _, unit := range utf16.Encode([]rune(text)) {
			data = order.AppendUint16(data, unit)
		}
		return data
	}
	clean := knowing()
	require.NoError(t, loadText(clean, level))
	keys := regexp.MustCompile(`"\w+":`)
	for name, text := range map[string]string{
		"byte-order mark":  "\ufeff" + level,
		"CRLF":             strings.ReplaceAll(level, "\n", "\r\n"),
		"UTF-16LE":         string(inUTF16(binary.LittleEndian, "\ufeff"+level)),
		"UTF-16BE":         string(inUTF16(binary.BigEndian, "\ufeff"+level)),
		"lower case":       keys.ReplaceAllStringFunc(level, strings.ToLower),
		"upper case":       keys.ReplaceAllStringFunc(level, strings.ToUpper),
		"escapes":          strings.ReplaceAll(level, "ë", `\u00EB`),
		"spelled numbers":  strings.ReplaceAll(level, `"X": 3}`, `"X": 0.3e1}, "Flags": 0.0`),
		"space before all": strings.Repeat("\n", 100) + level,
	} {
		w := knowing()
		require.NoError(t, loadText(w, text), name)
		assert.Equal(t, hash(t, clean), hash(t, w), name)
	}
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		kit.Fails(t, loadText(knowing(), string(inUTF16(order, level))), "UTF-16", "byte-order mark")
	}
}

func TestBadLevelGetsLineColumnAndCause(t *testing.T) {
	players := func(list string) string { return "{\"entities\": {\"Player\": [\r\n" + list + "]}}" }
	family := func(children string) string {
		return `{"entities": {"Player": [{"ID": "1v1"}, {"ID": "2v1"}, {"ID": "3v1"}]},` + "\n" + `"children": {` + children + "}}"
	}
	for text, want := range map[string]string{
		players(`{"Name": "é", "name": "b"}`):                            "line 2, column 15: Player.name: duplicate key",
		players(`{"ID": "1v1"}, {"ID": "1v2"}`):                          "line 2, column 23: Player.ID: duplicate ID",
		players(`{"ID": "1v0"}`):                                         "generations begin at 1",
		players(`{"ID": 7}`):                                             "ID is the entity's own",
		players(`{"ID": "4000000000v1"}`):                                "far beyond",
		players(`{"Nome": "a"}`):                                         "line 2, column 2: Player.Nome: unknown field (did you mean \"Name\"?); use one of (Flags, Name",
		players(`{"\u001b[2J": 1}`):                                      `Player."\x1b[2J": unknown field`,
		players(`{"Flags": -1}`):                                         "line 2, column 11: Player.Flags: the number -1 does not fit",
		players(`{"Flags": 1e999999999}`):                                "does not fit",
		players(`{"Flags": 1e-999999999}`):                               "does not fit",
		players(`{"Position": {"X": "1,5"}}`):                            "Player.Position.X: expected a number",
		players(`{"Position": {"X": null}}`):                             "expected a number, but found null",
		"# a level\n{}":                                                  "begins with '#'",
		players(`{"Name": "a",,}`):                                       "line 2, column 14: expected a key in double quotes",
		players(`{"Name": bob}`):                                         "text goes in double quotes",
		players(`{"Name": "zo` + "\xeb" + `"}`):                          "line 2, column 13: the text is not valid UTF-8",
		players(`{"Name": "C:\users"}`):                                  "not a valid escape",
		players(`], "player": [`):                                        "line 2, column 4: duplicate key",
		family(`"1v1": ["2v1"], "2v1": ["1v1"]`):                         "line 2, column 38: parent cycle",
		family(`"1v1": ["3v1"], "2v1": ["3v1"]`):                         "3v1 is already a child of 1v1",
		family(`"1v1": ["2v1"], "1v1": ["3v1"]`):                         "duplicate key",
		family(`"1v1": ["9v1"]`):                                         "no entity has that ID",
		`{"entities": {}, "Entities": {}}`:                               "line 1, column 18: duplicate key",
		`{"entities": {}, "childs": {}}`:                                 `line 1, column 18: unknown key "childs"`,
		`{"entities": {"Palyer": []}}`:                                   `unknown type Palyer (did you mean "Player"?)`,
		`{"entities": {}, "pools": [{"Mount": ["1v1", "1v1"]}]}`:         "column 46: duplicate ID",
		`{"entities": {}} {}`:                                            "expected the end of the file",
		`{"future": true, "version": 5}`:                                 "format version 5",
		`{"name": "a package", "private": true}`:                         "not a save or a level",
		`{"entities": {"Oddments": [{"Threat": {"1v1": 1, "1v1": 2}}]}}`: "duplicate key",
		`{"entities": {"Oddments": [{"Level": "high"}]}}`:                "Oddments.Level: unmarshalling",
		`{"entities": {"Oddments": [{"Times": ["noon"]}]}}`:              "is not a time",
	} {
		w := goldenWorld(t)
		before := hash(t, w)
		kit.Fails(t, loadText(w, text), want)
		assert.Equal(t, before, hash(t, w))
	}
	w := holding(struct{ hp, HP int }{})
	kit.Fails(t, loadText(w, `{"entities": {"Holder": [{"Value": {"Hp": 1}}]}}`), "could mean hp or HP")
}

func TestEmbeddedFieldsMayBeTypedEitherWay(t *testing.T) {
	type health struct{ fragment.Gauge[int] }
	for _, fields := range []string{
		`"Flags": 1, "Value": {"Gauge": {"Value": 2, "Max": 3}}`, `"Entity": {"Flags": 1}, "Value": {"value": 2, "Max": 3}`,
	} {
		w := holding(health{})
		require.NoError(t, loadText(w, `{"entities": {"Holder": [{`+fields+`}]}}`))
		got := store.Of[holder[health]](w).First()
		assert.Equal(t, "1 {{2 3}}", fmt.Sprint(got.Flags, got.Value))
	}
	for _, twice := range []string{`"Gauge": {}, "Max": 1`, `"Max": 1, "Gauge": {}`, `"Max": 1, "Max": 2`} {
		kit.Fails(t, loadText(holding(health{}), `{"entities": {"Holder": [{"Value": {`+twice+`}}]}}`), "duplicate key")
	}
}

func TestReferenceToNobodyStaysDeadWithoutACountOfSlots(t *testing.T) {
	w := knowing()
	require.NoError(t, loadText(w, `{"entities": {"Player": [{"Rival": "0v1"}]}, "slots": {}}`))
	assert.Nil(t, store.Of[Player](w).First().Rival.Get(w))
}
