package capture

import (
	"sync"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
)

// An unsharer makes contents that have slices and maps of their own. What was shared within the original is so again,
// and fields tagged nosave stay as they are. It is pooled, as a pool's index is as long as the world has ever been
// large.
type unsharer struct {
	deep   shallowCopy    // copies of the rows that have something to unshare
	result world.Contents // the original, with those in their place
	pools  rows.Pools     // those of result
	copier plan.Copier

	tableList, poolList []*rows.View // the memory of result's
}

var unsharers = sync.Pool{New: func() any {
	return &unsharer{pools: rows.Pools{}, copier: plan.Copier{Scope: plan.Saved, Meet: checkSavable}}
}}

// checkSavable refuses what a rollback would silently share.
func checkSavable(concrete *plan.Type) error { return concrete.CheckConcrete(plan.Saved) }

func isDeep(v *rows.View) bool { return v.Plan().Deep(plan.Saved) }

// newUnsharer returns an unsharer whose result is a copy of src by assignment.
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

// survey reports whether anything is shared, or raises a fault.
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
