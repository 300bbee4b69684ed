package image

import (
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/world"
)

const defaultMaxBytes = 1 << 30

// An Option sets something in a Loader. snapshot.Option is declared from it. The zero Option sets nothing.
type Option struct{ configure func(*Loader) }

// NewOption returns the option that calls configure, which may raise a fault.
func NewOption(configure func(*Loader)) Option { return Option{configure} }

// Configure applies an option, or panics in the name of op.
func (l *Loader) Configure(op string, option Option) {
	if option.configure == nil {
		return
	}
	if err := schema.Catch(func() { option.configure(l) }); err != nil {
		world.Panicf("%s: %w", op, err)
	}
}
