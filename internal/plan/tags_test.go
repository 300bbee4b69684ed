package plan

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheGrammarOfTags(t *testing.T) {
	cases, err := os.ReadFile("testdata/tags.txt")
	require.NoError(t, err)
	for line := range strings.Lines(string(cases)) {
		if verdict, tag, _ := strings.Cut(line, " "); verdict != "#" {
			_, err := parseTags(reflect.StructTag(strings.TrimSpace(tag)))
			assert.Equal(t, verdict == "ok", err == nil, "%s: %v", line, err)
		}
	}
}

// A word that the cases lack could be added to the library and not to the vet check.
func TestTheCasesHaveEveryWord(t *testing.T) {
	cases, err := os.ReadFile("testdata/tags.txt")
	require.NoError(t, err)
	var all Tags
	for line := range strings.Lines(string(cases)) {
		if tag, isValid := strings.CutPrefix(line, "ok "); isValid {
			for word := range strings.SplitSeq(reflect.StructTag(strings.TrimSpace(tag)).Get(TagKey), ",") {
				require.NoError(t, all.add(strings.TrimSpace(word)))
			}
		}
	}
	for field, value := range reflect.ValueOf(all).Fields() {
		assert.False(t, value.IsZero(), "no case sets %s", field.Name)
	}
}
