package encoded

import (
	"bytes"
	"fmt"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/track"
	"github.com/entities/entities/internal/world"
)

// A scanner does the first step of an Update: it finds the leaves that may have changed (the suspects), and stages
// them.
type scanner struct {
	world   *World
	shadows []*shadow // by table number; nil for a type that is not replicated
	met     int       // how many tables have a shadow, or need none
	names   map[string]*world.Table
	// isAhead is set from the start of a scan until the encoded world has applied the scan's results. If an Update
	// fails, isAhead stays set: the shadows then have changes that the encoded world lacks, so the next scan treats
	// every leaf as a suspect.
	isAhead bool

	staged    staging
	displaced []ids.ID // entities that have left the rows where the last scan found them
	body      wire.Body
}

// batch is how many rows are compared at a time. It is small enough that the rows stay in the CPU cache from one strip
// to the next.
const batch = 128

func (s *scanner) init(ew *World) {
	s.world = ew
	s.names = map[string]*world.Table{}
	s.staged.init()
}

// scan stages the changes of all tables. For a value that cannot be sent, it raises a fault that names the entity.
func (s *scanner) scan() {
	s.meetTables()
	isDistrusted := s.isAhead
	if isDistrusted {
		s.staged.clear()
	}
	s.isAhead = true
	var current *shadow
	where := func() string { return fmt.Sprint(current.kind.Table.Type(), " ", s.body.ID()) }
	fault.Within(where, func() {
		for _, current = range s.shadows {
			if current != nil {
				s.scanTable(current, isDistrusted)
			}
		}
	})
}

// finish resets the scanner, once the second step of the Update has applied the staged changes.
func (s *scanner) finish() {
	s.isAhead = false
	s.staged.metAudience = false
	s.staged.clear()
	s.displaced = track.Fitted(s.displaced[:0], len(s.displaced))
}

// meetTables makes a shadow for each new table. It waits until the table has entities, so a type that cannot be
// replicated is an error only while entities of that type exist.
func (s *scanner) meetTables() {
	tables := s.world.source.Tables()
	if s.met == len(tables) {
		return
	}
	s.shadows = mem.Lengthen(s.shadows, len(tables)+1)
	met := 0
	for _, t := range tables {
		isNew := s.shadows[t.Number()] == nil && t.Plan().In(plan.Sent)
		if isNew && t.Rows().Live() == 0 {
			continue
		}
		if isNew {
			s.meet(t)
		}
		met++
	}
	s.met = met
}

func (s *scanner) meet(t *world.Table) {
	k, name := newKind(t), t.Plan().SavedName()
	if other := s.names[name]; other != nil {
		wire.RefuseNamesakes(other, t)
	}
	for r := range s.world.recording.all.All() {
		r.Meet(k.Layout)
	}
	s.names[name] = t
	s.shadows[t.Number()] = newShadow(k)
}

func (s *scanner) scanTable(shadow *shadow, isDistrusted bool) {
	view := shadow.kind.Table.Rows()
	s.displaced = shadow.vacate(s.displaced, view.Len(), len(shadow.owners))
	shadow.resize(view.Len())
	done := 0
	for walk := s.world.source.Walk(view); walk.Next(rows.Max); walk.Row += walk.Len {
		s.displaced = shadow.vacate(s.displaced, done, walk.Row)
		done = walk.Row + walk.Len
		for first := walk.Row; first < done; first += batch {
			s.scanBatch(shadow, first, min(batch, done-first), isDistrusted)
		}
	}
	s.displaced = shadow.vacate(s.displaced, done, len(shadow.owners))
}

func (s *scanner) scanBatch(shadow *shadow, first, n int, isDistrusted bool) {
	var suspects [batch]wire.LeafSet
	var isNew [batch]bool
	owners, known := shadow.kind.Table.Rows().Owners()[first:][:n], shadow.owners[first:][:n]
	// After a load or a rollback, an ID that is still in its row may name another entity.
	if isRewound := s.world.era.IsOver(); isDistrusted || isRewound || !mem.SameBytes(owners, known) {
		for i, id := range owners {
			isDoubtful := id != known[i] || isDistrusted
			isNew[i] = (isDoubtful || isRewound) && !s.world.holds(id, shadow.kind)
			if isDoubtful || isNew[i] {
				suspects[i] = wire.AllLeaves
			}
			if id != known[i] {
				s.displaced = shadow.vacate(s.displaced, first+i, first+i+1)
				known[i] = id
			}
		}
	}
	shadow.compare(first, suspects[:n])
	for i, leaves := range suspects[:n] {
		if leaves == 0 {
			continue
		}
		row := stagedRow{kind: shadow.kind, row: int32(first + i), suspects: leaves, isNew: isNew[i]}
		if leaves&shadow.kind.blobSet != 0 {
			row.blobs = s.stageBlobs(shadow, row)
		}
		s.staged.rows = append(s.staged.rows, row)
	}
}

// stageBlobs encodes the suspect blobs of an entity. It stages the blobs whose encoding has changed, and returns their
// count.
func (s *scanner) stageBlobs(shadow *shadow, row stagedRow) (count int32) {
	s.body.InRow(row.kind.Table.Rows(), int(row.row), shadow.owners[row.row])
	for _, f := range row.kind.Blobs {
		if row.suspects&f.Set() == 0 {
			continue
		}
		v := s.body.Value(f)
		data := s.staged.encodeBlob(row.kind, f, v)
		kept := shadow.keep(f, int(row.row), v)
		if row.isNew || !bytes.Equal(data, s.world.entities[s.body.ID().Index()].Cells[f.Index].Data) {
			s.staged.addBlob(f, data, kept)
			count++
		}
	}
	return count
}
