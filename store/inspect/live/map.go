package live

import (
	"slices"
	"time"

	"github.com/entities/entities/store"
)

// maxPoints is about how many entities the map shows. In a larger world it shows an even sample.
const maxPoints = 6000

// A worldMap is the positions of the entities, gathered over one poll or a few.
type worldMap struct {
	in      *Inspector
	pending []*entityType // those of the last layers
	row     int           // in pending[0]
	every   int

	Total  int     `json:"total"`
	Layers []layer `json:"layers"`
}

type layer struct {
	Type string     `json:"type"`
	IDs  []store.ID `json:"ids"`
	XY   []float32  `json:"xy"`
}

func (in *Inspector) newMap() *worldMap { return &worldMap{in: in, Layers: []layer{}} }

func (m *worldMap) advance(deadline time.Time) (any, error) {
	if m.every == 0 {
		types, ready := m.in.types(deadline)
		if !ready {
			return nil, nil
		}
		m.pending, m.Layers = slices.Grow(m.pending, len(types)), slices.Grow(m.Layers, len(types))
		for _, t := range types {
			if t.position != nil {
				m.pending = append(m.pending, t)
				m.Layers, m.Total = append(m.Layers, layer{Type: t.name}), m.Total+t.Rows().Live()
			}
		}
		m.every = m.Total/maxPoints + 1
	}
	for steps := 1; len(m.pending) > 0; m.pending, m.row = m.pending[1:], 0 {
		t, every := m.pending[0], m.every
		if t.Rows().Live() <= 100 { // the few, such as the players, are the most interesting
			every = 1
		}
		for ; m.row < len(t.Rows().Owners()); m.row, steps = m.row+every, steps+1 {
			if steps%64 == 0 && time.Now().After(deadline) {
				return nil, nil
			}
			if x, y, ok := t.position.read(t.Table, m.row); ok {
				l := &m.Layers[len(m.Layers)-len(m.pending)]
				l.IDs, l.XY = append(l.IDs, store.ID(t.Rows().Owners()[m.row])), append(l.XY, x, y)
			}
		}
	}
	return m, nil
}
