package names_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/names"
)

func TestFoldAgreesWithEqualFold(t *testing.T) {
	text := rapid.StringOfN(rapid.SampledFrom([]rune("kKKsSſéÉσςΣ_")), 0, 2, -1)
	rapid.Check(t, func(t *rapid.T) {
		a, b := text.Draw(t, "a"), text.Draw(t, "b")
		require.Equal(t, strings.EqualFold(a, b), names.Fold(a) == names.Fold(b))
	})
}

func TestLetterCaseCountsOnlyIfSomeNameMatchesInIt(t *testing.T) {
	var d names.Directory
	d.Add(0, "AI", "Brain")
	d.Add(1, "ai")
	for name, want := range map[string][]int{"AI": {0}, "ai": {1}, "Ai": {0, 1}, "BRAIN": {0}, "mind": nil} {
		assert.Equal(t, want, d.Find(name), name)
	}
}

func TestAFieldIsPromotedAsInGo(t *testing.T) {
	type (
		left  struct{ Own, Both, Hidden int }
		right struct{ Both int }
	)
	typ := plan.For[struct {
		left
		right
		Hidden int `entity:"was=Old"`
	}]()
	for name, want := range map[string]names.Route{"Own": {0, 0}, "Both": nil, "Hidden": {2}, "old": {2}} {
		assert.Equal(t, want, names.SavedRoute(typ, name), name)
	}
}

func TestSuggestNamesOnlyWhatIsClose(t *testing.T) {
	for name, want := range map[string]string{"down": "Down", "Helath": "Health", "Dwn": "Down", "Mana": "", "": ""} {
		got := names.Suggest(name, []string{"Up", "Down", "Health"})
		assert.Equal(t, want, strings.TrimSuffix(strings.TrimPrefix(got, ` (did you mean "`), `"?)`), name)
	}
}
