package tool

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// RequirePortableFloats fails if the package under test could compute other floats on another processor.
func RequirePortableFloats(t *testing.T) {
	t.Helper()
	sources, err := filepath.Glob("*.go")
	require.NoError(t, err)
	for _, name := range sources {
		source, err := os.ReadFile(name) // which also tells the test cache what the result depends on
		require.NoError(t, err)
		for _, call := range regexp.MustCompile(`\bmath\.(\w+)\(`).FindAllSubmatch(source, -1) {
			assert.Contains(t, []string{"Abs", "Floor", "Inf", "IsNaN", "Sqrt"}, string(call[1]), "%s calls a function that is not known to be exact", name)
		}
	}
	if os.Getenv("ENTITIES_CROSS_BUILD") == "" { // which takes a minute with a cold cache, so only CI asks for it
		return
	}
	for _, arch := range []string{"amd64", "arm64"} {
		build := exec.CommandContext(t.Context(), "go", "build", "-o", os.DevNull, "-gcflags=-S", ".")
		build.Env = append(os.Environ(), "GOARCH="+arch, "GOAMD64=v3", "GOFLAGS=")
		assembly, err := build.CombinedOutput()
		require.NoError(t, err)
		require.True(t, bytes.Contains(assembly, []byte("STEXT")), "the compiler listed no code")
		fused := regexp.MustCompile(`\(\S+\)\tV?FN?M(ADD|SUB)\w*`).FindAllString(string(assembly), -1)
		assert.Empty(t, fused, "on %s these multiplications are fused with an addition; write float64(x*y)", arch)
	}
}
