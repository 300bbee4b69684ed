// Package inspect shows a world as text, for logs, tests and debugging.
//
// The text is for people, and its layout may change between releases. The text is deterministic, marks where a huge
// value has been shortened, and escapes control characters. Cyclic data is safe to show. Every function only reads the
// world.
package inspect

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

const (
	valuesPerEntity = 4000
	lineWidth       = 100
)

// Entity returns a description of a whole entity: every field, exported or not, the values of its sidecars, and its
// parent and children. A reference to another entity is shown as that entity's type, ID and name. If id is dead, the
// text says so.
func Entity(w *store.World, id store.ID) string { return text(w, id, valuesPerEntity) }

func text(w *store.World, id store.ID, budget int) string {
	whole := describe.Terminal.Entity((*world.World)(w), ids.ID(id), budget)
	nodes := whole.Fields
	if whole.Off != "" {
		nodes = append(nodes, describe.Node{Name: "(off)", Text: whole.Off})
	}
	if whole.Parent != nil {
		nodes = append(nodes, describe.Node{Name: "(parent)", Text: whole.Parent.Text})
	}
	if whole.Children != nil {
		nodes = append(nodes, describe.Node{Name: "(children)", Parts: whole.Children, List: true})
	}
	return strings.Join(appendLines([]string{whole.Title}, nodes, "  "), "\n")
}

func appendLines(lines []string, nodes []describe.Node, indent string) []string {
	for _, n := range nodes {
		label, note := indent, ""
		if n.Name != "" {
			label += n.Name + ": "
		}
		if n.Note != "" {
			note = " (" + n.Note + ")"
		}
		if line := label + n.Line() + note; len(line) <= lineWidth || len(n.Parts) == 0 {
			lines = append(lines, line)
		} else {
			lines = appendLines(append(lines, strings.TrimRight(label+n.Text, " ")+note), n.Parts, indent+"  ")
		}
	}
	return lines
}

// Dump writes the number of entities of each type, and then every entity in the format of [Entity]. The types are
// sorted by name, and the entities of a type are in the order of its slice.
//
// Unlike Entity, Dump does not shorten the values that an entity holds, so a diff of two dumps shows every difference.
// Dump shortens only data that contains itself, and data behind a plain pointer (one that is not tagged sidecar, column
// or own).
func Dump(dst io.Writer, w *store.World) error {
	out := bufio.NewWriter(dst) // remembers the first error, which Flush returns
	stats := w.Stats()
	_, _ = fmt.Fprintf(out, "%d entities\n", stats.Entities)
	for _, t := range stats.Types {
		_, _ = fmt.Fprintf(out, "  %v: %d\n", t.Type, t.Len)
	}
	for _, p := range stats.Pools {
		_, _ = fmt.Fprintf(out, "  %v: %d (sidecar)\n", p.Type, p.Len)
	}
	for id := range w.All() {
		if _, err := fmt.Fprintf(out, "\n%s\n", text(w, id, describe.Everything)); err != nil {
			break
		}
	}
	if err := out.Flush(); err != nil {
		return fmt.Errorf("inspect.Dump: %w", err)
	}
	return nil
}
