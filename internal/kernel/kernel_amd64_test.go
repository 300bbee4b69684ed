//go:build !purego && !race

package kernel

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func init() {
	paths["without AVX2"] = func(t testing.TB) {
		useAVX2 = false
		t.Cleanup(func() { useAVX2 = hasAVX2() })
	}
}

func TestAVX2IsFoundAsTheSystemReportsIt(t *testing.T) {
	info, err := os.ReadFile("/proc/cpuinfo")
	if err != nil {
		t.Skip("the system has no /proc/cpuinfo")
	}
	assert.Equal(t, slices.Contains(strings.Fields(string(info)), "avx2"), hasAVX2())
}
