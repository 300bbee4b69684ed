package save

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
)

func TestListCannotCopyItsBaseAgainAndAgain(t *testing.T) {
	base := []ids.ID{ids.New(0, 1), ids.New(1, 1)}
	const copyBoth = 2*2 + copiedRun
	assert.Equal(t, base, ReadIDs(codec.NewReader([]byte{copyBoth, 0, 0}), base, nil))
	err := fault.Catch(func() { ReadIDs(codec.NewReader([]byte{copyBoth, 0, copyBoth, 0, 0}), base, nil) })
	assert.ErrorContains(t, err, "copies more than there is")
}
