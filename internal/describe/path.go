package describe

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/entities/entities/internal/plan"
)

// A Path leads from an entity of one type to a value in it, as Gun.Target or Bag[0].Count does.
type Path struct {
	root  *plan.Field // one of the type's Members
	steps []step
	End   *plan.Type
}

// A step leads into a field of a struct, an element of a list, or the value that an own pointer holds.
type step struct {
	field *plan.Field
	index int // in a list
}

var pathPart = regexp.MustCompile(`^(?:\.?([\pL_][\pL\pN_]*)|\[(\d{1,9})\])`)

// ParsePath resolves a path such as Bag[0].Count in an entity type. Letter case does not matter, and a field of an
// embedded struct can be named without the embedded struct's name.
func ParsePath(entity *plan.Type, text string) (*Path, error) {
	p, rest := &Path{End: entity}, text
	for i := range entity.Members { // members that share a name are named by their full paths, which contain dots
		f := &entity.Members[i]
		if strings.Contains(f.Name, ".") && (text == f.Name || strings.HasPrefix(text, f.Name+".")) {
			p = p.into(f)
			rest = text[len(f.Name):]
		}
	}
	for rest != "" || p.root == nil {
		part := pathPart.FindStringSubmatch(rest)
		if part == nil {
			return nil, fmt.Errorf("%.40q is not a field; write one as Health.Value or Bag[0].Count", text)
		}
		p = p.throughPointers()
		so := strings.TrimSuffix(text, rest)
		index, _ := strconv.Atoi(part[2])
		switch next := p.named(part[1]); {
		case next != nil:
			p = next
		case part[2] != "" && (p.End.Kind == plan.Slice || p.End.Kind == plan.Array):
			p = p.then(step{index: index}, p.End.Elem)
		default:
			return nil, MissingField{so, strings.TrimPrefix(part[0], "."), p.choices()}
		}
		rest = rest[len(part[0]):]
	}
	return p, nil
}

// A MissingField is the error for a path that a type lacks.
type MissingField struct {
	In, Name string
	Choices  []string
}

func (m MissingField) Error() string {
	switch {
	case m.In == "":
		return fmt.Sprintf("there is no field %.40q; use one of %s", m.Name, strings.Join(m.Choices, ", "))
	case m.Choices == nil:
		return fmt.Sprintf("%s has no %.40q: only structs, lists and own pointers can be looked into", m.In, m.Name)
	}
	return fmt.Sprintf("%s has no %.40q; use one of %s", m.In, m.Name, strings.Join(m.Choices, ", "))
}

// parts returns the fields that a path can go on to.
func (p *Path) parts() []plan.Field {
	if p.End.Kind != plan.Struct {
		return nil
	}
	return p.End.Members
}

func (p *Path) choices() (names []string) {
	for i, f := range p.parts() {
		if inner := p.into(&p.parts()[i]).choices; f.Embedded && len(p.parts()) == 1 {
			return inner()
		}
		names = append(names, f.Name)
	}
	return names
}

func (p *Path) named(name string) *Path {
	fields := p.parts()
	for _, matches := range []func(plan.Field) bool{
		func(f plan.Field) bool { return f.Name == name },
		func(f plan.Field) bool { return strings.EqualFold(f.Name, name) },
		func(f plan.Field) bool { // by the name of the field's type, as a query would find it
			return p.root == nil && name != "" && plan.BareName(f.Type.Go) == name
		},
	} {
		if i := slices.IndexFunc(fields, matches); i >= 0 {
			return p.into(&fields[i])
		}
	}
	var promoted []*Path
	for i := range fields {
		if fields[i].Embedded {
			if found := p.into(&fields[i]).named(name); found != nil {
				promoted = append(promoted, found)
			}
		}
	}
	if len(promoted) != 1 { // as in Go, a name that two embedded structs have is ambiguous
		return nil
	}
	return promoted[0]
}

func (p *Path) into(f *plan.Field) *Path {
	if p.root == nil {
		return &Path{root: f, End: f.Type}
	}
	if last := len(p.steps) - 1; last >= 0 && p.steps[last].field != nil && p.steps[last].field.Storage == plan.Inline {
		joined := *f // merge the two field steps into one, by adding their offsets
		joined.Offset += p.steps[last].field.Offset
		return &Path{p.root, append(slices.Clone(p.steps[:last]), step{field: &joined}), f.Type}
	}
	return p.then(step{field: f}, f.Type)
}

func (p *Path) then(s step, end *plan.Type) *Path {
	return &Path{p.root, append(slices.Clip(p.steps), s), end}
}

func (p *Path) throughPointers() *Path {
	if p.End.Kind == plan.Pointer {
		return p.then(step{}, p.End.Elem)
	}
	return p
}

// FirstLeaf extends the path into the first field of a struct, repeatedly, until it reaches a value without fields.
// That value is what the struct is sorted by.
func (p *Path) FirstLeaf() *Path {
	for len(p.parts()) > 0 {
		p = p.into(&p.parts()[0])
	}
	return p
}

// maxLeaves is the most columns that one field is spread over.
const maxLeaves = 6

// Leaves returns the names of the table columns that show the value at p, which is called name. A small struct gets a
// column for each leaf field, such as Position.X and Position.Y. Any other value gets the single column name.
func (p *Path) Leaves(name string) (names []string) {
	for i, f := range p.parts() {
		inner := name + "." + f.Name
		if f.Embedded && len(p.parts()) == 1 {
			inner = name
		}
		names = append(names, p.into(&p.parts()[i]).Leaves(inner)...)
	}
	if len(names) == 0 || len(names) > maxLeaves {
		return []string{name}
	}
	return names
}

// Parts returns the names of the fields that a path can go on to.
func (p *Path) Parts() []string { return p.throughPointers().choices() }

// PathTo returns the path of one of an entity type's Members.
func PathTo(f *plan.Field) *Path { return new(Path).into(f) }

// References returns the paths of all the parts of an entity type that can hold an ID, except the entity's own ID. The
// paths descend into nested structs, and stop at anything else, such as a slice or a map.
func References(entity *plan.Type) []*Path { return (&Path{End: entity}).references() }

func (p *Path) references() (paths []*Path) {
	if p.root != nil && len(p.parts()) == 0 {
		return []*Path{p}
	}
	for i, f := range p.parts() {
		if !f.OwnID && f.Type.HoldsIDs(plan.Whole) {
			paths = append(paths, p.into(&p.parts()[i]).references()...)
		}
	}
	return paths
}

// Field returns the name of the entity's field that the path begins with.
func (p *Path) Field() string { return p.root.Name }
