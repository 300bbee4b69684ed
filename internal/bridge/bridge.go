// Package bridge lets the packages above store reach inside its types, without
// store exporting anything for them.
package bridge

import (
	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/store"
)

// Core returns the inside of w, which is its first field.
func Core(w *store.World) *core.World { return mem.As[core.World](mem.Of(w)) }

// IDs returns a non-empty list as store IDs, which are defined as ids.ID. It has no spare capacity.
func IDs(list []ids.ID) []store.ID { return mem.Slice[store.ID](mem.Of(&list[0]), len(list)) }
