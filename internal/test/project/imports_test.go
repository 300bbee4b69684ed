package project

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/entities/entities/"

func TestImportsGoOneWay(t *testing.T) {
	// The public packages that each may reach, also through internal ones.
	mayReach := map[string][]string{
		"fragment":           {},
		"store":              {"fragment"},
		"reflectq":           {"fragment", "store"},
		"sidecar":            {"fragment", "store"},
		"store/snapshot":     {"fragment", "store"},
		"store/inspect":      {"fragment", "store"},
		"store/inspect/live": {"fragment", "store"},
	}
	listing := goTool(t, "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...")
	for line := range strings.Lines(strings.ReplaceAll(listing, module, "./")) {
		names := strings.Fields(line)
		name := strings.TrimPrefix(names[0], "./")
		if strings.HasPrefix(name, "internal/") || strings.HasPrefix(name, "examples/") {
			continue
		}
		require.Contains(t, mayReach, name, "a new public package")
		for _, dep := range names[1:] {
			first, _, _ := strings.Cut(dep, "/")
			switch own, isOwn := strings.CutPrefix(dep, "./"); {
			case isOwn && !strings.HasPrefix(own, "internal/"):
				assert.Contains(t, mayReach[name], own, "%s imports it", name)
			case !isOwn && strings.Contains(first, "."):
				assert.Equal(t, "golang.org/x/exp/constraints", dep, "%s imports it", name)
			}
		}
	}
}

func TestUnsafeIsOnlyWhereTheDocsSay(t *testing.T) {
	var found []string
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") && regexp.MustCompile(`(?m)^(import |\t)"unsafe"$`).MatchString(read(t, root+"/"+path)) {
			found = append(found, path)
		}
		return err
	}))
	assert.Equal(t, []string{"internal/mem/key.go", "internal/mem/mem.go", "reflectq/each.go", "reflectq/pair.go", "reflectq/view.go"}, found)
}
