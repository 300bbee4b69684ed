package live

import (
	"context"
	"fmt"
	"net/http"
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
)

// A task is the part of a request that touches the world. It works until about
// the deadline, and returns a result or an error, or neither to be called again.
// The result must share no memory that the game writes.
type task func(deadline time.Time) (result any, err error)

type job struct {
	task task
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
// With no request waiting it does next to nothing. Otherwise it starts no more work
// after half a millisecond, and leaves the rest of a long search to later calls. It never waits for the network.
func (in *Inspector) Poll() {
	polls := in.polls.Add(1)
	if flushes := (*world.World)(in.world).Flushes(); flushes != in.flushes {
		in.flushes, in.flushedAt = flushes, polls
	}
	for len(in.queue) > 0 && len(in.running) < maxJobs {
		in.running = append(in.running, <-in.queue)
	}
	if len(in.running) == 0 {
		return
	}
	deadline := time.Now().Add(pollBudget)
	for range len(in.running) {
		j := in.running[0]
		if in.running = slices.Delete(in.running, 0, 1); !j.advance(deadline) {
			in.running = append(in.running, j) // behind the others, so that a search starves none
		}
		if time.Now().After(deadline) {
			break
		}
	}
}

func (j *job) advance(deadline time.Time) (finished bool) {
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
	errNotResponding = failure{http.StatusServiceUnavailable, "the game is not responding: it is paused, or does not call Poll"}
	errTooSlow       = failure{http.StatusServiceUnavailable, "the game is not responding in time: it calls Poll too rarely for this search"}
)

// await has Poll run a task, and waits for as long as the game keeps polling.
func (in *Inspector) await(ctx context.Context, t task) (any, error) {
	j, queue := &job{task: t, done: make(chan struct{})}, in.queue
	ctx, cancel := context.WithTimeoutCause(ctx, maxWait, errTooSlow)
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
