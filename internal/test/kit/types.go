package kit

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/store"
)

// A Bystander is an entity with a number. Its type arguments only make it a type of its own.
type Bystander[A, B, C any] struct {
	store.Entity
	Number int
}

// A Mover is the same with a Position and a Velocity.
type Mover[A, B any] struct {
	store.Entity
	fragment.Position
	fragment.Velocity
}

// Kinds returns zero values of n entity types that are made at run time. Each has a Position, and if asked a sidecar of
// a type of its own.
func Kinds(n int, sidecars bool) []any {
	kinds := make([]any, n)
	for i := range kinds {
		tag := reflect.StructTag(fmt.Sprintf(`entity:"name=Kind%d"`, i))
		fields := []reflect.StructField{
			{Name: "Entity", Type: reflect.TypeFor[store.Entity](), Anonymous: true, Tag: tag},
			{Name: "Position", Type: reflect.TypeFor[fragment.Position]()},
		}
		if !sidecars {
			kinds[i] = reflect.Zero(reflect.StructOf(fields)).Interface()
			continue
		}
		number := reflect.StructField{Name: fmt.Sprint("N", i), Type: reflect.TypeFor[int]()}
		side := reflect.New(reflect.StructOf([]reflect.StructField{number}))
		fields = append(fields, reflect.StructField{Name: "Side", Type: side.Type(), Tag: `entity:"sidecar"`})
		v := reflect.New(reflect.StructOf(fields)).Elem()
		v.Field(2).Set(side)
		kinds[i] = v.Interface()
	}
	return kinds
}

// Mixed returns a flushed world of n entities, of the given kinds in turn. It knows all the kinds.
func Mixed(n int, kinds []any) *store.World {
	w := store.NewWorld()
	for i := range max(n, len(kinds)) {
		if id := w.SpawnAny(kinds[i%len(kinds)]); i >= n {
			w.Despawn(id)
		}
	}
	w.Flush()
	return w
}

// Movers returns zero values of 32 types that have a Position and a Velocity.
func Movers() []any {
	return slices.Concat(movers[[0]int](), movers[[1]int](), movers[[2]int](), movers[[3]int]())
}

func movers[A any]() []any {
	return []any{
		Mover[A, [0]int]{}, Mover[A, [1]int]{}, Mover[A, [2]int]{}, Mover[A, [3]int]{},
		Mover[A, [4]int]{}, Mover[A, [5]int]{}, Mover[A, [6]int]{}, Mover[A, [7]int]{},
	}
}

// Bystanders returns zero values of 320 types that have neither.
func Bystanders() []any {
	return slices.Concat(bystanders[[0]int](), bystanders[[1]int](), bystanders[[2]int](), bystanders[[3]int](), bystanders[[4]int]())
}

func bystanders[A any]() []any {
	return slices.Concat(
		eight[A, [0]int](), eight[A, [1]int](), eight[A, [2]int](), eight[A, [3]int](),
		eight[A, [4]int](), eight[A, [5]int](), eight[A, [6]int](), eight[A, [7]int](),
	)
}

func eight[A, B any]() []any {
	return []any{
		Bystander[A, B, [0]int]{}, Bystander[A, B, [1]int]{}, Bystander[A, B, [2]int]{}, Bystander[A, B, [3]int]{},
		Bystander[A, B, [4]int]{}, Bystander[A, B, [5]int]{}, Bystander[A, B, [6]int]{}, Bystander[A, B, [7]int]{},
	}
}
