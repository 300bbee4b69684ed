package live

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestABudgetEndsEvenIfTheClockStandsStill(t *testing.T) {
	b, steps := &budget{until: time.Now().Add(time.Hour)}, 0
	for !b.isSpent() {
		steps++
	}
	assert.Equal(t, maxStepsPerPoll, steps)
}
