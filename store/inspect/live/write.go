package live

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// An intent holds the conditions that a page attaches to a write, so that the write is not applied to a restarted game
// (Run) or too late (Deadline). Each field may be left out.
type intent struct {
	Run string `json:"run"`
	// Deadline is a time on the inspector's clock, in milliseconds. That clock keeps running while the process is
	// stopped, as at a breakpoint, so a request that has waited in a socket meanwhile expires.
	Deadline int64 `json:"deadline"`
}

// readWrite reads the body of a request that changes something.
func (in *Inspector) readWrite(r *http.Request, body any) error {
	if !in.editable {
		return failure{http.StatusForbidden, "the page is read-only; pass live.Editable() to allow changes"}
	}
	if err := json.NewDecoder(r.Body).Decode(body); err != nil {
		return fmt.Errorf("cannot read the request: %w", err)
	}
	return nil
}

// write returns the task that calls apply, unless the intent no longer holds.
func (in *Inspector) write(meant intent, apply func() error) task {
	return func(*budget) (any, error) {
		switch {
		case meant.Run != "" && meant.Run != in.run:
			return nil, failure{http.StatusConflict, "the game has been restarted since, so nothing was changed"}
		case meant.Deadline != 0 && in.clock().Milliseconds() > meant.Deadline:
			return nil, failure{http.StatusServiceUnavailable, "the game was not responding, so nothing was changed"}
		}
		return struct{}{}, apply()
	}
}

// A change is the body of a write to an entity.
type change struct {
	intent
	ID     store.ID     `json:"id"`
	Birth  *world.Birth `json:"birth"` // optional: the birth that the entity's history reported
	Type   string       `json:"type"`  // optional: the type that the page shows the entity as
	Path   string       `json:"path"`
	Value  string       `json:"value"`
	Quoted bool         `json:"quoted"`
}

func (in *Inspector) checkAlive(e identity) error {
	switch {
	case e.isReplaced(in.inside()):
		const format = "the entity %v is gone, and a load or a rollback has given its ID to another; nothing was changed"
		return failure{http.StatusConflict, fmt.Sprintf(format, e.id)}
	case !e.isAlive(in.inside()):
		return failure{http.StatusNotFound, fmt.Sprintf("the entity %v is dead", e.id)}
	}
	return nil
}

func (in *Inspector) edit(apply func(change) error) func(*http.Request) (task, error) {
	return func(r *http.Request) (task, error) {
		var c change
		if err := in.readWrite(r, &c); err != nil {
			return nil, err
		}
		return in.write(c.intent, func() error {
			if err := in.checkAlive(in.recorder.identify(ids.ID(c.ID), c.Birth)); err != nil {
				return err
			}
			table, _ := in.inside().Find(ids.ID(c.ID))
			if now := in.catalog.of(table).name; c.Type != "" && c.Type != now {
				return failure{http.StatusConflict, fmt.Sprintf("%v has become a %s since, so nothing was changed", c.ID, now)}
			}
			defer in.excuseEdit()
			return apply(c)
		}), nil
	}
}

func (in *Inspector) set(c change) error {
	w, id := in.inside(), ids.ID(c.ID)
	return describe.Set(w, id, describe.Page.Fields(w, id, valuesPerEntity), c.Path, c.Value, c.Quoted)
}

func (in *Inspector) despawn(c change) error {
	in.world.Despawn(c.ID)
	return nil
}
