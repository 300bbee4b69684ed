package asset

import (
	"cmp"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

const op = "snapshot.Assets.Reload"

// A writer copies values from an edition into the game's entities.
type writer struct {
	world   *world.World
	renamer plan.Renamer    // from the edition's IDs to the instance's
	pending []sidecarChange // put off until changeSidecars, because they run hooks
}

// A sidecarChange attaches value to an entity as a sidecar, or detaches the sidecar if value is Absent.
type sidecarChange struct {
	id    ids.ID
	value plan.Value
}

// fill copies all of a member's fields into a blank entity, for which no hook has run yet.
func (w *writer) fill(id ids.ID, from plan.Value) {
	entity := w.world.Value(id)
	for _, f := range from.Type.EntityFields(plan.Whole) {
		switch {
		case f.Storage != plan.Sidecar:
			w.assign(entity.Field(f), from.Field(f))
		case !from.Field(f).Absent():
			w.world.SetSidecar(id, w.copyOf(from.Field(f)))
		}
	}
}

// update applies to an entity the changes between was and now, its member's old and new values, in the given fields.
func (w *writer) update(id ids.ID, fields []*plan.Field, was, now plan.Value) {
	for _, f := range fields {
		switch to := w.world.Value(id).Field(f); {
		case to.Absent() || was.Field(f).Absent() || now.Field(f).Absent():
			w.pending = append(w.pending, sidecarChange{id, w.copyOf(now.Field(f))})
		default:
			w.merge(to, was.Field(f), now.Field(f))
		}
	}
}

// merge writes into to only those parts of now that differ from was, so that the game's changes to the other parts
// survive.
func (w *writer) merge(to, was, now plan.Value) {
	switch t := now.Type; {
	case t.Kind == plan.Struct:
		fields := t.Stored(plan.Saved)
		for i := range fields {
			if f := &fields[i]; differs(was.Field(f), now.Field(f)) {
				w.merge(to.Field(f), was.Field(f), now.Field(f))
			}
		}
	case t.Kind == plan.Pointer && holdAlike(to, was, now):
		w.merge(to.Held(), was.Held(), now.Held())
	case t.Kind == plan.Interface && holdAlike(to, was, now):
		held := to.Held().Copy() // other interfaces may share the value itself
		w.merge(held, was.Held(), now.Held())
		to.Hold(held)
	default:
		w.assign(to, now)
	}
}

// holdAlike reports whether three own pointers or own interfaces are all non-nil and hold values of the same type.
func holdAlike(a, b, c plan.Value) bool {
	return !a.IsNil() && !b.IsNil() && !c.IsNil() && a.Held().Type == b.Held().Type && b.Held().Type == c.Held().Type
}

// assign sets to to a deep copy of a value from the edition, with its references translated to the instance's IDs.
func (w *writer) assign(to, from plan.Value) {
	if err := cmp.Or(to.AssignClone(from), w.renamer.Rename(to)); err != nil {
		world.Panicf("%s: %w", op, err) // as Merge would
	}
}

func (w *writer) copyOf(from plan.Value) plan.Value {
	if from.Absent() {
		return from
	}
	v := from.Type.New()
	w.assign(v, from)
	return v
}

// follow redirects an entity's references from the entities that were replaced to their successors.
func (w *writer) follow(id ids.ID, successors map[ids.ID]ids.ID) {
	if len(successors) == 0 {
		return
	}
	entity := w.world.Value(id)
	renamer := plan.Renamer{To: func(old ids.ID) ids.ID { return cmp.Or(successors[old], old) }}
	for _, f := range entity.Type.EntityFields(plan.Whole) {
		// Check first, because Rename replaces every map that it meets.
		if v := entity.Field(f); !v.Absent() && refersToAny(v, successors) {
			_ = renamer.Rename(v) // which fails only where EachID does
		}
	}
}

func refersToAny(v plan.Value, some map[ids.ID]ids.ID) (refers bool) {
	err := v.EachID(func(id ids.ID) { refers = refers || !some[id].IsZero() })
	return refers && err == nil
}

// changeSidecars makes the pending sidecar changes.
func (w *writer) changeSidecars() {
	for _, change := range w.pending {
		w.world.SetSidecar(change.id, change.value)
	}
	w.pending = w.pending[:0]
}
