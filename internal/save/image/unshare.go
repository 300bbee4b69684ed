package image

import (
	"slices"
	"sync"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

// An unsharer is the working memory of Unshared. It is pooled, as a pool's index is as long as the world has ever been large.
type unsharer struct {
	Image
	copier shape.Copier
}

var unsharers = sync.Pool{New: func() any { return &unsharer{copier: shape.Copier{Scope: shape.Saved, Meet: mustBeSavable}} }}

// mustBeSavable refuses what a rollback would silently share.
func mustBeSavable(held *shape.Shape) { schema.ConcreteOf(held, schema.Save) }

func isDeep(v *rows.View) bool { return v.Shape().Deep(shape.Saved) }

// Unshared calls use with the same contents as src, but slices and maps of their own, or raises a fault.
// What was shared within src is so again, and fields tagged nosave stay as they are.
// It reports whether anything was shared. If the caller knows that nothing is, mayShare spares the search.
func Unshared(src *world.Contents, mayShare bool, use func(*world.Contents)) (shared bool) {
	if !slices.ContainsFunc(src.Tables, isDeep) {
		use(src)
		return false
	}
	u := unsharers.Get().(*unsharer)
	defer u.release()
	own := *src
	own.Tables, own.Pools = u.copyDeep(src)
	if mayShare {
		u.eachEntity(u.copier.Survey)
		shared = u.copier.EndSurvey()
	}
	u.eachEntity(u.copier.Unshare)
	use(&own)
	return shared
}

// copyDeep copies the rows that have something to unshare, and returns all the tables and pools with those in their place.
func (u *unsharer) copyDeep(src *world.Contents) (tables, pools []*rows.View) {
	tables, pools = slices.Clone(src.Tables), slices.Clone(src.Pools)
	for i, v := range pools {
		if isDeep(v) {
			u.pool(v.Shape()).CopyFrom(v)
			pools[i] = &u.pool(v.Shape()).View
			u.Pools = append(u.Pools, pools[i])
		}
	}
	linked := byShape(pools)
	for i, v := range tables {
		if isDeep(v) {
			u.table(v.Shape()).CopyFrom(v)
			tables[i] = &u.table(v.Shape()).View
			u.Tables = append(u.Tables, tables[i])
			for row, id := range tables[i].Owners() {
				link(v.Shape(), tables[i].At(row), id, linked)
			}
		}
	}
	return tables, pools
}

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
	u.CopyFrom(new(world.Contents))
	u.copier.Reset()
	unsharers.Put(u)
}
