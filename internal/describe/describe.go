// Package describe is the one spelling of a value for people. It turns an entity into a tree of text. The
// result holds no address, depends on no map order, and is bounded in size.
package describe

import (
	"math"
	"reflect"
	"strings"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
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

	Shared   bool   `json:"shared,omitempty"`   // the parts are behind a plain pointer, and not the entity's
	Key      string `json:"key,omitempty"`      // unique in the entity; empty for "… and more"
	Number   bool   `json:"number,omitempty"`   // Text begins with a number
	IsString bool   `json:"isString,omitempty"` // Text is one, between quotation marks

	// If the value can be set, Path names it to Set, and Input is its text in the form that Set reads.
	Path    string `json:"path,omitempty"`
	Input   string `json:"input,omitempty"`
	Quoted  bool   `json:"quoted,omitempty"`  // Input is written as Go would
	TooLong bool   `json:"tooLong,omitempty"` // Input is left out
	target  ids.ID // of Link
	value   plan.Value
	judges  []plan.Value // the values that the node stands for, if they have a Validate
}

// Whole is all there is to say about an entity.
type Whole struct {
	Title    string `json:"title"`
	Alive    bool   `json:"alive"`
	Off      string `json:"off,omitempty"` // why the entity is, if it is
	Fields   []Node `json:"fields"`
	Parent   *Node  `json:"parent,omitempty"`
	Children []Node `json:"children,omitempty"`
}

// Entity describes an entity with at most about budget values. The fields of its embedded bases count as its own.
func (s Style) Entity(w *world.World, id ids.ID, budget int) Whole {
	t, _ := w.Find(id)
	whole := Whole{Title: s.Reference(w, id).Text, Alive: t != nil}
	if t == nil {
		return whole
	}
	whole.Fields = s.Fields(w, id, budget)
	if w.IsDisabled(id) {
		whole.Off = "disabled"
	} else if w.IsOff(id) {
		whole.Off = "an ancestor is disabled"
	}
	if parent := w.Parent(id); !parent.IsZero() {
		whole.Parent = new(s.Reference(w, parent))
	}
	listed := maxChildren
	if budget == Everything {
		listed = ids.MaxSlots - 1
	}
	for i, child := range w.AppendChildren(nil, id, listed+1) {
		n := Node{Text: "… and more"}
		if i < listed {
			n = s.Reference(w, child)
		}
		whole.Children = append(whole.Children, n)
	}
	return whole
}

// Links returns the live entities that the description refers to, its children last.
func (w *Whole) Links() (links []ids.ID) {
	if w.Parent != nil {
		links = append(links, w.Parent.target)
	}
	return appendLinks(appendLinks(links, w.Fields), w.Children)
}

func appendLinks(links []ids.ID, nodes []Node) []ids.ID {
	for i := range nodes {
		if nodes[i].Link != "" {
			links = append(links, nodes[i].target)
		}
		links = appendLinks(links, nodes[i].Parts)
	}
	return links
}

// Fields is the fields of Entity, for a live id.
func (s Style) Fields(w *world.World, id ids.ID, budget int) []Node {
	t, row := w.Find(id)
	own, d := t.Plan().Members, walker{w: w, style: s}
	nodes := make([]Node, len(own))
	// Each field gets a share, so that a huge one does not crowd out those after it.
	for i := range own {
		d.budget = max(8, min(budget, sharedBudget)/len(own))
		d.uncut = budget == Everything
		nodes[i] = d.field(t, row, &own[i])
	}
	return nodes
}

// WholeField describes one of the Members of a live entity, and cuts nothing from it.
func (s Style) WholeField(w *world.World, id ids.ID, f *plan.Field) Node {
	t, row := w.Find(id)
	return (&walker{w: w, style: s, budget: sharedBudget, uncut: true}).field(t, row, f)
}

func (d *walker) field(t *world.Table, row int, f *plan.Field) Node {
	n, v := Node{Text: "nil", Key: f.Name}, t.Value(row, f)
	if !v.Absent() {
		d.uncut = d.uncut && v.CheckPaths(plan.Whole) == nil
		n = d.value(v, place{path: f.Name, settable: !f.OwnID})
	}
	if f.OwnID {
		n.Text = v.ID().String()
		n.Link = ""
	}
	if f.Storage == plan.Sidecar {
		n.Note = "sidecar"
	}
	n.Name = f.Name
	return n
}

// Value describes a value with at most about budget parts. None of them can be set.
func (s Style) Value(w *world.World, v plan.Value, budget int) Node {
	return (&walker{w: w, style: s, budget: budget}).value(v, place{})
}

// Reference describes an ID by the type, ID and name of its entity.
func (s Style) Reference(w *world.World, id ids.ID) Node {
	t, row := w.Find(id)
	switch {
	case id.IsZero():
		return Node{Text: "none"}
	case s == Bare:
		return Node{Text: id.String()}
	case t == nil:
		return Node{Text: id.String() + " (dead)"}
	}
	n := Node{Text: t.Type().String() + " " + id.String(), Link: id.String(), target: id}
	if f := NameField(t.Plan()); f != nil && *t.Value(row, f).Text() != "" {
		n.Text += " " + s.quote(*t.Value(row, f).Text(), maxName)
	}
	return n
}

// NameField finds the string that names entities of a type: a fragment.Name, or else a field called Name.
// It may be nil.
func NameField(s *plan.Type) (found *plan.Field) {
	for i, f := range s.Members {
		if f.Storage != plan.Sidecar && f.Type.Go == reflect.TypeFor[fragment.Name]() {
			return &s.Members[i]
		}
		isName := f.Type.Structure.Kind == plan.String && strings.EqualFold(f.Name, "name")
		if found == nil && f.Storage != plan.Sidecar && isName {
			found = &s.Members[i]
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
		parts[i] = part.Line()
		if !n.List && part.Name != "" {
			parts[i] = part.Name + ": " + parts[i]
		}
	}
	if n.List {
		return n.Text + "[" + strings.Join(parts, ", ") + "]"
	}
	return n.Text + "{" + strings.Join(parts, ", ") + "}"
}

// Find returns the node with a key, among nodes and their parts, or nil.
func Find(nodes []Node, key string) *Node {
	for i := range nodes {
		if nodes[i].Key == key && key != "" {
			return &nodes[i]
		}
		if found := Find(nodes[i].Parts, key); found != nil {
			return found
		}
	}
	return nil
}

// Difference returns the first part in which two values differ, as each has it, or nils.
// A part that one of them lacks has the Text "nothing".
func Difference(a, b *Node) (was, now *Node) {
	if a.Text != b.Text || a.Name != b.Name {
		return a, b
	}
	for i := range max(len(a.Parts), len(b.Parts)) {
		switch {
		case i == len(a.Parts), i < len(b.Parts) && a.Parts[i].Name != b.Parts[i].Name && len(a.Parts) < len(b.Parts):
			return &Node{Text: "nothing", Key: b.Parts[i].Key}, &b.Parts[i]
		case i == len(b.Parts), a.Parts[i].Name != b.Parts[i].Name:
			return &a.Parts[i], &Node{Text: "nothing", Key: a.Parts[i].Key}
		}
		if was, now := Difference(&a.Parts[i], &b.Parts[i]); was != nil {
			return was, now
		}
	}
	return nil, nil
}
