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

// isUnissued reports whether it is certain that no entity has ever had the ID. After a load, the history of some slots
// is unknown, and the result for them is false.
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
	Lost     []store.ID  `json:"lost"` // entities that the moments refer to, and that died with no record
}

// history selects an entity, and answers with its recorded moments, starting at the frame in the parameter "from".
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

// lostLinks returns the dead entities that a record refers to and that have no record of their own. As a side effect it
// refreshes the records of the other dead entities, so that they are not evicted while the page has links to them.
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

// entity answers with an entity's present state. It also starts recording the entity, in case the user selects it next.
func (in *Inspector) entity(r *http.Request) (task, error) {
	id, err := ids.Parse(r.URL.Query().Get("id"))
	return func(*budget) (any, error) {
		in.recorder.offer(id)
		return describe.Page.Entity(in.inside(), id, valuesPerEntity), nil
	}, err
}
