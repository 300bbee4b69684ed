package wire

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
)

func TestListCannotCopyItsBaseAgainAndAgain(t *testing.T) {
	base := []ids.ID{ids.New(0, 1), ids.New(1, 1)}
	const copyBoth = 2<<1 | 1
	assert.Equal(t, base, NewReader([]byte{copyBoth, 0, 0}).IDs(base))
	assert.ErrorContains(t, fault.Catch(func() { NewReader([]byte{copyBoth, 0, copyBoth, 0, 0}).IDs(base) }), "copies more than there is")
}
