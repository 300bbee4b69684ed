package live

import (
	"fmt"
	"math"
	"net/http"
	"strconv"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/store"
)

// maxPoints is about how many entities the map shows. In a larger world it shows a sample.
const maxPoints = 6000

// A worldMap is the positions of the entities, gathered over one poll or a few.
type worldMap struct {
	in                       *Inspector
	left, top, right, bottom float32 // the bounds of the visible area
	zoom                     float64 // how many times the view fits the world's area

	pending []*entityType // the types still to scan, which belong to the last len(pending) Layers
	row     int           // the next row to scan in pending[0]
	below   uint64        // an entity is in the sample if scramble(id) < below
	points  int

	Total  int     `json:"total"`
	Layers []layer `json:"layers"`
}

type layer struct {
	Type string     `json:"type"`
	IDs  []store.ID `json:"ids"`
	XY   []float32  `json:"xy"`
}

func (in *Inspector) sample(r *http.Request) (task, error) {
	far := float32(math.Inf(1))
	m := &worldMap{in: in, left: -far, top: -far, right: far, bottom: far, zoom: 1, Layers: []layer{}}
	if view := r.URL.Query().Get("view"); view != "" {
		_, err := fmt.Sscanf(view, "%g,%g,%g,%g", &m.left, &m.top, &m.right, &m.bottom)
		if m.zoom, _ = strconv.ParseFloat(r.URL.Query().Get("zoom"), 64); err != nil || !(m.zoom >= 1) {
			return nil, fmt.Errorf("%.80q is not a view; give left,top,right,bottom, and a zoom of 1 or more", view)
		}
	}
	return m.advance, nil
}

// scramble hashes an ID to 32 bits that are unrelated to the order of spawning. The map samples by this hash and not by
// taking every nth row, which could show only one of two teams that spawn alternately.
func scramble(id ids.ID) uint64 {
	x := (uint64(id.Index())<<32 | uint64(id.Generation())) * 0x9e3779b97f4a7c15
	return (x ^ x>>29) * 0xbf58476d1ce4e5b9 >> 32
}

func (m *worldMap) advance(deadline *budget) (any, error) {
	if m.below == 0 {
		types, ready := m.in.types(deadline)
		if !ready {
			return nil, nil
		}
		for _, t := range types {
			if t.position != nil {
				m.pending = append(m.pending, t)
				m.Layers, m.Total = append(m.Layers, layer{Type: t.name}), m.Total+t.Rows().Live()
			}
		}
		m.below = uint64(min(1, maxPoints*m.zoom/float64(m.Total+1)) * (1 << 32))
	}
	for pace := (pacer{deadline: deadline}); len(m.pending) > 0; m.pending, m.row = m.pending[1:], 0 {
		t, below := m.pending[0], m.below
		if t.Rows().Live() <= 100 { // show all of a rare type, such as the players, since those matter most
			below = 1 << 32
		}
		for owners := t.Rows().Owners(); m.row < len(owners) && m.points < 4*maxPoints; m.row++ {
			if pace.isLate(1) {
				return nil, nil
			}
			if scramble(owners[m.row]) < below {
				m.add(t)
				pace.work += readCost
			}
		}
	}
	return m, nil
}

func (m *worldMap) add(t *entityType) {
	if x, y, ok := t.position.read(t.Table, m.row); ok && x >= m.left && x <= m.right && y >= m.top && y <= m.bottom {
		l := &m.Layers[len(m.Layers)-len(m.pending)]
		l.IDs, l.XY = append(l.IDs, store.ID(t.Rows().Owners()[m.row])), append(l.XY, x, y)
		m.points++
	}
}
