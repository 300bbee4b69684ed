package project

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the snippets in the docs from their sources")

const root = "../../.."

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func pages(t *testing.T) []string {
	docs, err := filepath.Glob(root + "/docs/*.md")
	require.NoError(t, err)
	return append(docs, root+"/README.md")
}

// A Go block in the docs follows a comment <!-- from FILE --> or <!-- from FILE REGION -->, and is
// a copy of that file, or of what lies between "// snippet: REGION" and "// snippet: end" in it.
func TestSnippetsComeFromCompiledCode(t *testing.T) {
	block := regexp.MustCompile("(?s)(<!-- from (\\S+) (?:(\\w+) )?-->\n```\\w+\n).*?```")
	for _, page := range pages(t) {
		text := read(t, page)
		assert.Equal(t, strings.Count(text, "```go\n"), strings.Count(text, "-->\n```go\n"), "%s has Go without a source", page)
		want := block.ReplaceAllStringFunc(text, func(found string) string {
			m := block.FindStringSubmatch(found)
			return m[1] + snippet(t, m[2], m[3]) + "```"
		})
		if *update {
			require.NoError(t, os.WriteFile(page, []byte(want), 0o644))
		} else {
			assert.Equal(t, want, text, "%s is stale; run go test ./internal/test/project -run Snippets -update", page)
		}
	}
}

func snippet(t *testing.T, file, region string) string {
	code := read(t, filepath.Join(root, file))
	if region == "" {
		return code
	}
	m := regexp.MustCompile(`(?s)(\t*)// snippet: ` + region + `(\n.*?)\s*// snippet: end`).FindStringSubmatch(code)
	require.NotNil(t, m, "%s has no region %s", file, region)
	return strings.TrimLeft(strings.ReplaceAll(m[2], "\n"+m[1], "\n"), "\n") + "\n"
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+\.\w+|[\w./-]*/[\w-]+)(#[\w-]+)?\)`)
	for _, page := range pages(t) {
		prose := regexp.MustCompile("(?s)```.*?```").ReplaceAllString(read(t, page), "")
		for _, m := range link.FindAllStringSubmatch(prose, -1) {
			target := filepath.Join(filepath.Dir(page), m[1])
			_, err := os.Stat(target)
			if assert.NoError(t, err, page) && m[2] != "" {
				assert.Regexp(t, `(?im)^#+ `+strings.ReplaceAll(m[2][1:], "-", `\W+`)+`$`, read(t, target), "%s: %s", page, m[0])
			}
		}
	}
}
