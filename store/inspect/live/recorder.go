package live

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
)

const (
	valuesPerEntity = 600
	keptFrames      = 300
	maxRecords      = 2048
	maxHistories    = 16 // histories kept of once-selected entities, not counting entities with traps
	maxSelected     = 4  // entities recorded in every frame, over all pages, not counting entities with traps
	maxGlimpses     = 32 // unselected entities recorded in one frame, even if there is time for more
	maxLinks        = 32 // how many of the entities that an entity refers to are recorded with it

	// attention is how long a record is kept up to date after a page last asked about it.
	attention = 5 * time.Second
	// glimpseBudget is the part of a Poll that goes to entities which are on a page, but not selected.
	glimpseBudget = pollBudget / 5
)

// A recorder keeps the values of each entity that a page shows or links to, so that the user can still open an entity
// that dies before it is clicked. A selected entity is recorded in every frame. The other entities are recorded in
// rotation, and only their latest values are kept. A record stays after its entity has died and after the page has
// stopped asking about it, until newer records evict it.
type recorder struct {
	world   *world.World
	catalog *catalog
	frame   uint64        // how many frames the game has played
	now     time.Duration // the inspector's clock when the current work began; above 0

	byID      map[ids.ID]*record
	attended  []*record // the records that are updated in rotation, with the next one first
	histories []*record // the records of entities that have been selected
}

// An identity names one particular entity. An ID alone is not enough, because a load or a rollback may give the ID to a
// different entity.
type identity struct {
	id    ids.ID
	birth world.Birth
}

func (e identity) isAlive(w *world.World) bool { return w.Alive(e.id) && w.BirthOf(e.id) == e.birth }

// isReplaced reports whether another entity has the ID now.
func (e identity) isReplaced(w *world.World) bool { return w.Alive(e.id) && !e.isAlive(w) }

// A record is what the recorder has kept of one entity.
type record struct {
	identity
	askedAt, selectedAt time.Duration
	offeredAt           time.Duration // when a page last showed the entity itself, and not just a link to it
	isAttended          bool
	hasHistory          bool
	moments             []*moment // oldest first, and at most one for each frame
}

// A moment is the state of an entity after one frame. A moment never changes once it is made.
type moment struct {
	Frame uint64 `json:"frame"`
	describe.Whole
	Type  string    `json:"type"`
	XY    []float32 `json:"xy,omitempty"`
	links []ids.ID
}

// identify returns the entity that a request means by an ID. If the request gave a birth, that decides. Otherwise it
// means the entity that has the ID now or, if the ID is dead, the entity that was recorded under it.
func (rec *recorder) identify(id ids.ID, birth *world.Birth) identity {
	switch r := rec.byID[id]; {
	case birth != nil:
		return identity{id, *birth}
	case r != nil && !rec.world.Alive(id):
		return r.identity
	}
	return identity{id, rec.world.BirthOf(id)}
}

// follow returns an entity's record, creating it if needed, and adds the record to the rotation.
func (rec *recorder) follow(e identity) *record {
	r := rec.byID[e.id]
	if r == nil || r.identity != e {
		r = &record{identity: e}
		if !e.isAlive(rec.world) {
			return r // the entity is dead, so this record stays empty and is not kept
		}
		rec.makeRoom()
		rec.byID[e.id] = r
	}
	r.askedAt = rec.now
	if !r.isAttended {
		r.isAttended = true
		rec.attended = append(rec.attended, r)
	}
	return r
}

// makeRoom does nothing until there are maxRecords records. Then it evicts the half that were asked about longest ago,
// except for records with a history.
func (rec *recorder) makeRoom() {
	if len(rec.byID) < maxRecords {
		return
	}
	all := slices.SortedFunc(maps.Values(rec.byID), func(a, b *record) int { return cmp.Compare(a.askedAt, b.askedAt) })
	for _, r := range all[:maxRecords/2] {
		if !r.hasHistory {
			delete(rec.byID, r.id)
		}
	}
	rec.attended = slices.DeleteFunc(rec.attended, func(r *record) bool { return rec.byID[r.id] != r })
}

// offer records an entity whose values a page shows, and the entities that it refers to.
func (rec *recorder) offer(id ids.ID) {
	r := rec.follow(rec.identify(id, nil))
	wasOffered := rec.isRecent(r.offeredAt)
	r.offeredAt = rec.now
	if !wasOffered {
		rec.take(r)
	}
}

// glimpse records an entity that a page has a link to.
func (rec *recorder) glimpse(id ids.ID) *record {
	r := rec.follow(rec.identify(id, nil))
	if len(r.moments) == 0 {
		rec.take(r)
	}
	return r
}

// isRecent reports whether a time is within the period attention. The time 0 stands for never, and is not recent.
func (rec *recorder) isRecent(then time.Duration) bool { return then > 0 && rec.now-then < attention }

// choose marks an entity as selected, so that it is recorded in every frame.
func (rec *recorder) choose(e identity) *record {
	r := rec.follow(e)
	r.selectedAt, r.offeredAt = rec.now, rec.now
	if !r.hasHistory && rec.byID[e.id] == r {
		r.hasHistory = true
		rec.histories = append(rec.histories, r)
	}
	return r
}

// take adds this frame's moment to a record, if its entity is alive.
func (rec *recorder) take(r *record) {
	if !r.isAlive(rec.world) {
		return
	}
	table, row := rec.world.Find(r.id)
	t := rec.catalog.of(table)
	m := &moment{Frame: rec.frame, Whole: describe.Page.Entity(rec.world, r.id, valuesPerEntity), Type: t.name}
	if t.position != nil {
		if x, y, ok := t.position.read(table, row); ok {
			m.XY = []float32{x, y}
		}
	}
	m.links = m.Links()
	r.moments = slices.DeleteFunc(r.moments, func(old *moment) bool { return old.Frame == m.Frame || !r.hasHistory })
	r.moments = append(slices.Delete(r.moments, 0, max(0, len(r.moments)+1-keptFrames)), m)
	if rec.isRecent(r.offeredAt) {
		for _, id := range m.links[:min(len(m.links), maxLinks)] {
			rec.glimpse(id)
		}
	}
}

// record updates the records after a frame. An entity with a trap counts as selected, because its page may be a hidden
// tab that makes no requests.
func (rec *recorder) record(traps []*trap) {
	for _, t := range traps {
		rec.choose(t.entity)
	}
	slices.SortStableFunc(rec.histories, func(a, b *record) int { return cmp.Compare(b.selectedAt, a.selectedAt) })
	for i, r := range rec.histories {
		r.hasHistory = i < len(traps)+maxHistories
		if !r.hasHistory {
			r.moments = slices.Clone(r.moments[max(0, len(r.moments)-1):])
		} else if i < len(traps)+maxSelected && rec.isRecent(r.selectedAt) {
			rec.take(r)
		}
	}
	rec.histories = slices.DeleteFunc(rec.histories, func(r *record) bool { return !r.hasHistory })
	rec.takeTurns()
}

func (rec *recorder) takeTurns() {
	start := time.Now()
	for turns := min(len(rec.attended), maxGlimpses); turns > 0 && len(rec.attended) > 0 && time.Since(start) < glimpseBudget; turns-- {
		r := rec.attended[0]
		rec.attended = rec.attended[1:]
		r.isAttended = rec.isRecent(r.askedAt) && r.isAlive(rec.world)
		if !r.isAttended {
			continue
		}
		rec.attended = append(rec.attended, r)
		if !r.hasHistory || !rec.isRecent(r.selectedAt) {
			rec.take(r)
		}
	}
}

// forget drops all records.
func (rec *recorder) forget() { rec.byID, rec.attended, rec.histories = map[ids.ID]*record{}, nil, nil }
