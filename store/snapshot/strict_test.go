package snapshot_test

import (
	"bytes"
	"math/big"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

func TestAStringInASaveIsNotTakenForBase64(t *testing.T) {
	refused[[]byte](t, "Gandalf1", "Holder.Value", "expected a list")
	got, err := reloaded[[]byte](t, "Gandalf1", snapshot.Migrate(func(name string) []byte { return []byte(name) }))
	require.NoError(t, err)
	assert.Equal(t, "Gandalf1", string(got))
}

func TestAJSONTagTakesNoKeyOfASave(t *testing.T) {
	type (
		old     struct{ Level int }
		current struct {
			Floor int `json:"level"`
		}
	)
	refused[current](t, old{3}, "Holder.Value.Level", "unknown field")
	got, err := reloaded[current](t, old{3}, snapshot.SkipUnknown(nil))
	require.NoError(t, err)
	assert.Zero(t, got.Floor)
}

func TestASaveHasNoShorthandsAndALevelHasThemAll(t *testing.T) {
	for _, fields := range []string{
		`"max_health": 7`, `"hp": 7`, `"Delay": "1s"`, `"Delay": 5e6`, `"Colour": "#fff"`, `"Element": "ice"`, `"Spans": [[1, 2]]`,
		`"ID": "sign"`, `"$children": {}`, `"$schema": "x"`,
	} {
		entities := `{"entities": {"Sign": [{` + fields + `}]}`
		w := store.NewWorld()
		store.Of[Sign](w)
		assert.NoError(t, loadText(w, entities+`}`), fields)
		kit.Fails(t, loadText(w, entities+`, "slots": {"count": 1}}`), "line 1", "Sign.", `a file without that is read as a level`)
	}
}

func TestSkipUnknownNeverChangesHowAKeyIsMatched(t *testing.T) {
	for slots, want := range map[string]int{``: 7, `, "slots": {"count": 1}`: 0} {
		w, skipped := store.NewWorld(), []string{}
		signs := store.Of[Sign](w)
		text := `{"entities": {"Sign": [{"max_health": 7, /* a comment */}]}` + slots + `}`
		require.NoError(t, snapshot.Load(strings.NewReader(text), w, snapshot.SkipUnknown(func(path string) { skipped = append(skipped, path) })))
		assert.Equal(t, want, signs.First().MaxHealth)
		assert.Equal(t, want == 0, len(skipped) == 1)
		assert.Equal(t, want == 0, loadText(w, text) != nil)
	}
}

func TestBothFormatsConvertAlike(t *testing.T) {
	becomes(t, 7, *big.NewInt(7))
	becomes(t, "10.0.0.1", netip.MustParseAddr("10.0.0.1"))
	refused[float64](t, int64(1152921504606847000), "does not fit") // which is how JavaScript spells 2^60
	refused[time.Duration](t, "1s", "expected a number")
	refused[Vigour](t, []int{1, 2}, "expected an object")
}

func TestEveryFileIsWrittenInTheNewestVersion(t *testing.T) {
	w := holding(1)
	const newest = 4
	assert.EqualValues(t, newest, saved(t, snapshot.Save, w)[8])
	assert.EqualValues(t, newest, diff(t, nil, captured(t, w))[8])
	assert.True(t, bytes.HasPrefix(saved(t, snapshot.SaveJSON, w), []byte("{\n  \"version\": 4,")))
}
