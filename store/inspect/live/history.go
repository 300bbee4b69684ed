package live

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
)

const (
	valuesPerEntity = 600
	keptFrames      = 300
	keptGlimpses    = 8
	maxFollowed     = 400
	maxSelected     = 4  // by all pages together, besides those that have traps
	maxGlimpses     = 32 // in one frame, whatever the clock says
	maxLinked       = 16 // how many entities that a selected one names are followed

	// An entity is followed for this long after a page last asked about it.
	attention = 5 * time.Second
	// glimpseBudget is the part of a Poll that goes to entities which are on a page, but not selected.
	glimpseBudget = pollBudget / 5
)

// A recorder keeps the values of the entities that a page shows. One that is selected is recorded in every frame. The
// others take turns, so that one which dies just before it is clicked still has its last values.
type recorder struct {
	followed []*record
	turn     int
}

// An identity says which entity is meant. A load or a rollback may give its ID to another.
type identity struct {
	id    ids.ID
	birth world.Birth
}

// identify returns the entity that has an ID now, unless the request has said which is meant.
func (in *Inspector) identify(id ids.ID, birth *world.Birth) identity {
	if birth != nil {
		return identity{id, *birth}
	}
	if !in.inside().Alive(id) { // then it is whichever had the ID when a page last asked
		for _, r := range slices.Backward(in.recorder.followed) {
			if r.id == id {
				return r.identity
			}
		}
	}
	return identity{id, in.inside().BirthOf(id)}
}

func (in *Inspector) isAlive(e identity) bool {
	return in.inside().Alive(e.id) && in.inside().BirthOf(e.id) == e.birth
}

// isReplaced reports whether another entity has the ID now.
func (in *Inspector) isReplaced(e identity) bool { return in.inside().Alive(e.id) && !in.isAlive(e) }

type record struct {
	identity
	askedAt, selectedAt time.Duration // on the inspector's clock; selectedAt is 0 for never
	isTrapped           bool          // in the last frame
	moments             []*moment     // oldest first, and at most one for each frame
}

// A moment is an entity after one frame. It never changes.
type moment struct {
	Frame uint64 `json:"frame"`
	describe.Whole
	Type string    `json:"type"`
	XY   []float32 `json:"xy,omitempty"`
}

func (r *record) isSelected(now time.Duration) bool {
	return r.selectedAt > 0 && now-r.selectedAt < attention
}

// follow returns the record of an entity, which it begins if need be.
func (in *Inspector) follow(e identity) *record {
	all := &in.recorder.followed
	i := slices.IndexFunc(*all, func(r *record) bool { return r.identity == e })
	if i < 0 {
		if i = len(*all); i == maxFollowed {
			oldest := slices.MinFunc(*all, func(a, b *record) int { return cmp.Compare(a.askedAt, b.askedAt) })
			i = slices.Index(*all, oldest)
			(*all)[i] = &record{identity: e}
		} else {
			*all = append(*all, &record{identity: e})
		}
	}
	(*all)[i].askedAt = in.clock()
	return (*all)[i]
}

// glimpse follows an entity that a page lists.
func (in *Inspector) glimpse(id ids.ID) {
	if r := in.follow(in.identify(id, nil)); len(r.moments) == 0 {
		in.take(r, keptGlimpses)
	}
}

// take adds this frame's moment to a record, if its entity is alive.
func (in *Inspector) take(r *record, keep int) {
	table, row := in.inside().Find(r.id)
	if !in.isAlive(r.identity) {
		return
	}
	t := in.catalog.of(table)
	m := &moment{Frame: in.frame, Whole: describe.Page.Entity(in.inside(), r.id, valuesPerEntity), Type: t.name}
	if t.position != nil {
		if x, y, ok := t.position.read(table, row); ok {
			m.XY = []float32{x, y}
		}
	}
	r.moments = slices.DeleteFunc(r.moments, func(old *moment) bool { return old.Frame == m.Frame })
	r.moments = append(slices.Delete(r.moments, 0, max(0, len(r.moments)+1-keep)), m)
}

// record follows a frame.
func (in *Inspector) record() {
	rec, now := &in.recorder, in.clock()
	for _, r := range rec.followed {
		r.isTrapped = false
	}
	for _, t := range in.pause.traps { // the page may be hidden, and ask nothing, until one springs
		r := in.follow(t.entity)
		r.isTrapped, r.selectedAt = true, max(1, now)
	}
	rec.followed = slices.DeleteFunc(rec.followed, func(r *record) bool { return now-r.askedAt > attention })
	for _, r := range rec.followed {
		if r.isSelected(now) {
			in.take(r, keptFrames)
		}
	}
	start := in.clock()
	for range min(len(rec.followed), maxGlimpses) {
		if in.clock()-start >= glimpseBudget {
			break
		}
		rec.turn = (rec.turn + 1) % len(rec.followed)
		if r := rec.followed[rec.turn]; !r.isSelected(now) {
			in.take(r, keptGlimpses)
		}
	}
}

// selectRecord has a record kept in every frame, in place of the one that was selected longest ago if there are too
// many.
func (in *Inspector) selectRecord(r *record) {
	r.selectedAt = max(1, in.clock())
	selected := slices.DeleteFunc(slices.Clone(in.recorder.followed), func(other *record) bool {
		return other.isTrapped || !other.isSelected(r.selectedAt)
	})
	if len(selected) > maxSelected {
		slices.MinFunc(selected, func(a, b *record) int { return cmp.Compare(a.selectedAt, b.selectedAt) }).selectedAt = 0
	}
}

// glimpseLinked follows what a record's last moment refers to, since that may be clicked next.
func (in *Inspector) glimpseLinked(r *record) {
	if len(r.moments) == 0 {
		return
	}
	pending, left := slices.Clone(r.moments[len(r.moments)-1].Fields), maxLinked
	for ; len(pending) > 0 && left > 0; pending = pending[1:] {
		pending = append(pending, pending[0].Parts...)
		if id, err := ids.Parse(pending[0].Link); err == nil && !id.IsZero() {
			in.glimpse(id)
			left--
		}
	}
}

// isUnissued reports whether no entity can have had an ID. After a load that is not known of every slot.
func (in *Inspector) isUnissued(id ids.ID) bool {
	slots := in.inside().AllSlots()
	if id.Generation() == 0 || uint(id.Index()) >= uint(len(slots)) {
		return true
	}
	last := slots[id.Index()].Generation
	return last != 0 && id.Generation() > last
}

type historyAnswer struct {
	Alive    bool        `json:"alive"`
	Birth    world.Birth `json:"birth"`
	Replaced bool        `json:"replaced"`
	Unissued bool        `json:"unissued"`
	Moments  []*moment   `json:"moments"`
}

// history selects an entity, and answers with its moments from a frame on.
func (in *Inspector) history(r *http.Request) (task, error) {
	id, err := ids.Parse(r.URL.Query().Get("id"))
	if err != nil {
		return nil, err
	}
	from, err := strconv.ParseUint(cmp.Or(r.URL.Query().Get("from"), "0"), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("%.40q is not a frame", r.URL.Query().Get("from"))
	}
	var birth *world.Birth
	if n, err := strconv.ParseUint(r.URL.Query().Get("birth"), 10, 32); err == nil {
		birth = new(world.Birth(n))
	}
	return func(*budget) (any, error) {
		record := in.follow(in.identify(id, birth))
		in.selectRecord(record)
		in.take(record, keptFrames)
		in.glimpseLinked(record)
		return historyAnswer{
			Alive:    in.isAlive(record.identity),
			Birth:    record.birth,
			Replaced: in.isReplaced(record.identity),
			Unissued: in.isUnissued(id),
			Moments:  slices.DeleteFunc(slices.Clone(record.moments), func(m *moment) bool { return m.Frame < from }),
		}, nil
	}, nil
}

// entity answers with an entity as it is now, and follows it in case it is selected next.
func (in *Inspector) entity(r *http.Request) (task, error) {
	id, err := ids.Parse(r.URL.Query().Get("id"))
	return func(*budget) (any, error) {
		in.glimpse(id)
		return describe.Page.Entity(in.inside(), id, valuesPerEntity), nil
	}, err
}
