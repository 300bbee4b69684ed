// Package option gathers the options of a call: of a load, of a diff, or of an end of a connection.
package option

import (
	"io/fs"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/migrate"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/world"
)

const defaultMaxBytes = 1 << 30

// A Set holds the combined settings from the options of one call.
type Set struct {
	SkipUnknown      bool
	Defaults         *plan.Defaults
	Concretes        names.Concretes
	ValueMigrations  migrate.Values
	EntityMigrations migrate.Entities
	MaxBytes         int64
	Privacy          Privacy
	Prefabs          fs.FS

	// The caller calls these callbacks after the operation has succeeded.
	Report     func(path string)
	TakeLabels []func(map[string]ids.ID)
}

// Privacy says what a diff does with private fields.
type Privacy uint8

// The choices.
const (
	RefusePrivate Privacy = iota
	IncludePrivate
	OmitPrivate
)

// An Option sets something in a Set. snapshot.Option is declared from it. The zero Option sets nothing.
type Option struct {
	name      string
	configure func(*Set)
}

// New returns the option that calls configure, which may raise a fault.
func New(name string, configure func(*Set)) Option { return Option{name, configure} }

// anOption is Option, or a type that is declared from it.
type anOption interface {
	~struct {
		name      string
		configure func(*Set)
	}
}

// Gather applies the options to a new Set. If they conflict, it panics with a message that begins with op.
func Gather[O anOption](op string, options []O) *Set {
	set := &Set{MaxBytes: defaultMaxBytes}
	err := fault.Catch(func() {
		for _, option := range options {
			if configure := Option(option).configure; configure != nil {
				configure(set)
			}
		}
		set.ValueMigrations.Check()
	})
	if err != nil {
		world.Panicf("%s: %w", op, err)
	}
	return set
}

// MustBeAmong panics if the name of an option is not in allowed. The message begins with op.
func MustBeAmong[O anOption](op string, options []O, allowed ...string) {
	for _, option := range options {
		if name := Option(option).name; name != "" && !slices.Contains(allowed, name) {
			world.Panicf("%s: snapshot.%s would have no effect here; leave it out. The options that do are %s",
				op, name, fault.Choices(allowed))
		}
	}
}
