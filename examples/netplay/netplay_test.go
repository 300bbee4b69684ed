package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/examples/netplay/line"
)

func TestEveryClientEndsUpRight(t *testing.T) {
	for name, weather := range map[string]line.Weather{"a good line": {}, "a bad line": {Loss: 0.25, Delay: 10 * time.Millisecond}} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			require.NoError(t, run(t.Context(), &out, settings{clients: 6, updates: 450, dropEvery: 200, Weather: weather, pace: 4 * time.Millisecond}))
			assert.Equal(t, 6, strings.Count(out.String(), "is right"))
			assert.Equal(t, 6, strings.Count(out.String(), "3 joins"))
		})
	}
}

func TestBadFlags(t *testing.T) {
	assert.ErrorContains(t, run(t.Context(), nil, settings{clients: 1, updates: 1, Weather: line.Weather{Loss: 1}}), "-loss")
	assert.ErrorContains(t, run(t.Context(), nil, settings{updates: 1}), "-clients")
}
