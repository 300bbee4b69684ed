package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/examples/internal/tool"
)

// TestDelve takes the real debugger through the steps of docs/debugging.md.
func TestDelve(t *testing.T) {
	dlv := tool.Find(t, "run: go install github.com/go-delve/delve/cmd/dlv@v1.27.2", "dlv")
	source, err := os.ReadFile("main.go")
	require.NoError(t, err)
	docs, err := os.ReadFile("../../docs/debugging.md")
	require.NoError(t, err)

	const deeper, owner = "config max-variable-recurse 5", "frame 1 print entity"
	ann := []string{`Name: "ann"`, "health: 70", "Mount: *main.Mount {Speed: 2}", "alive: true"}
	steps := []struct {
		stop, command string
		want          []string
	}{
		{"query", owner, append(ann, "(*main.Player)")},
		{"view", owner, ann},
		{"each", owner, []string{`Name: "bob"`}},
		{"entity", "print *p", append(ann, "fragment.Velocity {X: 1, Y: 0}")},
		{"", deeper, nil},
		{"", `print w.rows["main.Player"]`, append(ann, "[]main.Player", `Name: "bob"`, "{index: 1, generation: 1}")},
		{"despawned", "print *p", []string{`Name: "bob"`, "alive: false", "{index: 0, generation: 1}"}},
	}
	var script []string
	answerOf := make([]int, len(steps))
	for i, step := range steps {
		assert.Contains(t, string(docs), step.command)
		if before, _, _ := bytes.Cut(source, []byte("// stop: "+step.stop)); step.stop != "" {
			script = append(script, "clearall", fmt.Sprint("break main.go:", 1+bytes.Count(before, []byte("\n"))), "continue")
		}
		script = append(script, step.command)
		answerOf[i] = len(script)
	}

	scratch := t.TempDir()
	cmd := exec.CommandContext(t.Context(), dlv, "debug", "--allow-non-terminal-interactive", "--output", filepath.Join(scratch, "program"))
	cmd.Env = append(os.Environ(), "TERM=dumb", "XDG_CONFIG_HOME="+scratch) // stock settings
	cmd.Stdin = strings.NewReader(strings.Join(script, "\n") + "\nexit\n")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	answers := strings.Split(string(out), "(dlv) ")
	require.Greater(t, len(answers), len(script), "%s", out)
	for i, step := range steps {
		for _, want := range step.want {
			assert.Contains(t, answers[answerOf[i]], want, "%s at %q", step.command, step.stop)
		}
	}
}
