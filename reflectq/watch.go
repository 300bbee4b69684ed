package reflectq

import (
	"fmt"
	"iter"
	"reflect"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/track"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// A Watcher reports what has changed among the fragments F of the entities that match its clauses.
//
// A watcher keeps a deep copy of each value as it last reported it, and compares the world with those copies. So it
// sees a plain write, a write inside a slice or map, and the effects of Load, Restore, Apply and Reset. It does not
// report a row that only moved in memory, a write of the same value, a new parent, or an entity that was spawned and
// despawned between two calls of Changes.
//
// Floats are compared by their bits, and a type with marshal methods is compared by their output. Sidecars, columns and
// fields tagged `entity:"own"` are compared by the values that they point at. Other pointers, interfaces and funcs are
// compared by identity. If a Load, Restore or Apply gives the ID of a watched entity to a different entity, the watcher
// reports a removal and an addition.
//
// The world holds no reference to a watcher, so there is nothing to close. Only one goroutine at a time may use a
// watcher.
type Watcher[F any] struct {
	tracker
	fragment *plan.Type
	shadow   track.Shadow[F]
	owning   *plan.Type // the plan of F in a field tagged own, or nil if the tag makes no difference
	old      *F         // spare memory for Change.Old
	rewinds  uint64     // World.Rewinds when the shadow was last checked for IDs that name a different entity
	calls    uint64     // counts the calls of Changes, to detect a call from inside the loop's body
}

// A Change is one entity's fragment before and after.
type Change[F any] struct {
	ID  store.ID
	Old *F // the value as last reported, valid only for this iteration; nil if the entity began to match
	New *F // points into the world; nil if the entity stopped matching, or is dead
}

// Watch returns a watcher of F, which is a fragment or an entity type. It panics if F is a pointer or an interface, or
// if it is given the clause [In].
func Watch[F any](w *store.World, clauses ...Clause) *Watcher[F] {
	x := &Watcher[F]{
		tracker:  newTracker("reflectq.Watch", w, mem.KeyOf[watched[F]](), watchQuery, clauses),
		fragment: plan.Of(reflect.TypeFor[F]()),
	}
	if owning := plan.Owning(x.fragment.Go); owning != x.fragment {
		x.owning = owning
	}
	return x
}

// followTags switches x.fragment to x.owning if the matching types tag their F field own. This matters for an F such as
// a slice of interfaces, where the field's tag, not the type, says whether the elements are owned and so compared by
// value. It panics if some matching types have the tag and others do not.
func (x *Watcher[F]) followTags(p *queryPlan) {
	var byTag [2]reflect.Type // an entity type without the tag, and one with it
	for _, m := range p.byTable {
		if m == nil {
			continue
		}
		if f, _, _ := m.table.Layout().Find(x.fragment.Go); f.Tags.Own {
			x.fragment, byTag[1] = x.owning, m.table.Type()
		} else {
			byTag[0] = m.table.Type()
		}
	}
	if byTag[0] != nil && byTag[1] != nil {
		world.Panicf("%s: the field is tagged own in %v but not in %v; tag both, or watch each with a With clause", p.name, byTag[1], byTag[0])
	}
}

type watched[F any] struct{ _ *F }

func watchQuery(key reflect.Type) query { return fragmentQuery("reflectq.Watch", key) }

func fragmentQuery(op string, key reflect.Type) query {
	q := queryOf(op, key)
	q.name = fmt.Sprintf("%s[%v]", op, q.terms[0].Fragment)
	return q
}

// Changes yields what has changed since the last call: first the removals, and then the additions and modifications in
// the order of the query. The first call reports every matching entity as added.
//
// The loop's body may do anything but Flush. Changes that the body makes are reported by the next call at the latest.
// So are the changes that were not yielded because of a break or a panic.
//
// A call takes time in proportion to the number of matching entities. Once the watcher's buffers have grown to their
// working size, a call allocates only to copy the slices, maps, sidecars and columns of values that have changed.
// Changes panics if a slice or map in a value contains itself.
func (x *Watcher[F]) Changes() iter.Seq[Change[F]] {
	return func(yield func(Change[F]) bool) { x.report(yield) }
}

// A report is one call of Changes.
type report[F any] struct {
	*Watcher[F]
	cursor cursor
	call   uint64
	old    *F
}

func (x *Watcher[F]) report(yield func(Change[F]) bool) {
	x.calls++
	r := report[F]{Watcher: x, call: x.calls, old: x.old}
	if r.old == nil {
		r.old = new(F)
	}
	x.old = nil // so that a nested call of Changes from the body does not share this memory
	differs := survey(&x.tracker, &r.cursor, &x.shadow)
	if x.owning != nil {
		x.followTags(r.cursor.plan)
	}
	if (!differs || r.removals(yield)) && r.replacements(yield) {
		r.rest(yield)
	}
	*r.old, x.old = *new(F), r.old
}

// goesOn reports whether this call may continue after a yield. It may not if the loop's body has called Changes,
// because the nested call has taken over the reporting. It panics if the body has flushed the world.
func (r *report[F]) goesOn() bool {
	r.cursor.mustNotBeFlushed()
	return r.calls == r.call
}

func (r *report[F]) removals(yield func(Change[F]) bool) (goOn bool) {
	s := &r.shadow
	for _, i := range s.Gone {
		if !r.remove(int(i), yield) {
			return false
		}
	}
	s.Commit()
	return true
}

// replacements reports a removal for each entity whose ID a Load, Restore or Apply has given to a different entity.
func (r *report[F]) replacements(yield func(Change[F]) bool) (goOn bool) {
	s, w := &r.shadow, r.cursor.w
	if r.rewinds == w.Rewinds() {
		return true
	}
	for i, id := range s.IDs {
		if !s.Blank(i) && s.Birth(i) != w.BirthOf(id) && !r.remove(i, yield) {
			return false
		}
	}
	r.rewinds = w.Rewinds()
	return true
}

func (r *report[F]) remove(i int, yield func(Change[F]) bool) (goOn bool) {
	s := &r.shadow
	*r.old = s.Values[i]
	s.Unset(i)
	return yield(Change[F]{ID: store.ID(s.IDs[i]), Old: r.old}) && r.goesOn()
}

func (r *report[F]) rest(yield func(Change[F]) bool) {
	s, w := &r.shadow, r.cursor.w
	for start := 0; start < len(s.IDs); {
		span, epoch, i := r.cursor.span(s.IDs[start:]), w.Epoch(), 0
		if span.First == nil { // the loop's body has removed the entity or its fragment
			i = 1
		}
		for ; i < span.Len && w.Epoch() == epoch; i++ {
			if r.fragment.SelfContained() && !s.Blank(start+i) {
				i = span.Alike(mem.Of(&s.Values[start]), r.fragment.Size, i, i+s.Filled(start+i, span.Len-i))
			}
			if i == span.Len {
				break
			}
			if r.fragment.Dense() && r.fragment.SelfContained() && !s.Blank(start+i) {
				var goOn bool
				if i, goOn = r.plainChanges(span, start, i, yield); !goOn {
					return
				}
				continue
			}
			if change, changed := r.update(start+i, (*F)(span.At(i))); changed && (!yield(change) || !r.goesOn()) {
				return
			}
		}
		start += i
	}
}

// plainChanges is a fast path for update and yield, for values that can be compared and copied as plain bytes. It
// reports the span's i'th value, which is known to have changed. It continues with the following values for as long as
// mem.PlainlyDiffer shows that they have changed too. It returns the index of the last value that it reported.
func (r *report[F]) plainChanges(span track.Span, start, i int, yield func(Change[F]) bool) (last int, goOn bool) {
	s, w, old := &r.shadow, r.cursor.w, r.old
	end := i + s.Filled(start+i, span.Len-i)
	copies, owners, epoch := s.Values[start:][:end], s.IDs[start:][:end], w.Epoch()
	for ; ; i++ {
		value := (*F)(span.At(i))
		*old, copies[i] = copies[i], *value
		if !yield(Change[F]{ID: store.ID(owners[i]), Old: old, New: value}) {
			return i, false
		}
		if w.Epoch() != epoch || r.calls != r.call || i+1 == end || !mem.PlainlyDiffer(&copies[i+1], (*F)(span.At(i+1))) {
			return i, r.goesOn()
		}
	}
}

func (x *Watcher[F]) valueAt(p *F) plan.Value { return x.fragment.At(mem.Of(p)) }

// update brings the shadow's i'th copy up to date with value. It returns the change, and whether there was a change.
func (r *report[F]) update(i int, value *F) (change Change[F], changed bool) {
	s := &r.shadow
	change = Change[F]{ID: store.ID(s.IDs[i]), New: value}
	if s.Blank(i) {
		s.SetBirth(i, r.cursor.w.BirthOf(s.IDs[i]))
	} else {
		if !r.fragment.Dense() && plan.Equal(plan.Whole, r.valueAt(&s.Values[i]), r.valueAt(value)) {
			if r.fragment.SelfContained() {
				s.Values[i] = *value // so that the quick comparison of bytes finds them equal next time
			}
			return change, false
		}
		change.Old = r.old
	}
	// The deep copy is made in r.old first, so that a panic leaves the shadow as it was.
	*r.old = *value
	if !r.fragment.SelfContained() {
		if err := r.valueAt(r.old).Isolate(); err != nil {
			world.Panicf("%s: in %v, %w", r.cursor.plan.name, change.ID, err)
		}
	}
	before := s.Values[i]
	s.Set(i, *r.old)
	*r.old = before
	return change, true
}
