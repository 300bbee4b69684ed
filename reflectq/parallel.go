package reflectq

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// Parallel calls system for each of n parts, on up to GOMAXPROCS goroutines, and
// returns when all are done. Each part passes [In] to its loops, to get its share:
//
//	reflectq.Parallel(w, 8, func(part *reflectq.Part) {
//		for pos, vel := range reflectq.EachWith[*Position, Velocity](w, reflectq.In(part)) { ... }
//	})
//
// An entity belongs to the same part for the whole call, whichever loops reach it. A part may read the world and write
// to its own entities. It must pass structural changes, such as spawns and despawns, to [Part.Defer]. If every part
// runs the same loops with In, in the same order, the outcome depends on n but not on the number of cores. Otherwise
// timing decides which part gets an entity.
//
// Parallel panics if n is less than 1, or if a part makes a structural change to the world. After all parts have run,
// it also panics if some part was never passed to a loop with In. A panic in a part is raised again in the caller, and
// no deferred function runs.
//
// Once its buffers have grown to their working size, Parallel does not allocate. But if system is a closure that
// captures variables, creating that closure allocates each time.
func Parallel(w *store.World, n int, system func(part *Part)) {
	if n < 1 || system == nil {
		world.Panicf("reflectq.Parallel(%d): there is nothing to run; pass at least one part, and a function", n)
	}
	c := (*world.World)(w)
	shelf := world.Cached(c, func() *mem.Shelf[job] { return new(mem.Shelf[job]) })
	j := shelf.Take()
	defer shelf.Put(j)
	defer j.forget()

	j.run(c, n, system)
	for i := range j.parts {
		j.parts[i].mustHaveReturned()
	}
	for i := range j.parts {
		if !j.parts[i].used.Load() {
			world.Panicf("reflectq.Parallel: no loop used part %d, so every part would update every entity; pass reflectq.In(part) to the query", i)
		}
	}
	c.Pin() // the deferred functions hold pointers from the loops, so they must not Flush
	defer c.Unpin()
	for i := range j.parts {
		for _, f := range j.parts[i].deferred {
			f()
		}
	}
}

// A job is one call of Parallel.
type job struct {
	system   func(*Part)
	parts    []Part
	division division
	taken    atomic.Int64
	helpers  sync.WaitGroup
	help     func() // made once, as a go statement with arguments would allocate
}

func (j *job) run(w *world.World, n int, system func(*Part)) {
	if n > cap(j.parts) {
		j.parts = make([]Part, n)
	}
	j.system, j.parts = system, j.parts[:n]
	j.division.begin(w)
	for i := range j.parts {
		j.parts[i].world, j.parts[i].share, j.parts[i].division = w, share{i, n}, &j.division
	}
	if j.help == nil {
		j.help = func() {
			defer j.helpers.Done()
			j.work()
		}
	}

	w.Freeze()
	defer w.Thaw()
	defer j.helpers.Wait()
	j.taken.Store(0)
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		j.helpers.Add(1)
		go j.help()
	}
	// An idle core steals a newly started goroutine from this core only after a short sleep, but it picks up a
	// goroutine that has yielded at once. So yielding here gets the work onto several cores sooner.
	runtime.Gosched()
	j.work()
}

func (j *job) work() {
	for i := j.taken.Add(1); i <= int64(len(j.parts)); i = j.taken.Add(1) {
		j.parts[i-1].run(j.system)
	}
}

func (j *job) forget() {
	j.system = nil
	for i := range j.parts {
		p := &j.parts[i]
		clear(p.deferred)
		*p = Part{deferred: p.deferred[:0]}
	}
}
