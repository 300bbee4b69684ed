package jsonc_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
)

// plain returns a text as JSON without comments and trailing commas.
func plain(text string) (raw []byte, err error) {
	var r jsonc.Reader
	r.Reset(text)
	err = fault.Catch(func() {
		raw = r.Raw(r.Next())
		r.End()
	})
	return raw, err
}

func TestItTakesWhatEncodingJSONTakes(t *testing.T) {
	pieces := []string{"{", "}", "[", "]", ",", ":", `"a"`, `"\u00e9\n"`, `"\x"`, "1", "-0.5e+3", "01", "1.", "true", "null", " ", "\r\n"}
	trailingComma := regexp.MustCompile(`,\s*[\]}]`)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "pieces"), "")
		raw, err := plain(text)
		if !trailingComma.MatchString(text) {
			require.Equal(t, json.Valid([]byte(text)), err == nil, "%q: %v", text, err)
		}
		require.True(t, err != nil || json.Valid(raw), "%q", raw)
	})
}

func TestCommentsAndTrailingCommasAreBlank(t *testing.T) {
	raw, err := plain("// first\n{\"a\" /* b */ : [1, 2,], // c\r\n \"//\": \"/* */\",} /* last */")
	require.NoError(t, err)
	assert.JSONEq(t, `{"a": [1, 2], "//": "/* */"}`, string(raw))
}

func TestAnyStringComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) })).Draw(t, "text")
		printed := jsonc.AppendString(nil, want)
		require.True(t, json.Valid(printed) && utf8.Valid(printed), "%q", printed)
		var r jsonc.Reader
		r.Reset(string(printed))
		require.Equal(t, want, r.Next().Text)
	})
}

func TestAFaultHasItsClassAndItsPlaceInCharacters(t *testing.T) {
	var r jsonc.Reader
	r.Reset("[\r\n\r\"é\" 2]")
	require.ErrorIs(t, fault.Catch(r.Skip), fault.ErrDamaged)
	assert.Equal(t, "line 3, column 5", r.Where())
	_, err := plain(strings.Repeat("[", jsonc.MaxNesting+1))
	assert.ErrorIs(t, err, fault.ErrTooLarge)
}
