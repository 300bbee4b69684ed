package live

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/store"
)

// framesBeforeWarning is how long changes may wait for a Flush before the page says so.
const framesBeforeWarning = 120

type summary struct {
	Entities int           `json:"entities"`
	Bytes    int           `json:"bytes"`
	Editable bool          `json:"editable"`
	Warning  string        `json:"warning"`
	Types    []typeSummary `json:"types"`
	Pools    []typeSummary `json:"pools"`

	Frame  uint64 `json:"frame"`
	Paused bool   `json:"paused"`
	Steps  int    `json:"steps"`  // frames left to play before the pause
	Reason string `json:"reason"` // why the game paused, if a trap paused it
	Traps  []trap `json:"traps"`
}

type typeSummary struct {
	Name   string `json:"name"`
	Len    int    `json:"len"`
	Cap    int    `json:"cap"`
	Size   int    `json:"size"`
	Bytes  int    `json:"bytes"`
	Color  int    `json:"color"`
	Layout layout `json:"layout,omitzero"`
}

// A layout marshals a type's layout. Layouts never change, so the work can be done while the response is written,
// outside Poll.
type layout struct{ *fragment.Layout }

func (l layout) MarshalJSON() ([]byte, error) {
	fragments := []string{}
	for f := range l.Fields() {
		if f.Fragment != nil && isWorthListing(f.Fragment) && !slices.Contains(fragments, f.Fragment.String()) {
			fragments = append(fragments, f.Fragment.String())
		}
	}
	return json.Marshal(map[string]any{"table": l.String(), "fragments": fragments})
}

// isWorthListing is false for the types that say nothing of what an entity is: IDs, flags, numbers, and those of the
// standard library.
func isWorthListing(t reflect.Type) bool {
	s := plan.Of(t)
	isOfLibrary := s.IsID() || s.Role != 0 || t == reflect.TypeFor[store.Flags]()
	isOfGo := s.Standard || slices.Contains([]string{"", "time", "sync", "sync/atomic"}, t.PkgPath())
	return !isOfLibrary && !isOfGo
}

func (in *Inspector) summary(deadline *budget) (any, error) {
	types, ready := in.types(deadline)
	if !ready {
		return nil, nil
	}
	stats := in.world.Stats()
	s := summary{Entities: stats.Entities, Bytes: stats.Bytes, Editable: in.editable}
	s.Frame, s.Paused, s.Reason = in.recorder.frame, in.pause.paused, in.pause.reason
	s.Steps = in.pause.steps
	for _, t := range in.pause.traps {
		s.Traps = append(s.Traps, trap{ID: t.ID, Key: t.Key})
	}
	if waited := in.recorder.frame - in.flushedAt; stats.Pending > 0 && waited >= framesBeforeWarning {
		s.Warning = fmt.Sprintf("%d changes have piled up, and Flush has not been called for %d frames. Call w.Flush() once a frame.",
			stats.Pending, waited)
	}
	summarise := func(t store.TypeStats, name string) typeSummary {
		return typeSummary{Name: name, Len: t.Len, Cap: t.Cap, Size: int(t.Type.Size()), Bytes: t.Bytes}
	}
	s.Types = slices.Grow(s.Types, len(types))
	for i, t := range types {
		s.Types = append(s.Types, summarise(stats.Types[i], t.name))
		s.Types[i].Layout, s.Types[i].Color = layout{t.Layout()}, t.color
	}
	for _, p := range stats.Pools {
		s.Pools = append(s.Pools, summarise(p, p.Type.String()))
	}
	return s, nil
}
