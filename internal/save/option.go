package save

import (
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// An Option sets something in a Loader. snapshot.Option is declared from it. The zero Option sets nothing.
type Option struct {
	name      string
	configure func(*Loader)
}

// NewOption returns the option that calls configure, which may raise a fault.
func NewOption(name string, configure func(*Loader)) Option { return Option{name, configure} }

// anOption is Option, or a type that is declared from it.
type anOption interface {
	~struct {
		name      string
		configure func(*Loader)
	}
}

// NewLoader returns a loader for the types that w knows, or without a world only its options. It panics, in the name of
// op, if options are at odds.
func NewLoader[O anOption](op string, w *world.World, options []O) *Loader {
	l := &Loader{World: w, MaxBytes: defaultMaxBytes, wasSkipped: map[string]bool{}}
	if w != nil {
		l.types = typesOf(w)
	}
	err := fault.Catch(func() {
		for _, option := range options {
			if configure := Option(option).configure; configure != nil {
				configure(l)
			}
		}
		l.ValueMigrations.check()
	})
	if err != nil {
		world.Panicf("%s: %w", op, err)
	}
	l.Budget = plan.NewBudget(l.MaxBytes)
	if l.Defaults != nil {
		l.Defaults.Budget = l.Budget
	}
	return l
}

// MustBeAmong panics, in the name of op, on an option that has none of the given names.
func MustBeAmong[O anOption](op string, options []O, names ...string) {
	for _, option := range options {
		if name := Option(option).name; name != "" && !slices.Contains(names, name) {
			world.Panicf("%s: snapshot.%s would have no effect here; leave it out. The options that do are %s",
				op, name, fault.Choices(names))
		}
	}
}
