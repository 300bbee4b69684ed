package reflectq

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"github.com/entities/entities/internal/world"
)

// A Part is one of the pieces of work in a call of [Parallel]. It is good only
// until the function that it was passed to returns.
type Part struct {
	world    *world.World
	share    share
	division *division
	running  bool
	returned bool
	used     atomic.Bool
	failure  any
	deferred []func()
}

// Index returns the number of the part, from 0 to n-1. Use it to give each part its own element in a slice of results.
func (p *Part) Index() int { return p.share.index }

// Defer schedules f to be called after all parts are done, when the world may change again. The functions of part 0 run
// first, then those of part 1, and so on, and each part's functions run in the order of its calls of Defer. That is the
// order in which a serial loop would run them. They may do anything but Flush.
func (p *Part) Defer(f func()) {
	if !p.running || f == nil {
		world.Panicf("reflectq.Part.Defer: the part has ended, or the function is nil; pass a function from inside the part")
	}
	p.deferred = append(p.deferred, f)
}

func (p *Part) run(system func(*Part)) {
	defer func() {
		p.running, p.failure = false, recover()
		if err, ok := p.failure.(runtime.Error); ok {
			p.failure = partError{err, debug.Stack()}
		}
	}()
	p.running = true
	system(p)
	p.returned = true
}

// A partError is a run-time error together with the stack of the part that raised it. Parallel panics again on the
// caller's goroutine, so without this stack nothing would say where the error happened.
type partError struct {
	cause runtime.Error
	stack []byte
}

func (e partError) Error() string {
	return fmt.Sprintf("%v, in a part of reflectq.Parallel:\n%s", e.cause, e.stack)
}
func (e partError) Unwrap() error { return e.cause }
func (partError) RuntimeError()   {}

// mustHaveReturned does nothing if the part returned normally. If the part panicked or called runtime.Goexit, it does
// the same on the calling goroutine.
func (p *Part) mustHaveReturned() {
	if p.failure != nil {
		panic(p.failure)
	}
	if !p.returned {
		runtime.Goexit()
	}
}

// claim notes that a loop of the given query over w uses p.
func (p *Part) claim(w *world.World, query string) {
	if p == nil || !p.running || p.world != w {
		world.Panicf("%s: In was given a part that is not running on this world; use the one that Parallel passes, inside its function", query)
	}
	p.used.Store(true)
}
