package capture

import (
	"sync"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
)

// An unsharer makes a copy of a world.Contents that shares no slices or maps with the original. Values that shared
// memory with each other in the original also do so in the copy. Fields tagged nosave are only assigned.
//
// Unsharers are reused through a sync.Pool because they are costly to make: the index of a sidecar pool has an entry
// for each slot, up to the most that the world has ever had.
type unsharer struct {
	deep   shallowCopy    // copies of the tables and pools that have something to unshare
	result world.Contents // the original contents, with the copies in deep substituted
	pools  rows.Pools     // the pools of result, by type
	copier plan.Copier

	tableList, poolList []*rows.View // the memory of result.Tables and result.Pools
}

var unsharers = sync.Pool{New: func() any {
	return &unsharer{pools: rows.Pools{}, copier: plan.Copier{Scope: plan.Saved, Meet: checkSavable}}
}}

// checkSavable returns an error if an owning interface holds a type that cannot be saved. Otherwise the capture would
// silently share part of such a value with the world.
func checkSavable(concrete *plan.Type) error { return concrete.CheckConcrete(plan.Saved) }

func isDeep(v *rows.View) bool { return v.Plan().Deep(plan.Saved) }

// newUnsharer returns an unsharer whose result is a shallow copy of src, ready for survey and unshare.
func newUnsharer(src *world.Contents) *unsharer {
	u := unsharers.Get().(*unsharer)
	for _, pool := range src.Pools {
		if isDeep(pool) {
			pool = u.deep.copyPool(pool.Plan(), pool)
			u.deep.Pools = append(u.deep.Pools, pool)
		}
		u.poolList = append(u.poolList, pool)
		u.pools[pool.Plan()] = pool
	}
	for _, table := range src.Tables {
		if isDeep(table) {
			table = u.deep.copyTable(table.Plan(), table)
			u.deep.Tables = append(u.deep.Tables, table)
			u.linkSidecars(table)
		}
		u.tableList = append(u.tableList, table)
	}
	u.result = *src
	u.result.Tables = u.tableList
	u.result.Pools = u.poolList
	return u
}

func (u *unsharer) linkSidecars(table *rows.View) {
	if len(table.Plan().Sidecars) == 0 {
		return
	}
	for row, id := range table.Owners() {
		u.pools.Link(table.Value(row), id)
	}
}

// survey reports whether any values in the result share memory with each other. It raises a fault if a value cannot be
// copied.
func (u *unsharer) survey() bool {
	u.eachEntity(u.copier.Survey)
	return u.copier.EndSurvey()
}

func (u *unsharer) unshare() { u.eachEntity(u.copier.Unshare) }

func (u *unsharer) eachEntity(do func(plan.Value) error) {
	for _, t := range u.deep.Tables {
		for row, id := range t.Owners() {
			if err := do(t.Value(row)); err != nil {
				fault.Raise("%v %v: %w", t.Plan().Go, id, err)
			}
		}
	}
}

func (u *unsharer) release() {
	u.result = world.Contents{}
	u.deep.copyFrom(&u.result)
	clear(u.pools)
	clear(u.tableList)
	clear(u.poolList)
	u.tableList = u.tableList[:0]
	u.poolList = u.poolList[:0]
	u.copier.Reset()
	unsharers.Put(u)
}
