package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis/analysistest"
)

func goTool(t *testing.T, dir string, env []string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir, command.Env = dir, append(os.Environ(), env...)
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// The test data is a module that uses the real library. Package analysistest downloads nothing, so that is done first.
func testData(t *testing.T) string {
	goTool(t, "testdata", []string{"GOWORK=off"}, "list", "-deps", "./...")
	return analysistest.TestData()
}

func TestReportsAndFixes(t *testing.T) {
	analysistest.RunWithSuggestedFixes(t, testData(t), analyzer, "./...")
}

func TestTheLibraryRefusesTheTypesThatAreSaidToBeRefused(t *testing.T) {
	goTool(t, testData(t), []string{"GOWORK=off"}, "test", "-count=1", "-vet=off", "./refused")
}

func TestUnderGoVetItIsSilentOnTheExamplesAndKnowsUnexportedWorlds(t *testing.T) {
	tool := filepath.Join(t.TempDir(), "vet.exe") // which any system will run
	goTool(t, ".", nil, "build", "-o", tool, ".")
	goTool(t, "../../examples", nil, "vet", "-vettool="+tool, "./...")

	command := exec.CommandContext(t.Context(), "go", "vet", "-vettool="+tool, "./lasting")
	command.Dir, command.Env = testData(t), append(os.Environ(), "GOWORK=off")
	output, _ := command.CombinedOutput() // it fails, since it has reports
	assert.Contains(t, string(output), "EndFrame, which flushes")
}

func TestTheGrammarOfTagsIsTheLibrarys(t *testing.T) {
	cases, err := os.ReadFile("../../internal/plan/testdata/tags.txt")
	require.NoError(t, err)
	for line := range strings.Lines(string(cases)) {
		if verdict, tag, _ := strings.Cut(line, " "); verdict != "#" {
			mistakes := field{tag: strings.TrimSpace(tag)}.tagMistakes()
			assert.Equal(t, verdict == "ok", mistakes == nil, "%s: %v", line, mistakes)
		}
	}
}
