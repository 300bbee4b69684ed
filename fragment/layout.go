package fragment

import (
	"fmt"
	"iter"
	"reflect"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/entities/entities/internal/plan"
)

// A Layout lists the fields of one struct type. It never changes, and is safe
// for concurrent use.
type Layout struct {
	typ    reflect.Type
	tags   plan.Tags
	fields []Field
}

// A Field is one field of a [Layout], at any depth of embedding.
type Field struct {
	Path     string       // such as "Actor.Position"; empty for the struct itself
	Type     reflect.Type // as declared, so *F for a sidecar or a column
	Fragment reflect.Type // the type by which queries find the field; nil if queries do not see the field
	// Offset is in bytes from the start of the outermost struct. For a field inside an embedded column, it is from the
	// start of the column's value.
	Offset   uintptr
	Embedded bool
	Tags     Tags
}

var layouts sync.Map // reflect.Type to *Layout

// Of returns the layout of the struct type T. The error, if any, names the
// field at fault and the remedy.
func Of[T any]() (*Layout, error) { return OfType(reflect.TypeFor[T]()) }

// OfType is [Of] for a type known only at run time.
func OfType(t reflect.Type) (*Layout, error) {
	if cached, ok := layouts.Load(t); ok {
		return cached.(*Layout), nil
	}
	if err := validate(t); err != nil {
		return nil, err
	}
	l := &Layout{typ: t, tags: plan.Of(t).Tags}
	for _, f := range plan.Of(t).All {
		field := Field{Path: f.Path, Type: f.Declared.Go, Offset: f.Offset, Embedded: f.Embedded, Tags: Tags(f.Tags)}
		if f.IsFragment() {
			field.Fragment = f.Type.Go
		}
		l.fields = append(l.fields, field)
	}
	cached, _ := layouts.LoadOrStore(t, l)
	return cached.(*Layout), nil
}

// Type returns the struct type that l describes.
func (l *Layout) Type() reflect.Type { return l.typ }

// Tags returns the tag words that describe the whole type.
func (l *Layout) Tags() Tags { return publicTags(l.tags) }

// Fields yields the fields in the order declared, each embedded struct before its contents.
func (l *Layout) Fields() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for _, f := range l.fields {
			f.Tags = publicTags(plan.Tags(f.Tags))
			if !yield(f) {
				return
			}
		}
	}
}

// Find returns the field that is the given fragment, and reports whether the struct has that fragment at all. If the
// fragment is ambiguous between several fields, found is true and the error names those fields.
func (l *Layout) Find(fragment reflect.Type) (field Field, found bool, err error) {
	if fragment == l.typ {
		return Field{Type: l.typ, Fragment: l.typ}, true, nil
	}
	var rivals, named []Field
	for f := range l.Fields() {
		if f.Fragment != nil && f.Fragment == fragment {
			rivals = append(rivals, f)
			if strings.EqualFold(f.Path[strings.LastIndex(f.Path, ".")+1:], plan.BareName(fragment)) {
				named = append(named, f)
			}
		}
	}
	if len(named) > 0 {
		rivals = named
	}
	switch len(rivals) {
	case 0:
		return Field{}, false, nil
	case 1:
		return rivals[0], true, nil
	}
	paths := make([]string, len(rivals))
	for i, f := range rivals {
		paths[i] = f.Path
	}
	return Field{}, true, fmt.Errorf(
		"%v has more than one %v, in the fields %s; tag all but one `entity:\"noquery\"`, or give them types of their own",
		l.typ, fragment, strings.Join(paths, " and "))
}

// String returns the layout as a table.
func (l *Layout) String() string {
	var table strings.Builder
	cells := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	row := func(offset, size any, path, typ, tags string) {
		_, _ = fmt.Fprintf(cells, "%v\t%v\t%s\t%s\t%s\n", offset, size, path, typ, tags)
	}
	row("offset", "size", "field", "type", "tags")
	for _, f := range l.fields {
		row(f.Offset, f.Type.Size(), f.Path, f.Type.String(), f.Tags.String())
	}
	_ = cells.Flush() // a strings.Builder cannot fail

	lines := []string{strings.TrimSpace(fmt.Sprintf("%v, %d bytes  %v", l.typ, l.typ.Size(), Tags(l.tags)))}
	for line := range strings.Lines(table.String()) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, "\n")
}
