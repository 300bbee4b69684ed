package plan

// A Scope selects the fields of a value that count for some purpose, such as saving or sending. Each scope has the same
// fields as the scope before it, or fewer.
type Scope uint8

// The scopes.
const (
	Whole   Scope = iota // every field: what is cloned and watched
	Spawned              // what a spawn deep-copies: all but nosave fields, unless they are or hold an own field
	Saved                // what a save holds: all but nosave fields
	Synced               // what a diff holds: all but nosave and nosync fields
	Sent                 // what a packet holds: as Synced, but IDs are translated, and private and step= apply
	Public               // what a diff for a spectator holds: as Synced, but without private fields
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

// In reports whether the entities of type t count in a scope. Whether a type is saved depends only on its own tags. But
// from Synced on, the scope is inherited: a type is not sent if its base is a type that is not sent.
func (t *Type) In(scope Scope) bool {
	for i := 0; i < len(t.Fields) && scope >= Synced; i++ {
		if f := &t.Fields[i]; f.HoldsBase() && !f.Type.In(scope) {
			return false
		}
	}
	return t.TaggedFor(scope)
}

// TaggedFor is like In, but looks only at the type's own tags, and not at those of its base.
func (t *Type) TaggedFor(scope Scope) bool { return scope <= t.Tags.narrowest() }

// As returns the plan to use for t in a scope. That is t itself, with one exception. A packet has to act on IDs,
// private fields and steps, which a type's own marshalling would hide. So in the scope Sent, a type that holds any of
// those is treated as its Structure.
func (t *Type) As(scope Scope) *Type {
	if scope == Sent && t.Structure.holds(scope, anID|aPrivate|aStep) {
		return t.Structure
	}
	return t
}

// Stored returns those of a struct's Members that are in a scope.
func (t *Type) Stored(scope Scope) []Field { return t.scoped[scope].stored }

// Leaves is like Stored, but replaces each inline struct by its fields, at any depth, so that a caller needs no
// recursion to go through them.
func (t *Type) Leaves(scope Scope) []Field { return t.scoped[scope].leaves }

// EntityFields is Stored for an entity type, without the entity's own ID. It returns a new slice on each call.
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
		mayBeWithheld := scope == Sent && f.Private // such a struct is withheld as a whole, so it stays one leaf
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
