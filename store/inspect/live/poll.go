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
	patience   = 2 * time.Second // how long a request waits for a game that does not poll
	maxWait    = time.Minute
	// forgetAfter is how long the records are kept once no page is open.
	forgetAfter = 5 * time.Minute
)

// A budget is the time that one Poll may spend. It also limits the number of steps, because on some systems the clock
// advances only once a frame.
type budget struct {
	until time.Time
	steps int
}

// maxStepsPerPoll is a few times the number of typical steps that fit in pollBudget.
const maxStepsPerPoll = 128

func newBudget() *budget { return &budget{until: time.Now().Add(pollBudget)} }

// isSpent counts one step, and reports whether the budget is used up. Call it after each step.
func (b *budget) isSpent() bool {
	b.steps++
	return b.steps > maxStepsPerPoll || time.Now().After(b.until)
}

// A task is the part of a request that touches the world, and so must run inside Poll. A task works until about the
// deadline. It returns a result or an error when it is done, and (nil, nil) if it needs to be called again. The result
// must share no memory that the game writes.
type task func(deadline *budget) (result any, err error)

// A job is a task that an HTTP handler has queued for Poll, with its outcome.
type job struct {
	task task
	// urgent is set for a write, which goes ahead of the reads because it has a deadline. Behind long reads a write
	// would wait one frame for each read, and in a slow game it would miss its deadline.
	urgent bool
	// owned is set while Poll runs the task, and is set permanently once the request has given up. So a write that was
	// reported as failed is never made later.
	owned atomic.Bool
	done  chan struct{}

	result any
	err    error
}

// Poll answers the page's requests. Call it once a frame, from the goroutine that
// runs the game, at a time when the world may be changed.
//
// With no page open, Poll does next to nothing. Otherwise it starts no new work after half a millisecond, and leaves
// the rest of a long search to later calls. It never waits for the network.
//
// While the page has the game paused, Poll blocks and keeps answering the page, unless the inspector was made with
// [NoWait].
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

// hold blocks, and answers the page's requests, until the game may go on.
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
		runtime.Gosched() // with only one thread, a long search would otherwise starve the HTTP server
	}
}

// work advances the waiting jobs until the budget is spent. It advances at least one job, if there is any.
func (in *Inspector) work(deadline *budget) {
	for len(in.queue) > 0 && len(in.running) < maxJobs {
		in.admit(<-in.queue)
	}
	for range len(in.running) {
		j := in.running[0]
		if in.running = slices.Delete(in.running, 0, 1); !j.advance(deadline) {
			in.running = append(in.running, j) // go to the back, so that a long search starves no other job
		}
		if deadline.isSpent() {
			break
		}
	}
}

// admit adds a job to the end of the running list. An urgent job goes ahead of all the jobs that are not urgent.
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

// await queues a task for Poll and waits for its result. It gives up if the game stops polling, if the request is
// cancelled, or after maxWait.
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

// abandon withdraws the job, so that Poll will not run it. If Poll is running the job at this moment, abandon gives it
// time to finish, and returns the job's result if it does.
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

// A pacer checks the budget only now and then, because reading the clock takes longer than most steps of a scan.
type pacer struct {
	deadline *budget
	work     int
}

// readCost is the work of reading one value of an entity, in units where skipping an entity costs 1.
const readCost = 64

// isLate counts some work, and reports whether the deadline is known to have passed.
func (p *pacer) isLate(work int) bool {
	if p.work += work; p.work < 64*readCost {
		return false
	}
	p.work = 0
	return p.deadline.isSpent()
}
