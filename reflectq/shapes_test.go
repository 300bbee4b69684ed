package reflectq

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

// These fragments are cut into moves of every kind. Each type of entity keeps them in other places.
type (
	nothing struct{}
	seven   [7]byte
	twelve  [3]float32
	large   [75]int32
	label   struct {
		Text string
		Rank int16
	}
	namer interface{ name() }

	inlineThing struct {
		store.Entity
		Seven   seven
		Twelve  twelve
		Large   large
		Label   *label   `entity:"sidecar"`
		Nothing *nothing `entity:"sidecar"`
	}
	columnThing struct {
		Twelve *twelve `entity:"column"`
		store.Entity
		Large   *large   `entity:"column"`
		Seven   *seven   `entity:"sidecar"`
		Label   *label   `entity:"sidecar"`
		Nothing *nothing `entity:"sidecar"`
	}
	otherThing struct {
		store.Entity
		Nothing *nothing `entity:"column"`
		Label   label
		Twelve  twelve
	}
)

func (*inlineThing) name() {}
func (*otherThing) name()  {}

var fragments = []reflect.Type{
	reflect.TypeFor[nothing](), reflect.TypeFor[seven](), reflect.TypeFor[twelve](), reflect.TypeFor[large](), reflect.TypeFor[label](),
}

// A shape is a view type that is made at run time.
type shape struct {
	view    reflect.Type
	idField int
	byValue bool
}

func drawShape(t *rapid.T) shape {
	s := shape{byValue: rapid.Bool().Draw(t, "byValue")}
	var fields []reflect.StructField
	for range rapid.IntRange(0, 5).Draw(t, "terms") {
		f := reflect.StructField{Type: rapid.SampledFrom(fragments).Draw(t, "fragment")}
		switch form := rapid.IntRange(0, 5).Draw(t, "form"); {
		case form == 0:
			f.Type = reflect.TypeFor[namer]()
		case form > 2 || s.byValue:
			f.Type = reflect.PointerTo(f.Type)
		case form == 1 && rapid.Bool().Draw(t, "isID"):
			f.Type = reflect.TypeFor[store.ID]()
		}
		if isNillable(f.Type) && rapid.Bool().Draw(t, "optional") {
			f.Tag = `entity:"optional"`
		}
		fields = append(fields, f)
	}
	s.idField = rapid.IntRange(0, len(fields)).Draw(t, "idField")
	fields = slices.Insert(fields, s.idField, reflect.StructField{Type: reflect.TypeFor[*store.Entity]()})
	for i := range fields {
		fields[i].Name = fmt.Sprint("T", i)
	}
	s.view = reflect.StructOf(fields)
	return s
}

func isNillable(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface
}

// each runs EachView over the shape. A type argument cannot be made at run time, so it uses one with the same layout,
// and gives the world the shape's plan for that.
func (s shape) each(w *store.World, clauses []Clause, body func(reflect.Value)) {
	type word = mem.Addr
	loop := eachAs[*byte]
	if s.byValue {
		loop = eachAs[[11]word]
		if words := int(s.view.Size() / mem.WordSize); words <= slidingWords {
			inRegisters := []func(*store.World, shape, []Clause, func(reflect.Value)){
				eachAs[struct{ a word }], eachAs[struct{ a, b word }], eachAs[struct{ a, b, c word }], eachAs[struct{ a, b, c, d word }],
			}
			loop = inRegisters[words-1]
		} else {
			s = s.paddedTo(11)
		}
	}
	loop(w, s, clauses, body)
}

func (s shape) paddedTo(words uintptr) shape {
	for s.view.Size() < words*mem.WordSize {
		fields := slices.Collect(s.view.Fields())
		s.view = reflect.StructOf(append(fields, reflect.StructField{Name: fmt.Sprint("T", len(fields)), Type: fields[s.idField].Type}))
	}
	return s
}

func eachAs[V any](w *store.World, s shape, clauses []Clause, body func(reflect.Value)) {
	wrap := func(t reflect.Type) reflect.Type {
		return reflect.StructOf([]reflect.StructField{{Name: "V", Type: t}})
	}
	argument := s.view
	if !s.byValue {
		argument = reflect.PointerTo(s.view)
	}
	firstPlan((*world.World)(w), mem.KeyOf[single[view[V]]](), func(reflect.Type) query { return viewQuery(wrap(wrap(argument))) })
	for v := range EachView[V](w, clauses...) {
		at := mem.Of(&v)
		if !s.byValue {
			at = *mem.As[mem.Addr](at)
		}
		body(mem.Value(s.view, at))
	}
}

// scan returns what a term is for an entity, by looking through its fields, or false if the entity lacks it.
func scan(entity any, term reflect.Type) (any, bool) {
	if term.Kind() == reflect.Interface {
		return entity, reflect.TypeOf(entity).Implements(term)
	}
	if term == reflect.TypeFor[store.ID]() {
		return reflect.ValueOf(entity).Elem().FieldByName("ID").Interface(), true
	}
	for _, field := range reflect.ValueOf(entity).Elem().Fields() {
		if field.Kind() != reflect.Pointer {
			field = field.Addr()
		}
		switch {
		case field.IsNil():
		case field.Type() == term:
			return field.Interface(), true
		case field.Type().Elem() == term:
			return field.Elem().Interface(), true
		}
	}
	return nil, false
}

// A scene is a world that changes at random.
type scene struct {
	w   *store.World
	r   *rand.Rand
	all []store.ID
}

func (s *scene) spawn(kinds int) {
	id := s.w.SpawnAny([]any{inlineThing{}, columnThing{}, otherThing{}}[s.r.IntN(kinds)])
	s.all = append(s.all, id)
	toggle(s, id, label{Text: id.String()})
	toggle(s, id, seven{})
	toggle(s, id, nothing{})
	s.write(id)
}

func toggle[F any](s *scene, id store.ID, value F) {
	if s.r.IntN(3) == 0 {
		sidecar.Detach[F](s.w, id)
	} else if sidecar.CanAttach[F](s.w, id) {
		sidecar.Attach(s.w, id, value)
	}
}

func (s *scene) write(id store.ID) {
	n := s.r.IntN(250)
	set(s, id, seven{0: byte(n), 6: byte(n + 1)})
	set(s, id, twelve{float32(n), 1, float32(-n)})
	set(s, id, large{0: int32(n), 40: 1, 74: int32(-n)})
	set(s, id, label{fmt.Sprint(n), int16(n)})
	set(s, id, store.Flags(n%2))
}

func set[F any](s *scene, id store.ID, value F) {
	if p := Get[F](s.w, id); p != nil {
		*p = value
	}
}

// change does something to one entity, and returns its ID.
func (s *scene) change() store.ID {
	id := s.all[s.r.IntN(len(s.all))]
	actions := []func(){
		func() { s.write(id) }, func() { s.write(id) }, func() { s.spawn(3) }, func() { s.w.Despawn(id) },
		func() { s.w.Disable(id) }, func() { s.w.Enable(id) }, func() { toggle(s, id, label{Rank: 1}) },
		func() { toggle(s, id, seven{1}) }, func() { toggle(s, id, nothing{}) },
	}
	actions[s.r.IntN(len(actions))]()
	return id
}

func drawScene(t *rapid.T) *scene {
	s := &scene{w: store.NewWorld(), r: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))}
	kinds := rapid.IntRange(1, 3).Draw(t, "kinds")
	for range rapid.SampledFrom([]int{3, 70, 600, 2500}).Draw(t, "entities") {
		s.spawn(kinds)
	}
	for range rapid.IntRange(0, 3).Draw(t, "steps") {
		rapid.SampledFrom([]func(){s.w.Flush, sidecar.Of[label](s.w).Group, func() {
			for range len(s.all) / 20 {
				s.change()
			}
		}}).Draw(t, "step")()
	}
	return s
}

func TestViewsOfRandomShapesAgreeWithAPlainScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape, s := drawShape(t), drawScene(t)
		isFlagged, lacksNothing := rapid.Bool().Draw(t, "flagged"), rapid.IntRange(0, 3).Draw(t, "without") == 0
		clauses := make([]Clause, 3)
		if isFlagged {
			clauses[0] = HasFlags(1)
		}
		if lacksNothing {
			clauses[1] = Without[nothing]()
		}
		if rapid.IntRange(0, 3).Draw(t, "listed") == 0 {
			clauses[2] = Among(slices.Clone(s.all))
		}
		matches := func(id store.ID) bool {
			if !s.w.Enabled(id) || isFlagged && *Get[store.Flags](s.w, id) == 0 || lacksNothing && Get[nothing](s.w, id) != nil {
				return false
			}
			return !slices.ContainsFunc(slices.Collect(shape.view.Fields()), func(f reflect.StructField) bool {
				_, has := scan(s.w.Lookup(id), f.Type)
				return !has && f.Tag == ""
			})
		}
		allowed, due := map[store.ID]bool{}, map[store.ID]bool{}
		for _, id := range s.all {
			allowed[id], due[id] = true, matches(id)
		}

		oneIn := rapid.SampledFrom([]int{1, 10, 300, 1 << 30}).Draw(t, "turns for each change")
		shape.each(s.w, clauses, func(view reflect.Value) {
			id := view.Field(shape.idField).Interface().(*store.Entity).ID
			require.True(t, allowed[id] && matches(id), "%v was visited", id)
			allowed[id], due[id] = false, false
			for f, got := range view.Fields() {
				want, has := scan(s.w.Lookup(id), f.Type)
				if has && want != got.Interface() && f.Type != reflect.TypeFor[*nothing]() || isNillable(f.Type) && got.IsNil() == has {
					t.Fatalf("%v has %v as its %v, not %v", id, want, f.Type, got)
				}
			}
			if s.r.IntN(oneIn) == 0 {
				changed := s.change()
				due[changed] = due[changed] && matches(changed)
			}
		})
		maps.DeleteFunc(due, func(_ store.ID, isDue bool) bool { return !isDue })
		require.Empty(t, due, "not visited")
	})
}

func TestAreAdjacent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first := rapid.IntRange(0, 500).Draw(t, "first")
		list := slices.Clone(counting[first:][:rapid.IntRange(2, 100).Draw(t, "n")])
		i, k := rapid.IntRange(0, len(list)-1).Draw(t, "i"), rapid.IntRange(0, len(list)-1).Draw(t, "k")
		list[i], list[k] = list[k], list[i]
		require.Equal(t, i == k, areAdjacent(list))
	})
}

// BenchmarkRandomShapes gives the cost of a view by the number of its terms, over shapes and worlds that nobody chose.
// The body does nothing.
func BenchmarkRandomShapes(b *testing.B) {
	for terms := 2; terms <= 6; terms++ {
		b.Run(fmt.Sprint("terms=", terms), func(b *testing.B) {
			var loops []func()
			visits := 0
			for seed := 0; len(loops) < 20; seed++ {
				if shape := rapid.Custom(drawShape).Example(seed); shape.view.NumField() == terms && !shape.byValue {
					w := rapid.Custom(drawScene).Example(seed).w
					w.Flush()
					shape.each(w, nil, func(reflect.Value) {})
					loops = append(loops, func() {
						for range EachView[*byte](w) {
							visits++
						}
					})
				}
			}
			for b.Loop() {
				for _, loop := range loops {
					loop()
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(visits), "ns/entity")
		})
	}
}
