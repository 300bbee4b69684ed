package option_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/test/kit"
)

func TestEachReadingHasItsOwnAccount(t *testing.T) {
	set := option.Gather("Load", []option.Option{{}, option.New("SkipUnknown", func(set *option.Set) { set.SkipUnknown = true })})
	reading, reason := option.NewReading(set), func() string { return "unknown" }
	reading.Skip("Ghost", reason)
	reading.Skip("Ghost", reason)
	assert.Equal(t, []string{"Ghost"}, reading.Skipped)
	assert.Empty(t, option.NewReading(set).Skipped)
	assert.ErrorContains(t, fault.Catch(func() { reading.WithoutSkipping().Skip("Ghost", reason) }), "SkipUnknown")
}

func TestAnOptionThatCannotWorkPanicsInTheCallersName(t *testing.T) {
	options := []option.Option{option.New("Odd", func(*option.Set) { fault.Raise("at odds") })}
	kit.Panics(t, func() { option.Gather("Load", options) }, "Load: at odds")
	kit.Panics(t, func() { option.MustBeAmong("NewServer", options, "Types") }, "NewServer", "snapshot.Odd", "(Types)")
}
