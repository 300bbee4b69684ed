package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// goTool runs the go command for the host with default settings, whatever this test was built for.
func goTool(t *testing.T, args ...string) string {
	t.Helper()
	if runtime.GOOS == "js" {
		t.Skip("a js/wasm program cannot run the go command")
	}
	// The test cache sees the files that this process reads, but not those that the go command does.
	for _, pattern := range []string{"/*/*.go", "/*/*/*.go", "/*/*/*/*.go"} {
		files, _ := filepath.Glob(root + pattern)
		for _, file := range files {
			read(t, file)
		}
	}
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Env = append(os.Environ(), "GOARCH=amd64", "GOFLAGS=")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return regexp.MustCompile(`(?m)^go: downloading .*\n`).ReplaceAllString(string(out), "")
}

// A loop is as fast as a hand-written one only if the iterator, its helpers and
// the body all end up in the caller. Then the only calls left are these, made once
// per loop or per run.
func TestLoopsInline(t *testing.T) {
	allowed := map[string][]string{
		"EachEntity": {"store.storeOf", "world.(*Walk).Next", "world.(*Walk).Later"},
		"Each":       {"reflectq.(*cursor).open", "reflectq.(*pairCursor).next"},
		"EachWith":   {"reflectq.(*cursor).open", "reflectq.(*pairCursor).next"},
		"EachView":   {"reflectq.(*cursor).open", "reflectq.(*viewCursor).next"},
		"LentView":   {"reflectq.(*cursor).open", "reflectq.(*viewCursor).next"},
		"EachChunk":  {"reflectq.(*cursor).open", "reflectq.(*cursor).nextChunk"},
		"PoolAll":    {"world.(*Walk).Next", "world.(*Walk).Later"},
		"Lookups":    {"world.(*Index).findElsewhere"},
		"Gets":       {"world.(*Index).findElsewhere", "world.(*World).findFragment", "world.(*World).findBase"},
	}
	var (
		function = regexp.MustCompile(`^(\S+).* STEXT`)
		call     = regexp.MustCompile(`\tCALL\t(?:[\w./-]*/)?([^\[\s]+?)(\[.*|\(SB\))?$`)
		calls    = map[string][]string{}
		current  string
	)
	for line := range strings.SplitSeq(goTool(t, "build", "-o", os.DevNull, "-gcflags=-S", "./testdata/loops"), "\n") {
		if m := function.FindStringSubmatch(line); m != nil {
			current = strings.TrimPrefix(m[1], "main.")
		} else if m := call.FindStringSubmatch(line); m != nil && !slices.Contains(calls[current], m[1]) {
			if !regexp.MustCompile(`^runtime\.(panic|morestack|gcWriteBarrier)`).MatchString(m[1]) {
				calls[current] = append(calls[current], m[1])
			}
		}
	}
	for name, want := range allowed {
		assert.ElementsMatch(t, want, calls[name], name)
	}
}
