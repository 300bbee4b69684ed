package replica

import (
	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// departed has the entities that a client has had, for as long as a message may name them.
type departed struct {
	queue           mem.Queue[formerEntity]
	locals, remotes map[ids.ID]ids.ID // by the other
}

type formerEntity struct {
	local, remote ids.ID
	tick          uint64
}

func (d *departed) add(f formerEntity) {
	if d.locals == nil {
		d.locals, d.remotes = map[ids.ID]ids.ID{}, map[ids.ID]ids.ID{}
	}
	d.queue.Push(f)
	d.locals[f.remote] = f.local
	d.remotes[f.local] = f.remote
}

// expire is told the earliest tick to which a message that is still to be translated may belong.
func (d *departed) expire(horizon uint64) {
	for d.queue.Len() > 0 && d.queue.First().tick+channel.MaxTicks < horizon {
		f := d.queue.Pop()
		delete(d.remotes, f.local)
		if d.locals[f.remote] == f.local {
			delete(d.locals, f.remote)
		}
	}
}
