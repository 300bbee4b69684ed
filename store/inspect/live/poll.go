package live

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/entities/entities/internal/world"
)

const (
	pollBudget = 500 * time.Microsecond // after which Poll starts no more work
	maxJobs    = 32
	patience   = 2 * time.Second // with a game that does not poll
	maxWait    = time.Minute
	// forgetAfter is how long the records are kept once no page is open.
	forgetAfter = 5 * time.Minute
)

// A budget is what one Poll may spend. It counts steps as well, since on some systems the clock moves only once a
// frame.
type budget struct {
	until time.Time
	steps int
}

// maxStepsPerPoll is a few times what fits the time, for steps of the usual size.
const maxStepsPerPoll = 128

func newBudget() *budget { return &budget{until: time.Now().Add(pollBudget)} }

// isSpent is called after each step.
func (b *budget) isSpent() bool {
	b.steps++
	return b.steps > maxStepsPerPoll || time.Now().After(b.until)
}

// A task is the part of a request that touches the world. It works until about
// the deadline, and returns a result or an error, or neither to be called again.
// The result must share no memory that the game writes.
type task func(deadline *budget) (result any, err error)

type job struct {
	task task
	// urgent is set for a write, which has a deadline. Behind long reads it would wait a frame for each, and in a slow
	// game miss that.
	urgent bool
	// owned is set while Poll runs the task, and for good once the request has given up.
	// So a write that was reported as failed is never made later.
	owned atomic.Bool
	done  chan struct{}

	result any
	err    error
}

// Poll answers the page's requests. Call it once a frame, from the goroutine that
// runs the game, at a time when the world may be changed.
//
// With no page open it does next to nothing. Otherwise it starts no more work after half a millisecond, and
// leaves the rest of a long search to later calls. It never waits for the network. But while the page has
// the game paused, Poll does not return, unless the inspector has [NoWait]. It goes on answering the page.
func (in *Inspector) Poll() {
	in.polls.Add(1)
	played := !in.pause.holding.Load()
	if played {
		in.recorder.frame++
	}
	if flushes := in.inside().Flushes(); flushes != in.flushes {
		in.flushes, in.flushedAt = flushes, in.recorder.frame
	}
	if len(in.queue)+len(in.running)+len(in.recorder.byID) == 0 && !in.pause.inUse() {
		return
	}
	deadline := newBudget()
	in.recorder.now = in.clock()
	if in.unseenFor() > forgetAfter {
		in.recorder.forget()
	}
	if played {
		in.recorder.record(in.pause.traps)
		in.afterFrame()
	}
	in.work(deadline)
	if in.settlePause() && !in.noWait {
		in.hold()
	}
}

func (in *Inspector) inside() *world.World { return (*world.World)(in.world) }

// hold answers the page until the game may go on.
func (in *Inspector) hold() {
	check := time.NewTicker(20 * time.Millisecond)
	defer check.Stop()
	for in.settlePause() {
		if len(in.running) == 0 {
			select {
			case j := <-in.queue:
				in.admit(j)
			case <-check.C:
			}
		}
		in.polls.Add(1)
		in.recorder.now = in.clock()
		in.work(newBudget())
		runtime.Gosched() // where there is one thread, a long search would otherwise keep the server from it
	}
}

// work advances the requests that are waiting, and always at least one.
func (in *Inspector) work(deadline *budget) {
	for len(in.queue) > 0 && len(in.running) < maxJobs {
		in.admit(<-in.queue)
	}
	for range len(in.running) {
		j := in.running[0]
		if in.running = slices.Delete(in.running, 0, 1); !j.advance(deadline) {
			in.running = append(in.running, j) // behind the others, so that a search starves none
		}
		if deadline.isSpent() {
			break
		}
	}
}

// admit puts a job last, or if it is urgent, after the others that are.
func (in *Inspector) admit(j *job) {
	at := len(in.running)
	for j.urgent && at > 0 && !in.running[at-1].urgent {
		at--
	}
	in.running = slices.Insert(in.running, at, j)
}

func (j *job) advance(deadline *budget) (finished bool) {
	if !j.owned.CompareAndSwap(false, true) {
		return true
	}
	defer func() {
		if r := recover(); r != nil { // from a hook, say; the page should not take the game down
			j.err = failure{http.StatusInternalServerError, fmt.Sprintf("the game panicked: %v", r)}
		}
		if finished = j.result != nil || j.err != nil; finished {
			close(j.done)
		} else {
			j.owned.Store(false)
		}
	}()
	j.result, j.err = j.task(deadline)
	return
}

var (
	errNotResponding = failure{http.StatusServiceUnavailable, "the game is not responding: it is stopped, or does not call Poll"}
	errTooSlow       = failure{http.StatusServiceUnavailable, "the game is not responding in time: it calls Poll too rarely for this search"}
)

// await has Poll run a task, and waits for as long as the game keeps polling.
func (in *Inspector) await(r *http.Request, t task) (any, error) {
	j, queue := &job{task: t, urgent: r.Method == http.MethodPost, done: make(chan struct{})}, in.queue
	ctx, cancel := context.WithTimeoutCause(r.Context(), maxWait, errTooSlow)
	defer cancel()
	check := time.NewTicker(patience)
	defer check.Stop()
	for polls := in.polls.Load(); ; {
		select {
		case queue <- j:
			queue = nil
		case <-j.done:
			return j.result, j.err
		case <-ctx.Done():
			return j.abandon(context.Cause(ctx))
		case <-check.C:
			if in.polls.Load() == polls {
				return j.abandon(errNotResponding)
			}
			polls = in.polls.Load()
		}
	}
}

// abandon takes the job from Poll. If Poll is at work on it, that is given time to finish.
func (j *job) abandon(reason error) (any, error) {
	for giveUp := time.Now().Add(patience); !j.owned.CompareAndSwap(false, true) && time.Now().Before(giveUp); {
		select {
		case <-j.done:
			return j.result, j.err
		case <-time.After(pollBudget):
		}
	}
	return nil, reason
}

// A pacer looks at the clock only now and then, since that takes longer than most steps of a scan.
type pacer struct {
	deadline *budget
	work     int
}

// readCost is the work of reading a value of an entity, against 1 for passing it over.
const readCost = 64

// isLate counts some work, and reports whether the deadline is known to have passed.
func (p *pacer) isLate(work int) bool {
	if p.work += work; p.work < 64*readCost {
		return false
	}
	p.work = 0
	return p.deadline.isSpent()
}
