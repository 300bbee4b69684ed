package schema

import (
	"reflect"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
)

// A Migration turns values of one type into another.
type Migration struct {
	Old, New *shape.Shape
	Call     func(old reflect.Value) reflect.Value // from a pointer to a pointer
}

// Run returns what the migration makes of the value at old. That shares nothing, and has its columns.
func (m *Migration) Run(old mem.Addr) mem.Addr {
	result, err := m.New.Fresh(m.Call(reflect.NewAt(m.Old.Type, old)).UnsafePointer())
	Check(err)
	if len(m.New.Columns) > 0 {
		return m.New.Standalone(result)
	}
	return result
}

// Conversions has the migrations of types that are not entities. A nil one has none.
type Conversions struct {
	byNew map[reflect.Type][]*Migration
	types map[cacheKey]*Type
}

// With adds a migration, or raises a fault if that would close a cycle.
func (c *Conversions) With(m *Migration) *Conversions {
	if c == nil {
		c = &Conversions{map[reflect.Type][]*Migration{}, map[cacheKey]*Type{}}
	}
	if c.leads(m.New.Type, m.Old.Type) {
		Raise("the migrations go round in a cycle, from %v to %v and back; drop one", m.Old.Type, m.New.Type)
	}
	c.byNew[m.New.Type] = append(c.byNew[m.New.Type], m)
	return c
}

func (c *Conversions) leads(from, to reflect.Type) bool {
	return from == to || slices.ContainsFunc(c.byNew[to], func(m *Migration) bool { return c.leads(from, m.Old.Type) })
}

func (c *Conversions) into(t *Type) []*Migration {
	if c == nil {
		return nil
	}
	return c.byNew[t.Go.Type]
}

func (c *Conversions) typeOf(s *shape.Shape, mode Mode) *Type {
	key := cacheKey{s, mode}
	if c.types[key] == nil {
		c.types[key] = ValueOf(s, mode)
	}
	return c.types[key]
}

// trial returns a binder that leaves no trace, and takes an unknown field for a fault.
func (b *Binder) trial(shorthands bool) *Binder {
	if b.chosen == nil {
		b.chosen = map[choice]int{}
	}
	trial := &Binder{
		Source: b.Source, Counted: b.Counted, Concretes: b.Concretes, Conversions: b.Conversions, trying: true, chosen: b.chosen,
		SawID: func(ids.ID) {}, Unknown: func(string, func() string) { Raise("unknown field") },
	}
	if shorthands {
		labels := map[string]ids.ID{}
		trial.LooseKeys, trial.Label = b.LooseKeys, func(name string, _ *Type) ids.ID {
			if labels[name].IsZero() { // two keys of a map must differ
				labels[name] = ids.New(uint32(len(labels))+1, 0)
			}
			return labels[name]
		}
	}
	return trial
}

// replay is the source's Replay for v, which may be a key that was not read as a value.
func (b *Binder) replay(v Value) (again func() Value, position int) {
	if v.Form == KeyForm {
		return func() Value { return v }, 0
	}
	return b.Source.Replay()
}

// A choice is the question of which type a stored list or object fits.
type choice struct {
	position   int
	typ        reflect.Type
	shorthands bool
}

// The answers, besides the index of a migration.
const (
	fitsNew = -1 - iota
	fitsNone
)

// convert reads a value of a type that migrations lead to: as itself if it fits, and otherwise as the first old type that it fits.
func (b *Binder) convert(v Value, t *Type, p mem.Addr, depth int) {
	again, position := b.replay(v)
	answer := b.choose(choice{position, t.Go.Type, false}, again, t, depth)
	if answer == fitsNone && b.Label != nil {
		answer = b.choose(choice{position, t.Go.Type, true}, again, t, depth)
	}
	if answer == fitsNone && b.trying {
		Raise("it does not fit")
	}
	if answer < 0 { // if it fits none, this says why not, or skips what is unknown
		b.unconverted(again(), t, p, depth)
		return
	}
	m := b.Conversions.into(t)[answer]
	old := m.Old.Standalone(nil)
	b.fresh(again(), b.Conversions.typeOf(m.Old, t.Mode), old, depth)
	if !b.trying {
		m.New.Assign(p, m.Run(old))
		Check(t.Go.EachID(p, b.sawUnlessStandIn))
	}
}

// null reads a null. Unless t can be nil itself, that is the nil of an old type that can, if there is one.
func (b *Binder) null(t *Type, p mem.Addr) {
	b.reset(t, p)
	if b.trying || b.Conversions == nil || canBeNil(t.Go) {
		return
	}
	if value := b.Conversions.fromNil(t.Go); value != nil {
		t.Go.Assign(p, value)
	}
}

func canBeNil(s *shape.Shape) bool {
	return s.Kind == reflect.Slice || s.Kind == reflect.Map || s.Kind == reflect.Pointer || s.Kind == reflect.Interface
}

// fromNil returns the value of type s that migrations make of a nil, if any do.
func (c *Conversions) fromNil(s *shape.Shape) mem.Addr {
	if canBeNil(s) {
		return s.Standalone(nil)
	}
	for _, m := range c.into(&Type{Go: s}) {
		if old := c.fromNil(m.Old); old != nil {
			return m.Run(old)
		}
	}
	return nil
}

func (b *Binder) sawUnlessStandIn(id ids.ID) {
	if id.Generation() != 0 {
		b.SawID(id)
	}
}

// choose remembers its answers. Otherwise each level of a recursive type would double the trials.
func (b *Binder) choose(question choice, again func() Value, t *Type, depth int) int {
	isNested := again().Members != nil
	answer, known := b.chosen[question]
	if known && isNested {
		return answer
	}
	answer = fitsNew
	if Catch(func() { b.trial(question.shorthands).unconverted(again(), t, t.Go.Standalone(nil), depth) }) != nil {
		answer = slices.IndexFunc(b.Conversions.into(t), func(m *Migration) bool {
			old := b.Conversions.typeOf(m.Old, t.Mode)
			return Catch(func() { b.trial(question.shorthands).value(again(), old, m.Old.Standalone(nil), depth) }) == nil
		})
		if answer < 0 {
			answer = fitsNone
		}
	}
	if isNested {
		b.chosen[question] = answer
	}
	return answer
}

// AlwaysFits reports whether every stored value of one type is sure to fit another.
func AlwaysFits(old, today *Type) bool { return alwaysFits(old, today, map[[2]*Type]bool{}) }

func alwaysFits(old, today *Type, assumed map[[2]*Type]bool) bool {
	if old.Go == today.Go || assumed[[2]*Type{old, today}] {
		return true
	}
	assumed[[2]*Type{old, today}] = true
	isUnsigned := func(k Kind) bool { return k == Uint || k == Byte }
	isFloat := today.Kind == Float32 || today.Kind == Float64
	switch {
	case old.Kind == Int && today.Kind == Int, isUnsigned(old.Kind) && isUnsigned(today.Kind), (old.Kind == Float32 || old.Kind == Float64) && isFloat:
		return old.Go.Size <= today.Go.Size
	case (old.Kind == Int || isUnsigned(old.Kind)) && isFloat, isUnsigned(old.Kind) && today.Kind == Int:
		return old.Go.Size < today.Go.Size
	case today.Kind == Pointer && old.Kind != Pointer:
		return alwaysFits(old, today.Elem, assumed)
	case old.Kind == Array && today.Kind == Slice:
		return alwaysFits(old.Elem, today.Elem, assumed)
	case old.Kind != today.Kind, old.Kind == Binary, old.Kind == Text, old.Kind == Interface, old.Len > today.Len:
		return false
	case old.Elem != nil:
		return alwaysFits(old.Elem, today.Elem, assumed) && (old.Key == nil || alwaysFits(old.Key, today.Key, assumed))
	}
	return old.Go.Size <= today.Go.Size && old.Kind != Struct || old.Kind == Struct && !slices.ContainsFunc(old.Fields, func(f Field) bool {
		found := today.Find(f.Name)
		return len(found) != 1 || today.Field(found[0]).Type != nil && !alwaysFits(f.Type, today.Field(found[0]).Type, assumed)
	})
}
