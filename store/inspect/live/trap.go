package live

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/entities/entities/internal/describe"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

const maxTraps = 32

// A trap is a watchpoint on an entity. It pauses the game after the frame in which the entity dies or, if the trap has
// a Key, after a frame in which that value of the entity changes.
type trap struct {
	ID     store.ID `json:"id"`
	Key    string   `json:"key"` // the describe.Node.Key of the watched value; empty to watch only for death
	entity identity
	last   describe.Node // the value as last seen; its Text is "gone" while the entity has no such value
}

func (in *Inspector) setTrap(r *http.Request) (task, error) {
	var request struct {
		intent
		trap
		Birth *world.Birth `json:"birth"`
		On    bool         `json:"on"`
	}
	if err := in.readWrite(r, &request); err != nil {
		return nil, err
	}
	return in.write(request.intent, func() error {
		t, p := &request.trap, &in.pause
		p.traps = slices.DeleteFunc(p.traps, func(other *trap) bool { return other.ID == t.ID && other.Key == t.Key })
		t.entity = in.recorder.identify(ids.ID(t.ID), request.Birth)
		switch err := in.checkAlive(t.entity); {
		case !request.On:
			return nil
		case err != nil:
			return err
		case len(p.traps) == maxTraps:
			return fmt.Errorf("there are %d reasons to pause already; remove one", maxTraps)
		}
		t.last, p.traps = in.valueOf(t), append(p.traps, t)
		return nil
	}), nil
}

// valueOf describes a trap's value in full, since a change may be anywhere in it.
func (in *Inspector) valueOf(t *trap) describe.Node {
	table, _ := in.inside().Find(ids.ID(t.ID))
	for i, f := range table.Plan().Members {
		if !strings.HasPrefix(t.Key, f.Name) {
			continue
		}
		field := describe.Bare.WholeField(in.inside(), ids.ID(t.ID), &table.Plan().Members[i])
		if found := describe.Find([]describe.Node{field}, t.Key); found != nil {
			return *found
		}
	}
	return describe.Node{Text: "gone"}
}

// springTraps checks the traps, and returns the reason to pause the game, or "" if no trap has fired. It removes the
// traps of dead entities.
func (in *Inspector) springTraps() string {
	var reasons []string
	in.pause.traps = slices.DeleteFunc(in.pause.traps, func(t *trap) bool {
		if !t.entity.isAlive(in.inside()) {
			if reason := fmt.Sprintf("%v died", t.ID); !slices.Contains(reasons, reason) {
				reasons = append(reasons, reason)
			}
			return true
		}
		last := t.last
		t.last = in.valueOf(t)
		if was, now := describe.Difference(&last, &t.last); was != nil {
			from, to := fromDifference(was.Line(), now.Line())
			reasons = append(reasons, fmt.Sprintf("%s of %v went from %.60s to %.60s", cmp.Or(now.Key, t.Key), t.ID, from, to))
		}
		return false
	})
	return strings.Join(reasons, "; ")
}

// fromDifference shortens two texts that have a long common prefix, so that both start shortly before their first
// difference.
func fromDifference(a, b string) (string, string) {
	const context = 20
	x, y, alike := []rune(a), []rune(b), 0
	for alike < min(len(x), len(y)) && x[alike] == y[alike] {
		alike++
	}
	if alike < 2*context {
		return a, b
	}
	return "…" + string(x[alike-context:]), "…" + string(y[alike-context:])
}

// excuseEdit keeps a change that the page has made from springing a trap.
func (in *Inspector) excuseEdit() { in.springTraps() }
