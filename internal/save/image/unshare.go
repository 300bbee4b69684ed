package image

import (
	"sync"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

// An unsharer makes contents that have slices and maps of their own. What was shared within the original is
// so again, and fields tagged nosave stay as they are. It is pooled, as a pool's index is as long as the world has ever been large.
type unsharer struct {
	Image                 // copies of the rows that have something to unshare
	own    world.Contents // the original, with those in their place
	linked map[*shape.Shape]*rows.View
	copier shape.Copier

	tableList, poolList []*rows.View // the memory of own's
}

var unsharers = sync.Pool{New: func() any {
	return &unsharer{linked: map[*shape.Shape]*rows.View{}, copier: shape.Copier{Scope: shape.Saved, Meet: mustBeSavable}}
}}

// mustBeSavable refuses what a rollback would silently share.
func mustBeSavable(held *shape.Shape) { schema.ConcreteOf(held, schema.Save) }

func isDeep(v *rows.View) bool { return v.Shape().Deep(shape.Saved) }

// newUnsharer returns one whose own is a copy of src by assignment.
func newUnsharer(src *world.Contents) *unsharer {
	u := unsharers.Get().(*unsharer)
	u.tableList, u.poolList = append(u.tableList, src.Tables...), append(u.poolList, src.Pools...)
	u.own = *src
	u.own.Tables, u.own.Pools = u.tableList, u.poolList
	for i, v := range src.Pools {
		if isDeep(v) {
			u.pool(v.Shape()).CopyFrom(v)
			u.own.Pools[i] = &u.pool(v.Shape()).View
			u.Pools = append(u.Pools, u.own.Pools[i])
		}
		u.linked[v.Shape()] = u.own.Pools[i]
	}
	for i, v := range src.Tables {
		if !isDeep(v) {
			continue
		}
		table := u.table(v.Shape())
		table.CopyFrom(v)
		u.own.Tables[i], u.Tables = &table.View, append(u.Tables, &table.View)
		if len(v.Shape().Sidecars) > 0 {
			for row, id := range table.Owners() {
				link(v.Shape(), table.At(row), id, u.linked)
			}
		}
	}
	return u
}

// survey reports whether anything is shared, or raises a fault.
func (u *unsharer) survey() bool {
	u.eachEntity(u.copier.Survey)
	return u.copier.EndSurvey()
}

func (u *unsharer) unshare() { u.eachEntity(u.copier.Unshare) }

func (u *unsharer) eachEntity(do func(*shape.Shape, mem.Addr) error) {
	for _, t := range u.Tables {
		for row, id := range t.Owners() {
			if err := do(t.Shape(), t.At(row)); err != nil {
				schema.Raise("%v %v: %w", t.Shape().Type, id, err)
			}
		}
	}
}

func (u *unsharer) release() {
	u.own = world.Contents{}
	u.CopyFrom(&u.own)
	clear(u.linked)
	clear(u.tableList)
	clear(u.poolList)
	u.tableList, u.poolList = u.tableList[:0], u.poolList[:0]
	u.copier.Reset()
	unsharers.Put(u)
}
