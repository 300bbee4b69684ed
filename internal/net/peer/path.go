package peer

import (
	"github.com/entities/entities/internal/track"
)

// A path orders records so that an entity that is new to the client is sent after its referents: its parent, and the
// entities whose IDs it holds. The entity's OnAdd hooks then find those references set.
//
// The path is the stack of a depth-first search, which may continue over several packets. Each step on the stack waits
// for the step above it to be sent.
type path struct {
	links     *links
	transfers *transfers
	steps     []step
	referents []linkID // the referents of all steps, one list after another
	marks     sideTable[walkState]
}

// A step is a link on the path. Its referents begin at path.referents[first], and next is the index of the referent to
// look at next.
type step struct {
	link        linkID
	first, next int
}

// A walkState is a link's state in the search.
type walkState uint8

const (
	onPath walkState = 1 << iota
	isDeep           // in this tick, the link was found to wait for a chain of referents too long for any packet
)

func (p *path) isDeep(i linkID) bool { return p.marks.get(i)&isDeep != 0 }

func (p *path) len() int { return len(p.steps) }

func (p *path) last() linkID { return p.steps[len(p.steps)-1].link }

func (p *path) push(i linkID, referents []linkID) {
	*p.marks.at(i) |= onPath
	p.steps = append(p.steps, step{i, len(p.referents), len(p.referents)})
	p.referents = append(p.referents, referents...)
}

func (p *path) pop() {
	s := p.steps[len(p.steps)-1]
	p.marks[s.link] &^= onPath
	p.steps = p.steps[:len(p.steps)-1]
	p.referents = p.referents[:s.first]
}

// cut pops steps until at most kept steps are left.
func (p *path) cut(kept int) {
	for len(p.steps) > kept {
		p.pop()
	}
}

// awaited returns the next referent of the last step that must be sent before that step, or none.
func (p *path) awaited() linkID {
	s := &p.steps[len(p.steps)-1]
	for ; s.next < len(p.referents); s.next++ {
		i := p.referents[s.next]
		if p.links.all[i].state&fresh != 0 && p.marks.get(i)&onPath == 0 && !p.transfers.hasSentAny(i) {
			return i
		}
	}
	return none
}

// skip makes the last step stop waiting for the referent that awaited has returned.
func (p *path) skip() { p.steps[len(p.steps)-1].next++ }

// markDeep sets isDeep on every step except the last spared steps.
func (p *path) markDeep(spared int) {
	for _, s := range p.steps[:max(0, len(p.steps)-spared)] {
		p.marks[s.link] |= isDeep
	}
}

// restart empties the path. Call it before the links change.
func (p *path) restart() {
	p.steps, p.referents, p.marks = track.Fitted(p.steps[:0], 0), track.Fitted(p.referents[:0], 0), p.marks[:0]
}
