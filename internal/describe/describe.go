// Package describe turns an entity into a tree of text for people to read. The
// result holds no address, depends on no map order, and is bounded in size.
package describe

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

const maxChildren = 50

// Everything is the budget with which nothing that an entity holds is cut. What plain pointers lead to still is.
const Everything = math.MaxInt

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
func Entity(w *world.World, id ids.ID, budget int) Whole {
	t, _ := w.Find(id)
	whole := Whole{Title: Reference(w, id).Text, Alive: t != nil}
	if t == nil {
		return whole
	}
	whole.Fields = Fields(w, id, budget)
	if parent := w.Parent(id); !parent.IsZero() {
		whole.Parent = new(Reference(w, parent))
	}
	listed := maxChildren
	if budget == Everything {
		listed = ids.MaxSlots - 1
	}
	for i, child := range w.AppendChildren(nil, id, listed+1) {
		n := Node{Text: "… and more"}
		if i < listed {
			n = Reference(w, child)
		}
		whole.Children = append(whole.Children, n)
	}
	return whole
}

// Fields is the fields of Entity, for a live id.
func Fields(w *world.World, id ids.ID, budget int) (nodes []Node) {
	t, row := w.Find(id)
	own, d := t.Shape().Own, walker{w: w, visiting: map[visit]bool{}}
	// Each field gets a share, so that a huge one does not crowd out those after it.
	for _, f := range own {
		d.budget, d.uncut = max(8, min(budget, sharedBudget)/len(own)), budget == Everything
		n, v := Node{Text: "nil"}, t.Value(row, &f)
		if v.IsValid() {
			n = d.value(v, place{path: f.Name, settable: !f.OwnID, owning: f.Tags.Own})
		}
		if f.OwnID {
			n.Text, n.Link = idIn(v).String(), ""
		}
		if f.Storage == shape.Sidecar {
			n.Note = "sidecar"
		}
		n.Name = f.Name
		nodes = append(nodes, n)
	}
	return nodes
}

// Reference describes an ID by the type, ID and name of its entity.
func Reference(w *world.World, id ids.ID) Node {
	t, row := w.Find(id)
	switch {
	case id.IsZero():
		return Node{Text: "none"}
	case t == nil:
		return Node{Text: id.String() + " (dead)"}
	}
	n := Node{Text: t.Type().String() + " " + id.String(), Link: id.String()}
	if f := NameField(t.Shape()); f != nil && t.Value(row, f).Len() > 0 {
		n.Text += " " + quote(t.Value(row, f).String(), 60)
	}
	return n
}

// NameField finds the string that names entities of a type: a fragment.Name, or else a field called Name. It may be nil.
func NameField(s *shape.Shape) (found *shape.Field) {
	for i, f := range s.Own {
		if f.Storage != shape.Sidecar && f.Value.Type == reflect.TypeFor[fragment.Name]() {
			return &s.Own[i]
		}
		if found == nil && f.Storage != shape.Sidecar && f.Value.Kind == reflect.String && strings.EqualFold(f.Name, "name") {
			found = &s.Own[i]
		}
	}
	return found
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
