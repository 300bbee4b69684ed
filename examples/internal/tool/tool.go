// Package tool finds the programs that end-to-end tests drive.
package tool

import (
	"os"
	"os/exec"
	"testing"
)

// Find returns the path of the first of the named programs that is on PATH.
// Without one it skips the test, or fails it if ENTITIES_REQUIRE_TOOLS is set, as in CI.
func Find(t *testing.T, howToInstall string, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	end := t.Skipf
	if os.Getenv("ENTITIES_REQUIRE_TOOLS") != "" {
		end = t.Fatalf
	}
	end("this test needs %s on PATH; %s", names[0], howToInstall)
	return ""
}
