package replica

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/form"
)

// A mention is an ID in a mirror's image. All those of one ID are in a list, so that they can be set when its entity comes or goes.
type mention struct {
	form.Mention
	in             *mirror
	previous, next *mention
}

// setMentions replaces those of a mirror, and has the leaves relinked in which they differ.
func (c *Client) setMentions(m *mirror, list []form.Mention) {
	changed := differingLinks(m.mentions, list)
	if changed == 0 {
		return
	}
	m.ownExtras()
	for i := range m.mentions {
		c.unlist(&m.mentions[i])
	}
	m.mentions, m.relink = slices.Grow(slices.Delete(m.mentions, 0, len(m.mentions)), len(list))[:len(list)], m.relink|changed
	for i, found := range list {
		added := &m.mentions[i]
		if *added = (mention{found, m, nil, c.referrers[found.Remote]}); added.next != nil {
			added.next.previous = added
		}
		c.referrers[found.Remote] = added
	}
}

// differingLinks compares two lists leaf by leaf. Both are in the order of the leaves.
func differingLinks(old []mention, list []form.Mention) (changed form.Links) {
	for len(old) > 0 || len(list) > 0 {
		switch {
		case len(old) > 0 && len(list) > 0 && old[0].Mention == list[0]:
			old, list = old[1:], list[1:]
		case len(list) == 0 || len(old) > 0 && old[0].Link <= list[0].Link:
			changed, old = changed|old[0].Link, old[1:]
		default:
			changed, list = changed|list[0].Link, list[1:]
		}
	}
	return changed
}

func (c *Client) unlist(gone *mention) {
	if gone.next != nil {
		gone.next.previous = gone.previous
	}
	switch {
	case gone.previous != nil:
		gone.previous.next = gone.next
	case gone.next != nil:
		c.referrers[gone.Remote] = gone.next
	default:
		delete(c.referrers, gone.Remote)
	}
}

// relinkReferrers follows the coming or going of an entity.
func (c *Client) relinkReferrers(remote ids.ID) {
	for found := c.referrers[remote]; found != nil; found = found.next {
		found.in.relink |= found.Link
		c.list(found.in)
	}
}
