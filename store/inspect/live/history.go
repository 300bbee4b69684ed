package live

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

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
	Lost     []store.ID  `json:"lost"` // the entities that its moments refer to, and that have died unrecorded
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
		w, record := in.inside(), in.recorder.choose(in.recorder.identify(id, birth))
		in.recorder.take(record)
		return historyAnswer{
			Alive:    record.isAlive(w),
			Birth:    record.birth,
			Replaced: record.isReplaced(w),
			Unissued: in.isUnissued(id),
			Moments:  slices.DeleteFunc(slices.Clone(record.moments), func(m *moment) bool { return m.Frame < from }),
			Lost:     in.lostLinks(record),
		}, nil
	}, nil
}

// lostLinks also keeps the records of the other dead from being crowded out, since the page has links to them.
func (in *Inspector) lostLinks(r *record) (lost []store.ID) {
	isSeen := map[ids.ID]bool{}
	for _, m := range r.moments {
		for _, id := range m.links {
			if !isSeen[id] && !in.inside().Alive(id) && len(in.recorder.glimpse(id).moments) == 0 {
				lost = append(lost, store.ID(id))
			}
			isSeen[id] = true
		}
	}
	return lost
}

// entity answers with an entity as it is now, and follows it in case it is selected next.
func (in *Inspector) entity(r *http.Request) (task, error) {
	id, err := ids.Parse(r.URL.Query().Get("id"))
	return func(*budget) (any, error) {
		in.recorder.offer(id)
		return describe.Page.Entity(in.inside(), id, valuesPerEntity), nil
	}, err
}
