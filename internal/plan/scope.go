package plan

// A Scope is how much of a value counts for some purpose. Each has the fields of the one before, or fewer.
type Scope uint8

// The scopes.
const (
	Whole   Scope = iota // what is cloned and watched
	Spawned              // what a spawn copies: without what is tagged nosave, unless it is or holds an own field
	Saved                // without what is tagged nosave
	Synced               // and without what is tagged nosync: what a diff holds
	Sent                 // the same fields in a packet, where IDs are translated, and private and step= take effect
	Public               // without what is tagged private: what a diff for a spectator holds
	scopes
)

func (t Tags) narrowest() Scope {
	switch {
	case t.NoSave:
		return Whole
	case t.NoSync:
		return Saved
	case t.Private:
		return Sent
	}
	return Public
}

// In reports whether the field counts in a scope.
func (f *Field) In(scope Scope) bool {
	return scope <= f.narrowest || scope == Spawned && f.Type.Owns()
}

// In reports whether the entities of a type count in a scope. Each type says for itself whether it is saved, but one
// that embeds a type which is not sent is not sent either.
func (t *Type) In(scope Scope) bool {
	for i := 0; i < len(t.Fields) && scope >= Synced; i++ {
		if f := &t.Fields[i]; f.HoldsBase() && !f.Type.In(scope) {
			return false
		}
	}
	return t.TaggedFor(scope)
}

// TaggedFor is In by the type's own tags alone.
func (t *Type) TaggedFor(scope Scope) bool { return scope <= t.Tags.narrowest() }

// As returns what a type is taken for in a scope. That is the type itself, with one exception: marshalling would hide
// the IDs, private fields and steps that a packet acts on, so there a type that has any goes by its structure.
func (t *Type) As(scope Scope) *Type {
	if scope == Sent && t.Structure.holds(scope, anID|aPrivate|aStep) {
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
			f.Plain = f.Storage != Sidecar && !f.ByNumber && (scope != Sent || !f.Private && f.Step == 0)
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
