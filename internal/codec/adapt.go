package codec

import (
	"cmp"
	"errors"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
)

// ErrTypesDiffer is wrapped by the fault for a stored type that no Adapter can match.
var ErrTypesDiffer = errors.New("the two ends declare a type differently")

// An Adapter matches the types of another build of the program (the "stored" types) with the types of this build, in
// the scope plan.Sent. Fields are matched by name. Values are never converted from one type to another.
type Adapter struct {
	// Differs is called for each difference that does not prevent decoding. isSkipped is set if the stored type has a
	// field that this build lacks.
	Differs func(path, how string, isSkipped bool)

	fields    map[match][]*plan.Field // see Fields
	isMatched map[matchWithin]bool
}

type match struct {
	stored *Schema
	typ    *plan.Type
}

type matchWithin struct {
	match
	byNumber bool // the type is inside a field that this build tags bynumber
}

// Match compares a stored type with this build's type t, and raises a fault if they are incompatible. path names t in
// messages.
func (a *Adapter) Match(path string, stored *Schema, t *plan.Type) {
	if a.fields == nil {
		a.fields, a.isMatched = map[match][]*plan.Field{}, map[matchWithin]bool{}
	}
	a.match(path, stored, t, false)
}

func (a *Adapter) match(path string, stored *Schema, t *plan.Type, byNumber bool) {
	t = t.As(plan.Sent)
	key := matchWithin{match{stored, t}, byNumber}
	if a.isMatched[key] {
		return
	}
	a.isMatched[key] = true
	own := (&Encoder{Scope: plan.Sent}).newSchemaMaker().shallow(t)
	switch {
	case stored.Kind != own.Kind || stored.Len != own.Len || stored.Detail != own.Detail && t.Kind.IsInteger():
		fault.Raise("%w: %s is a %v here, and something else there", ErrTypesDiffer, path, t.Go)
	case stored.Detail != own.Detail:
		fault.Raise("%w: %s is at version %d here, and at %d there", ErrTypesDiffer, path, own.Detail+1, stored.Detail+1)
	case t.Enum && !byNumber:
		stored.Texts.mustAgree(path, t)
	case stored.Kind == Struct:
		a.matchFields(path, stored, t, byNumber)
	case stored.Key != nil:
		a.match(path, stored.Key, t.Key, byNumber)
	}
	if stored.Elem != nil {
		a.match(path, stored.Elem, t.Elem, byNumber)
	}
}

// Fields returns, for each field of a stored struct in order, the field of t that it was matched with, or nil if the
// stored field is skipped. Match must have seen the two types.
func (a *Adapter) Fields(stored *Schema, t *plan.Type) []*plan.Field {
	return a.fields[match{stored, t}]
}

func (a *Adapter) matchFields(path string, stored *Schema, t *plan.Type, byNumber bool) {
	own := t.EntityFields(plan.Sent)
	matched := make([]*plan.Field, len(stored.Fields))
	a.fields[match{stored, t}] = matched
	for _, f := range own {
		i := storedField(stored, f)
		if i < 0 {
			a.Differs(path+"."+f.Name, "is here, but not there", false)
			continue
		}
		matched[i] = f
		a.matchField(path+"."+f.Name, &stored.Fields[i], f, byNumber)
	}
	for i, f := range matched {
		if f == nil {
			a.Differs(path+"."+stored.Fields[i].Name, "is there, but not here", true)
		}
	}
	for i, f := range own {
		if i < len(matched) && f != matched[i] {
			a.Differs(path+"."+f.Name, "has another place among the fields there", false)
		}
	}
}

// storedField returns the index of the stored field that corresponds to f, or -1. As in a save, a former name of f
// (from its was= tag) takes precedence over its current name.
func storedField(stored *Schema, f *plan.Field) int {
	for _, name := range append(slices.Clone(f.Tags.Was), f.Name) {
		if i := slices.IndexFunc(stored.Fields, func(s SchemaField) bool { return s.Name == name }); i >= 0 {
			return i
		}
	}
	return -1
}

func (a *Adapter) matchField(path string, stored *SchemaField, f *plan.Field, byNumber bool) {
	value := stored.Schema
	if (value.Kind == Optional) != IsOptional(f, plan.Sent) {
		fault.Raise("%w: %s is a sidecar or private at one end only", ErrTypesDiffer, path)
	}
	if value.Kind == Optional {
		value = value.Elem
	}
	a.match(path, value, f.Type, byNumber || f.ByNumber)
	if stored.Name != f.Name {
		a.Differs(path, "is called "+stored.Name+" there", false)
	}
	if stored.Step != f.Step {
		a.Differs(path, "has another step= there", false)
	}
}

// adaptedFields reads a struct that has a stored schema.
func (d *Decoder) adaptedFields(v plan.Value, depth int) {
	stored, step := d.stored, d.step
	if len(stored.Fields) == 0 {
		d.Padding()
	}
	for i, f := range d.Adapter.Fields(stored, v.Type) {
		d.stored = stored.Fields[i].Schema
		d.step = cmp.Or(stored.Fields[i].Step, step)
		if f == nil {
			(&skipper{Reader: &d.Reader}).value(d.stored, d.step, depth)
			continue
		}
		if d.stored.Kind == Optional {
			d.stored = d.stored.Elem
		}
		d.field(v, f, depth)
	}
	d.stored, d.step = stored, step
}
