package project

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/entities/entities/"

// layers lists the library's packages. Each may import only those before it.
var layers = []string{
	"internal/mem", "internal/ids", "internal/fault", "internal/plan", "internal/standard", "fragment", "internal/rows", "internal/kernel",
	"internal/world", "internal/track", "internal/capture", "internal/describe", "internal/codec", "internal/jsonc",
	"internal/save", "internal/save/names", "internal/save/migrate", "internal/save/option", "internal/save/notes",
	"internal/save/bind", "internal/save/outline", "internal/save/write", "internal/save/read",
	"internal/level", "internal/asset",
	"internal/net/channel", "internal/net/wire", "internal/net/history", "internal/net/encoded", "internal/net/peer", "internal/net/client",
	"store", "reflectq", "reflectq/spatial", "sidecar", "store/snapshot", "store/replica", "store/inspect", "store/inspect/live",
}

// foundations are the public packages that others may import.
var foundations = []string{"fragment", "store", "reflectq", "store/snapshot"}

func TestImportsGoOneWay(t *testing.T) {
	listing := goTool(t, "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...")
	for line := range strings.Lines(strings.ReplaceAll(listing, module, "./")) {
		names := strings.Fields(line)
		name := strings.TrimPrefix(names[0], "./")
		if strings.HasPrefix(name, "internal/test/") || strings.HasPrefix(name, "examples/") || name == "store/vet" {
			continue
		}
		require.Contains(t, layers, name, "a new package")
		for _, dep := range names[1:] {
			first, _, _ := strings.Cut(dep, "/")
			switch own, isOwn := strings.CutPrefix(dep, "./"); {
			case isOwn:
				assert.Contains(t, layers[:slices.Index(layers, name)], own, "%s imports it", name)
				assert.True(t, strings.HasPrefix(own, "internal/") || slices.Contains(foundations, own), "%s imports %s", name, own)
			case strings.Contains(first, "."):
				assert.Regexp(t, `^golang\.org/x/(exp/constraints$|text/)`, dep, "%s imports it", name)
			}
		}
	}
}

func TestAGameThatOnlySpawnsAndQueriesLinksNoHeavyPackage(t *testing.T) {
	linked := strings.Fields(goTool(t, "list", "-deps", module+"store", module+"reflectq", module+"sidecar", module+"fragment"))
	for _, heavy := range []string{"math/big", "regexp", "net/url", "crypto/sha3", "encoding/json"} {
		assert.NotContains(t, linked, heavy)
	}
}

// sourcesWith returns the Go files, other than tests, that match a pattern.
func sourcesWith(t *testing.T, pattern string) (found []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(file string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go") && regexp.MustCompile(pattern).MatchString(read(t, root+"/"+file)) {
			found = append(found, file)
		}
		return err
	}))
	return found
}

func TestUnsafeIsOnlyWhereTheDocsSay(t *testing.T) {
	want := []string{"internal/mem/key.go", "internal/mem/mem.go", "reflectq/each.go", "reflectq/line.go", "reflectq/view.go", "reflectq/viewcopy.go"}
	assert.Equal(t, want, sourcesWith(t, `(?m)^(import |\t)"unsafe"$`))
}

func TestRawAddressesStayBelowThePublicPackagesButForTheHotPaths(t *testing.T) {
	for _, file := range sourcesWith(t, `mem\.Addr\b`) {
		assert.Regexp(t, `^(internal/(plan|rows|kernel|world|track|net/(wire|encoded|client))|reflectq)/|^store/spawn.go$`, file)
	}
}
