package read_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/save/read"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

type thing struct{ store.Entity }

// build gives a builder the entities 0v1 and 1v1, and then whatever a function does.
func build(more func(b *read.Builder)) error {
	loader := read.NewLoader((*world.World)(store.NewWorld()), option.Gather[option.Option]("test", nil))
	defer loader.Close()
	b := loader.NewBuilder(10)
	return fault.Catch(func() {
		for slot := range uint32(2) {
			b.SetID(b.Add(plan.For[thing]()), ids.New(slot, 1))
		}
		more(b)
		b.Finish()
	})
}

func TestABuilderRefusesWhateverWouldBreakAWorld(t *testing.T) {
	first, second, stranger := ids.New(0, 1), ids.New(1, 1), ids.New(1, 2)
	require.NoError(t, build(func(b *read.Builder) { b.Link(first, second) }))
	for want, more := range map[string]func(*read.Builder){
		"duplicate ID":            func(b *read.Builder) { b.Free(stranger) },
		"generations begin at 1":  func(b *read.Builder) { b.Free(ids.New(2, 0)) },
		"neither in use nor free": func(b *read.Builder) { b.Free(ids.New(3, 1)) },
		"far beyond":              func(b *read.Builder) { b.Free(ids.New(10, 1)) },
		"no entity has that ID":   func(b *read.Builder) { b.Disable(stranger) },
		"already a child":         func(b *read.Builder) { b.Link(first, second, second) },
		"parent cycle":            func(b *read.Builder) { b.Link(first, second, first) },
		"that is compacted":       func(b *read.Builder) { b.FreeRange(ids.New(3, 1), 2) },
	} {
		err := build(more)
		kit.Fails(t, err, want)
		assert.ErrorIs(t, err, fault.ErrDamaged, want)
	}
}
