package codec

import "github.com/entities/entities/internal/plan"

// Schema returns the schema of the values of t, as e writes them.
func (e *Encoder) Schema(t *plan.Type) *Schema { return e.newSchemaMaker().of(t) }

// EntitySchema is like Schema for an entity type. It lists the type's EntityFields, so it omits the entity's own ID.
func (e *Encoder) EntitySchema(t *plan.Type) *Schema {
	m := e.newSchemaMaker()
	s := &Schema{Kind: Struct, Detail: m.detail(t)}
	for _, f := range t.EntityFields(e.Scope) {
		s.Fields = append(s.Fields, m.field(f))
	}
	return s
}

// A schemaMaker makes one Schema for each type that it meets.
type schemaMaker struct {
	*Encoder
	made      map[madeSchema]*Schema
	withTexts bool // whether enums in the current field get their Texts
}

type madeSchema struct {
	typ       *plan.Type
	withTexts bool
}

func (e *Encoder) newSchemaMaker() schemaMaker {
	return schemaMaker{e, map[madeSchema]*Schema{}, e.Scope == plan.Sent}
}

var storedKinds = [...]Kind{
	plan.Bool: Bool, plan.Int: Int, plan.Uint: Uint, plan.Byte: Byte,
	plan.Float32: Float32, plan.Float64: Float64, plan.Complex64: Complex64, plan.Complex128: Complex128,
	plan.String: String, plan.ID: ID, plan.Time: Time, plan.Marshalled: Binary,
	plan.Array: Array, plan.Slice: Slice, plan.Map: Map, plan.Struct: Struct,
	plan.Pointer: Pointer, plan.Interface: Interface,
}

func (m schemaMaker) of(t *plan.Type) *Schema {
	t = t.As(m.Scope)
	if s := m.made[madeSchema{t, m.withTexts}]; s != nil {
		return s
	}
	s := m.shallow(t)
	m.made[madeSchema{t, m.withTexts}] = s
	if t.Enum && m.withTexts {
		s.Texts = textsOf(t)
	}
	switch s.Kind {
	case Array, Slice, Pointer:
		s.Elem = m.of(t.Elem)
	case Map:
		s.Key = m.of(t.Key)
		s.Elem = m.of(t.Elem)
	case Struct:
		stored := t.Stored(m.Scope)
		for i := range stored {
			s.Fields = append(s.Fields, m.field(&stored[i]))
		}
	}
	return s
}

// shallow returns the schema of t alone, without the schemas of its key, elements or fields.
func (m schemaMaker) shallow(t *plan.Type) *Schema {
	s := &Schema{Kind: storedKinds[t.Kind], Detail: m.detail(t)}
	switch {
	case m.IDsAsStructs && t.Kind == plan.ID && t.Role == 0:
		s.Kind = Struct
	case s.Kind == Binary && t.Marshalling(m.Prefer) == plan.AsText:
		s.Kind = Text
	case s.Kind == Array:
		s.Len = t.Len
	}
	return s
}

func (m schemaMaker) field(f *plan.Field) SchemaField {
	m.withTexts = m.withTexts && !f.ByNumber
	s := m.of(f.Type)
	if IsOptional(f, m.Scope) {
		s = &Schema{Kind: Optional, Elem: s}
	}
	if m.Scope != plan.Sent {
		return SchemaField{Name: f.Name, Schema: s}
	}
	return SchemaField{Name: f.Name, Schema: s, Step: f.Step}
}

func (m schemaMaker) detail(t *plan.Type) int {
	switch {
	case m.Scope != plan.Sent:
		return 0
	case t.Kind.IsInteger():
		return int(t.Go.Kind())
	}
	return t.Version() - 1
}
