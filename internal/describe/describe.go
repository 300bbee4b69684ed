// Package describe turns an entity into a tree of text for people to read. The
// result holds no address, depends on no map order, and is bounded in size.
package describe

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
)

const maxChildren = 50

// A Node is one value: a leaf with Text, or a list of parts.
type Node struct {
	Name  string `json:"name"`
	Text  string `json:"text"`
	Link  string `json:"link,omitempty"` // the ID of a live entity that the value refers to
	Note  string `json:"note,omitempty"`
	Parts []Node `json:"parts,omitempty"`
	List  bool   `json:"list,omitempty"` // the parts are elements, not fields or entries

	// If the value can be set, Path names it to Set, and Input is its text in the form that Set reads.
	Path  string `json:"path,omitempty"`
	Input string `json:"input,omitempty"`
	value reflect.Value
}

// Whole is all there is to say about an entity.
type Whole struct {
	Title    string `json:"title"`
	Alive    bool   `json:"alive"`
	Fields   []Node `json:"fields"`
	Parent   *Node  `json:"parent,omitempty"`
	Children []Node `json:"children,omitempty"`
}

// Entity describes an entity with at most about budget values. The fields of its embedded bases count as its own.
func Entity(w *core.World, id ids.ID, budget int) Whole {
	t, _ := w.Locate(id)
	whole := Whole{Title: Reference(w, id).Text, Alive: t != nil}
	if t == nil {
		return whole
	}
	whole.Fields = Fields(w, id, budget)
	if parent := w.Tree.Parent(id); parent != (ids.ID{}) {
		whole.Parent = new(Reference(w, parent))
	}
	for i, child := range w.Tree.FirstChildren(id, maxChildren+1) {
		n := Node{Text: "… and more"}
		if i < maxChildren {
			n = Reference(w, child)
		}
		whole.Children = append(whole.Children, n)
	}
	return whole
}

// Fields is the fields of Entity, for a live id.
func Fields(w *core.World, id ids.ID, budget int) (nodes []Node) {
	t, entity := w.Locate(id)
	s, d := shape.Of(t.Type), walker{w: w, visiting: map[visit]bool{}}
	// Each field gets a share, so that a huge one does not crowd out those after it.
	for _, f := range s.Own {
		d.budget = max(8, budget/len(s.Own))
		at := place{path: f.Name, settable: true}
		var n Node
		if f.Sidecar == nil {
			at.settable = f.Offset != t.Base // the entity's ID
			n = d.value(mem.Value(f.Shape.Type, mem.Add(entity, f.Offset)), at)
		} else if value := t.SidecarAt(f.Offset).Pool.Find(id); value != nil {
			n = d.value(mem.Value(f.Sidecar.Type, value), at)
			n.Note = "sidecar"
		} else {
			n = Node{Text: "nil", Note: "sidecar"}
		}
		if n.Name = f.Name; !at.settable {
			n.Text, n.Link = mem.Field[ids.ID](entity, f.Offset).String(), ""
		}
		nodes = append(nodes, n)
	}
	return nodes
}

// Reference describes an ID by the type, ID and name of its entity.
func Reference(w *core.World, id ids.ID) Node {
	t, entity := w.Locate(id)
	switch {
	case id == ids.ID{}:
		return Node{Text: "none"}
	case t == nil:
		return Node{Text: id.String() + " (dead)"}
	}
	n := Node{Text: t.Type.String() + " " + id.String(), Link: id.String()}
	if offset, ok := NameOffset(t); ok && *mem.Field[string](entity, offset) != "" {
		n.Text += " " + quote(*mem.Field[string](entity, offset), 60)
	}
	return n
}

// NameOffset finds the string that names t's entities: a fragment.Name, or else a field called Name.
func NameOffset(t *core.Table) (offset uintptr, ok bool) {
	for _, f := range shape.Of(t.Type).Own {
		if f.Shape.Type == reflect.TypeFor[fragment.Name]() {
			return f.Offset, true
		}
		if !ok && f.Shape.Kind == reflect.String && strings.EqualFold(f.Name, "name") {
			offset, ok = f.Offset, true
		}
	}
	return offset, ok
}

// Line returns the value on one line.
func (n *Node) Line() string {
	if n.Parts == nil {
		return n.Text
	}
	parts := make([]string, len(n.Parts))
	for i, part := range n.Parts {
		if parts[i] = part.Line(); !n.List && part.Name != "" {
			parts[i] = part.Name + ": " + parts[i]
		}
	}
	if n.List {
		return n.Text + "[" + strings.Join(parts, ", ") + "]"
	}
	return n.Text + "{" + strings.Join(parts, ", ") + "}"
}

// quote escapes control characters and bytes that are not UTF-8, and keeps at most limit bytes.
func quote(text string, limit int) string {
	if len(text) <= limit {
		return strconv.Quote(text)
	}
	for cut := limit; ; cut-- {
		if utf8.RuneStart(text[cut]) || cut == limit-utf8.UTFMax {
			return fmt.Sprintf("%q… (%d bytes in all)", text[:cut], len(text))
		}
	}
}
