package plan

// A Scope is how much of a value counts for some purpose. None has a field that the one before it lacks.
type Scope uint8

// The scopes.
const (
	Whole  Scope = iota // what is cloned and watched
	Saved               // without what is tagged nosave
	Synced              // and without what is tagged nosync: what a diff holds
	Sent                // the same fields in a packet, where IDs are translated, and private and step= take effect
	scopes
)

func (t Tags) narrowest() Scope {
	switch {
	case t.NoSave:
		return Whole
	case t.NoSync:
		return Saved
	}
	return Sent
}

// In reports whether the field counts in a scope.
func (f *Field) In(scope Scope) bool { return scope <= f.narrowest }

// In reports whether the entities of a type count in a scope.
func (t *Type) In(scope Scope) bool { return scope <= t.Tags.narrowest() }

// As returns what a type is taken for in a scope. That is the type itself, with one exception: marshalling would hide
// the IDs, private fields and steps that a packet acts on, so there a type that has any goes by its structure.
func (t *Type) As(scope Scope) *Type {
	if scope == Sent && t.Structure.holds(scope, anID|wireTag) {
		return t.Structure
	}
	return t
}

// Stored returns those of a struct's Members that are in a scope.
func (t *Type) Stored(scope Scope) []Field { return t.scoped[scope].stored }

// Leaves is Stored, with the fields of inline structs in place of those structs. Going through it takes no recursion.
func (t *Type) Leaves(scope Scope) []Field { return t.scoped[scope].leaves }

// EntityFields is Stored for an entity, without the entity's own ID. The result is the caller's.
func (t *Type) EntityFields(scope Scope) (fields []*Field) {
	stored := t.Stored(scope)
	for i := range stored {
		if !stored[i].OwnID {
			fields = append(fields, &stored[i])
		}
	}
	return fields
}

func (t *Type) listStored(scope Scope) {
	in := &t.scoped[scope]
	for _, f := range t.Members {
		if f.In(scope) {
			in.stored = append(in.stored, f)
		}
	}
	in.leaves = t.appendLeaves(nil, scope)
	for _, list := range [...][]Field{in.stored, in.leaves} {
		for i := range list {
			f := &list[i]
			f.Plain = f.Storage != Sidecar && (scope != Sent || !f.Private && f.Step == 0)
		}
	}
	in.containers, in.shallow = t.listContainers(nil, scope, 0)
}

func (t *Type) appendLeaves(leaves []Field, scope Scope) []Field {
	for _, f := range t.Members {
		if !f.In(scope) {
			continue
		}
		var inner []Field
		mayBeWithheld := scope == Sent && f.Private // as a whole
		if f.Storage == Inline && f.Type.Kind == Struct && !mayBeWithheld {
			inner = f.Type.appendLeaves(nil, scope)
		}
		if inner == nil {
			leaves = append(leaves, f)
		}
		for _, leaf := range inner {
			leaf.moveInto(&f)
			leaves = append(leaves, leaf)
		}
	}
	return leaves
}
