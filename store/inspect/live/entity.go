package live

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

const valuesPerEntity = 600

func (in *Inspector) entity(r *http.Request) (task, error) {
	id, err := ids.Parse(r.URL.Query().Get("id"))
	return func(time.Time) (any, error) {
		return describe.Entity((*world.World)(in.world), id, valuesPerEntity), nil
	}, err
}

// A change is the body of a write.
type change struct {
	ID    store.ID `json:"id"`
	Path  string   `json:"path"`
	Value string   `json:"value"`
}

func (in *Inspector) edit(apply func(*store.World, change) error) func(*http.Request) (task, error) {
	return func(r *http.Request) (task, error) {
		if !in.editable {
			return nil, failure{http.StatusForbidden, "the page is read-only; pass live.Editable() to allow changes"}
		}
		var c change
		if err := json.NewDecoder(r.Body).Decode(&c); err != nil {
			return nil, fmt.Errorf("cannot read the request: %w", err)
		}
		return func(time.Time) (any, error) {
			if !in.world.Alive(c.ID) {
				return nil, failure{http.StatusNotFound, fmt.Sprintf("the entity %v is dead", c.ID)}
			}
			return struct{}{}, apply(in.world, c)
		}, nil
	}
}

func set(w *store.World, c change) error {
	return describe.Set(describe.Fields((*world.World)(w), ids.ID(c.ID), valuesPerEntity), c.Path, c.Value)
}

func despawn(w *store.World, c change) error {
	w.Despawn(c.ID)
	return nil
}
