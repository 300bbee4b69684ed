package snapshot_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"testing"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

type mover struct {
	store.Entity
	Position Position
	Velocity fragment.Velocity
}

// BenchmarkSnapshots has encoding/gob on a slice as the baseline of the binary
// format and of diffs, encoding/json as that of JSON, and two copies of a slice as that of rollback.
func BenchmarkSnapshots(b *testing.B) {
	for _, n := range []int{1 << 14, 1 << 20} {
		w := store.NewWorld()
		movers := store.Of[mover](w)
		movers.SpawnN(n, func(i int, m *mover) { m.Position, m.Velocity.X = Position{X: float64(i) / 3, Y: float64(i) / 7}, 0.1 })
		w.Flush()
		type plain struct {
			ID                 uint64
			Flags              uint32
			Position, Velocity Position
		}
		var rows []plain
		for m := range movers.All() {
			rows = append(rows, plain{uint64(len(rows)), 0, m.Position, Position(m.Velocity)})
		}
		kept, from := slices.Clone(rows), captured(b, w)
		movers.First().Position.X++
		to := captured(b, w)
		var file, gobbed bytes.Buffer
		must(gob.NewEncoder(&gobbed).Encode(rows))
		marshalled, _ := json.Marshal(rows)
		save, text := saved(b, snapshot.Save, w), saved(b, snapshot.SaveJSON, w)
		encodeGob := func() { file.Reset(); must(gob.NewEncoder(&file).Encode(rows)) }
		race := func(name string, baseline, library func()) {
			b.Run(fmt.Sprintf("%s/n=%d", name, n), func(b *testing.B) { kit.Race(b, n, baseline, library) })
		}
		race("Save", encodeGob, func() { file.Reset(); must(snapshot.Save(&file, w)) })
		race("Load", func() { must(gob.NewDecoder(bytes.NewReader(gobbed.Bytes())).Decode(new([]plain))) },
			func() { must(snapshot.Load(bytes.NewReader(save), w)) })
		race("SaveJSON", func() { _, _ = json.MarshalIndent(rows, "", "  ") }, func() { must(snapshot.SaveJSON(io.Discard, w)) })
		race("LoadJSON", func() { must(json.Unmarshal(marshalled, new([]plain))) }, func() { must(snapshot.Load(bytes.NewReader(text), w)) })
		race("Diff", encodeGob, func() { must(snapshot.Diff(io.Discard, from, to)) })
		race("Rollback", func() { copy(kept, rows); copy(rows, kept) }, func() { must(errors.Join(to.Capture(w), to.Restore(w))) })
	}
}

type soldier struct {
	store.Entity
	Position Position
	Route    []Position
	Orders   []int32
	Cargo    map[int32]int32
}

func (s *soldier) copyFrom(src *soldier) {
	s.Position, s.Route, s.Orders = src.Position, append(s.Route[:0], src.Route...), append(s.Orders[:0], src.Orders...)
	clear(s.Cargo)
	maps.Copy(s.Cargo, src.Cargo)
}

func newSoldier() soldier {
	return soldier{Route: make([]Position, 8), Orders: make([]int32, 3), Cargo: map[int32]int32{1: 2, 3: 4}}
}

// BenchmarkRollbackDeep has as its baseline a copy there and back, written for the type, that reuses all of its memory.
func BenchmarkRollbackDeep(b *testing.B) {
	for _, n := range []int{2000, 20_000, 200_000} {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			w, live, kept := store.NewWorld(), make([]soldier, n), make([]soldier, n)
			for i := range n {
				live[i], kept[i] = newSoldier(), newSoldier()
				store.Spawn(w, newSoldier())
			}
			w.Flush()
			var state snapshot.State
			kit.Race(b, n, func() {
				for i := range live {
					kept[i].copyFrom(&live[i])
				}
				for i := range live {
					live[i].copyFrom(&kept[i])
				}
			}, func() { must(errors.Join(state.Capture(w), state.Restore(w))) })
		})
	}
}
