package peer

import (
	"github.com/entities/entities/internal/track"
)

// A path puts an entity that is new to a client after its referents: its parent, and the entities that it names. So
// its OnAdd hooks find those set. It is a depth-first search that may outlast a packet: each step waits for the next.
type path struct {
	links     *links
	transfers *transfers
	steps     []step
	referents []linkID // of all steps
	marks     sideTable[walkState]
}

// A step is a link on the path. Its referents are those from a position on.
type step struct {
	link        linkID
	first, next int
}

// A walkState is a link's state in the search.
type walkState uint8

const (
	onPath walkState = 1 << iota
	isDeep           // in this tick it was found to wait for a chain that no packet could hold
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

// cut drops all but the first few steps.
func (p *path) cut(kept int) {
	for len(p.steps) > kept {
		p.pop()
	}
}

// awaited returns a referent of the last step that the client has to get first, or none.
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

// skip has the last step no longer wait for the referent that is awaited.
func (p *path) skip() { p.steps[len(p.steps)-1].next++ }

// markDeep marks all steps but the last few.
func (p *path) markDeep(spared int) {
	for _, s := range p.steps[:max(0, len(p.steps)-spared)] {
		p.marks[s.link] |= isDeep
	}
}

// restart comes before the links change.
func (p *path) restart() {
	p.steps, p.referents, p.marks = track.Fitted(p.steps[:0], 0), track.Fitted(p.referents[:0], 0), p.marks[:0]
}
