package live

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/store"
)

// pollsBeforeWarning is how long changes may wait for a Flush before the page says so.
const pollsBeforeWarning = 120

type summary struct {
	Entities int           `json:"entities"`
	Bytes    int           `json:"bytes"`
	Editable bool          `json:"editable"`
	Warning  string        `json:"warning"`
	Types    []typeSummary `json:"types"`
	Pools    []typeSummary `json:"pools"`
}

type typeSummary struct {
	Name   string `json:"name"`
	Len    int    `json:"len"`
	Cap    int    `json:"cap"`
	Size   int    `json:"size"`
	Bytes  int    `json:"bytes"`
	Layout layout `json:"layout,omitzero"`
}

// A layout never changes, so it is spelled out while the response is written, and not in Poll.
type layout struct{ *fragment.Layout }

func (l layout) MarshalJSON() ([]byte, error) {
	fragments := []string{}
	for f := range l.Fields() {
		if f.Fragment != nil && f.Fragment.PkgPath() != "" && !slices.Contains(fragments, f.Fragment.String()) {
			fragments = append(fragments, f.Fragment.String())
		}
	}
	return json.Marshal(map[string]any{"table": l.String(), "fragments": fragments})
}

func (in *Inspector) summary(deadline time.Time) (any, error) {
	types, ready := in.types(deadline)
	if !ready {
		return nil, nil
	}
	stats := in.world.Stats()
	s := summary{Entities: stats.Entities, Bytes: stats.Bytes, Editable: in.editable}
	if waited := in.polls.Load() - in.flushedAt; stats.Pending > 0 && waited >= pollsBeforeWarning {
		s.Warning = fmt.Sprintf("%d changes have piled up, and Flush has not been called for %d frames. Call w.Flush() once a frame.",
			stats.Pending, waited)
	}
	summarise := func(t store.TypeStats, name string) typeSummary {
		return typeSummary{Name: name, Len: t.Len, Cap: t.Cap, Size: int(t.Type.Size()), Bytes: t.Bytes}
	}
	s.Types = slices.Grow(s.Types, len(types))
	for i, t := range types {
		s.Types = append(s.Types, summarise(stats.Types[i], t.name))
		s.Types[i].Layout = layout{t.Layout()}
	}
	for _, p := range stats.Pools {
		s.Pools = append(s.Pools, summarise(p, p.Type.String()))
	}
	return s, nil
}
