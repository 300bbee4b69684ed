package peer

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/channel"
)

// recent has the entities that have left a peer's sight in the last channel.MaxTicks, which a message may still name.
type recent struct {
	leavings mem.Queue[leaving]
	byID     map[ids.ID]uint32 // made when it is first needed
}

type leaving struct {
	id   ids.ID
	tick uint32 // its low bits
}

func (r *recent) add(id ids.ID, tick uint64) {
	r.leavings.Push(leaving{id, uint32(tick)})
	if r.byID != nil {
		r.byID[id] = uint32(tick)
	}
}

func (r *recent) expire(now uint64) {
	for r.leavings.Len() > 0 && uint32(now)-r.leavings.First().tick >= channel.MaxTicks {
		if old := r.leavings.Pop(); r.byID[old.id] == old.tick {
			delete(r.byID, old.id)
		}
	}
}

func (r *recent) find(id ids.ID) (tick uint32, isRecent bool) {
	if r.byID == nil {
		r.byID = map[ids.ID]uint32{}
		for _, l := range r.leavings.All() {
			r.byID[l.id] = l.tick
		}
	}
	tick, isRecent = r.byID[id]
	return tick, isRecent
}
