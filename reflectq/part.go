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

// Index returns the number of the part, from 0 to n-1: the place to put its own results.
func (p *Part) Index() int { return p.share.index }

// Defer has f called when all parts are done, and the world may change again.
// Deferred functions run by part and then by call, so in the order of a serial loop.
// They may do anything but Flush.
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

// A partError is a run-time error with the stack of its part, without which nothing would say where it happened.
type partError struct {
	cause runtime.Error
	stack []byte
}

func (e partError) Error() string {
	return fmt.Sprintf("%v, in a part of reflectq.Parallel:\n%s", e.cause, e.stack)
}
func (e partError) Unwrap() error { return e.cause }
func (partError) RuntimeError()   {}

// mustHaveReturned ends the caller in the way that the part ended, if that was not by returning.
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
