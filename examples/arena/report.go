package main

import (
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/inspect"
)

// A meter runs frames and measures them.
type meter struct {
	frames  int
	spent   []time.Duration // by system
	warmAt  int             // the frame from which allocations count
	mallocs uint64          // at that frame, and after stop since then
}

func newMeter(frames int) *meter {
	return &meter{spent: make([]time.Duration, len(systems)), warmAt: frames / 2}
}

func (m *meter) frame(g *game) {
	if m.frames == m.warmAt {
		m.mallocs = mallocs()
	}
	for i, system := range systems {
		start := time.Now()
		system.run(g)
		m.spent[i] += time.Since(start)
	}
	m.frames++
}

func (m *meter) stop() { m.mallocs = mallocs() - m.mallocs }

func mallocs() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs
}

func (m *meter) report(out *strings.Builder) {
	if m.frames == 0 {
		return
	}
	perFrame := func(d time.Duration) float64 { return d.Seconds() * 1000 / float64(m.frames) }
	var total time.Duration
	out.WriteString("\nTime per frame\n")
	for i, system := range systems {
		fmt.Fprintf(out, "  %-16s %7.3f ms\n", system.name, perFrame(m.spent[i]))
		total += m.spent[i]
	}
	fmt.Fprintf(out, "  %-16s %7.3f ms\n", "total", perFrame(total))
	if warm := m.frames - m.warmAt; warm > 0 {
		fmt.Fprintf(out, "\nAllocations per frame: %.2f over the last %d frames\n", float64(m.mallocs)/float64(warm), warm)
	}
}

func report(g *game, m *meter) string {
	var out strings.Builder
	b, stats := g.battle(), g.w.Stats()
	fmt.Fprintf(&out, "Frame %d: red lost %d players, blue lost %d\n\nEntities\n", b.Frame, b.RedLost, b.BlueLost)
	for _, t := range stats.Types {
		fmt.Fprintf(&out, "  %-16s %7d\n", t.Type.Name(), t.Len)
	}
	out.WriteString("\nSidecars\n")
	for _, p := range stats.Pools {
		fmt.Fprintf(&out, "  %-16s %7d\n", p.Type.Name(), p.Len)
	}
	m.report(&out)
	if p := bestPlayer(g.w); p != nil {
		fmt.Fprintf(&out, "\nOne whole player\n%s\n", inspect.Entity(g.w, p.ID))
	}
	return out.String()
}

// bestPlayer prefers one with a mount, and then the one with most ore.
func bestPlayer(w *store.World) *Player {
	best := store.Of[Player](w).First()
	for p := range reflectq.Each[*Player](w, reflectq.With[Mount]()) {
		if best.Mount == nil || p.Inventory.Ore > best.Inventory.Ore {
			best = p
		}
	}
	return best
}
