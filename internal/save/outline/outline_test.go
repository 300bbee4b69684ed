package outline_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/outline"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

type (
	ant   struct{ store.Entity }
	zebra struct{ store.Entity }
	spark struct {
		store.Entity `entity:"nosave"`
	}
)

func TestAnOutlineHasTablesByNameAndClosesTheGapsOfWhatIsLeftOut(t *testing.T) {
	w := store.NewWorld()
	top, middle, bottom := store.Spawn(w, zebra{}).ID(), store.Spawn(w, spark{}).ID(), store.Spawn(w, ant{}).ID()
	require.NoError(t, errors.Join(w.SetParent(middle, top), w.SetParent(bottom, middle)))
	w.Disable(middle)

	o := outline.OfWorld((*world.World)(w), plan.Saved, save.Version)
	defer o.Release()
	assert.Equal(t, []*plan.Type{plan.For[ant](), plan.For[zebra]()}, o.Types(nil))
	assert.Equal(t, []ids.ID{ids.ID(bottom)}, o.ChildrenOf(ids.ID(top)))
	assert.Equal(t, []ids.ID{ids.ID(bottom)}, o.Disabled)
	assert.Equal(t, []ids.ID{ids.New(ids.ID(middle).Index(), 2)}, o.Free)
	assert.False(t, o.Has(ids.ID(middle)))
	assert.Equal(t, "ant", o.Find(ids.ID(bottom)).Table.Name)
}
