package codec

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/save/schema"
)

func TestListCannotCopyItsBaseAgainAndAgain(t *testing.T) {
	base := []ids.ID{ids.New(0, 1), ids.New(1, 1)}
	const copyBoth = 2<<1 | 1
	assert.Equal(t, base, NewReader([]byte{copyBoth, 0, 0}).IDs(base, nil))
	assert.ErrorContains(t, schema.Catch(func() { NewReader([]byte{copyBoth, 0, copyBoth, 0, 0}).IDs(base, nil) }), "copies more than there is")
}
