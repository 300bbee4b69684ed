// Package describe formats values for people to read, so that the inspectors and snapshot.Compare all show a value in
// the same way. It turns an entity into a tree of text nodes. The result contains no memory address, does not depend on
// the iteration order of maps, and is bounded in size.
//
// A "budget" is the approximate number of values that a description may hold before the rest is cut. A "plain pointer"
// is one that is not tagged sidecar, column or own, so that what it points at is not part of the entity.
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

// Everything is the budget under which nothing that an entity holds is cut. Data behind plain pointers is still cut.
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
	IsString bool   `json:"isString,omitempty"` // Text is a string, between quotation marks

	// If the value can be set, Path is the name to pass to Set, and Input is the value as text in the form that Set
	// reads.
	Path    string `json:"path,omitempty"`
	Input   string `json:"input,omitempty"`
	Quoted  bool   `json:"quoted,omitempty"`  // Input is a quoted Go string literal
	TooLong bool   `json:"tooLong,omitempty"` // Input is left out, because it would be longer than MaxInput
	target  ids.ID // the entity that Link names
	value   plan.Value
	judges  []plan.Value // the values that the node stands for and that have a Validate method
}

// Whole is the complete description of an entity.
type Whole struct {
	Title    string `json:"title"`
	Alive    bool   `json:"alive"`
	Off      string `json:"off,omitempty"` // why the entity is off; empty if it is enabled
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

// Fields returns only the Fields of what Entity would return. id must be alive.
func (s Style) Fields(w *world.World, id ids.ID, budget int) []Node {
	t, row := w.Find(id)
	own, d := t.Plan().Members, walker{w: w, style: s}
	nodes := make([]Node, len(own))
	// Each field gets a share of the budget, so that a huge field does not crowd out the fields after it.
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

// NameField finds the field that holds the names of a type's entities: a fragment.Name, or else a string field called
// Name. It returns nil if there is none.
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

// Difference finds the first part in which two values differ, and returns that part of a and that part of b. It returns
// nils if the values are equal. A part that one value lacks is returned as a node with the Text "nothing".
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
