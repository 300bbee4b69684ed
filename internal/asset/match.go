package asset

import (
	"hash/maphash"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
)

// A match pairs the members of an old edition with those of a new edition. Each member has at most one counterpart.
type match struct {
	oldOf, newOf []place // oldOf[new place] is the old place, newOf[old place] is the new place; or none
}

// A matcher makes a match.
type matcher struct {
	match
	before, after side
}

// A side is one of the two editions, with a fingerprint of each member.
type side struct {
	*edition
	prints []fingerprint
}

// A fingerprint is a pair of hashes that tell whether a member is unchanged. A hash collision only makes the match
// worse.
type fingerprint struct {
	own  uint64 // of the member's fields
	tree uint64 // of the member's fields and of its descendants
}

func newMatch(before, after *edition) match {
	seed := maphash.MakeSeed()
	m := matcher{before: side{before, fingerprints(before, seed)}, after: side{after, fingerprints(after, seed)}}
	m.oldOf = slices.Repeat([]place{none}, len(after.members))
	m.newOf = slices.Repeat([]place{none}, len(before.members))
	named := map[name]place{}
	for i, old := range before.members {
		named[old.name] = place(i)
	}
	if len(before.roots) == 1 && len(after.roots) == 1 {
		m.pair(before.roots[0], after.roots[0])
	}
	m.pairUnlabelled(before.roots, after.roots)
	for _, p := range after.topDown() { // top down, so that a member's scope and parent are paired before it is
		if oldName, ok := m.oldName(after.members[p].name); ok {
			if old, isFound := named[oldName]; isFound {
				m.pair(old, p)
			}
		}
		if old := m.oldOf[p]; old != none {
			m.pairUnlabelled(before.members[old].children, after.members[p].children)
		}
	}
	return m.match
}

// oldName translates a name from the new edition to the old edition. It returns false if the name has no label, or if
// its scope has no counterpart.
func (m *matcher) oldName(n name) (name, bool) {
	if n.label == "" || n.scope == none {
		return n, n.label != ""
	}
	return name{m.oldOf[n.scope], n.label}, m.oldOf[n.scope] != none
}

// pair makes two members counterparts, unless either already has a counterpart.
func (m *matcher) pair(before, after place) {
	if m.newOf[before] == none && m.oldOf[after] == none {
		m.newOf[before], m.oldOf[after] = after, before
	}
}

// pairUnlabelled pairs siblings without labels, type by type.
func (m *matcher) pairUnlabelled(before, after []place) {
	olds := m.before.unlabelledByType(before)
	for t, news := range m.after.unlabelledByType(after) {
		m.pairOfOneType(olds[t], news)
	}
}

func (s side) unlabelledByType(siblings []place) map[*plan.Type][]place {
	byType := map[*plan.Type][]place{}
	for _, p := range siblings {
		if m := &s.members[p]; m.name.label == "" {
			byType[m.value.Type] = append(byType[m.value.Type], p)
		}
	}
	return byType
}

func (m *matcher) pairOfOneType(olds, news []place) {
	// First pair the siblings that are unchanged and at the same index. Otherwise, with three equal siblings, an edit
	// of the second would pair the old second with the new third.
	if len(olds) == len(news) {
		for i := range olds {
			if m.before.prints[olds[i]] == m.after.prints[news[i]] {
				m.pair(olds[i], news[i])
			}
		}
	}
	m.pairAlike(olds, news, func(f fingerprint) uint64 { return f.tree })
	m.pairAlike(olds, news, func(f fingerprint) uint64 { return f.own })
	olds, news = unpaired(olds, m.newOf), unpaired(news, m.oldOf)
	if len(olds) == len(news) {
		for i := range olds {
			m.pair(olds[i], news[i])
		}
	}
}

// pairAlike pairs, in order, the members that have no counterpart yet and for which part returns the same hash.
func (m *matcher) pairAlike(olds, news []place, part func(fingerprint) uint64) {
	waiting := map[uint64][]place{}
	for _, p := range unpaired(olds, m.newOf) {
		key := part(m.before.prints[p])
		waiting[key] = append(waiting[key], p)
	}
	for _, p := range unpaired(news, m.oldOf) {
		key := part(m.after.prints[p])
		if alike := waiting[key]; len(alike) > 0 {
			m.pair(alike[0], p)
			waiting[key] = alike[1:]
		}
	}
}

func unpaired(some, counterparts []place) []place {
	return slices.DeleteFunc(slices.Clone(some), func(p place) bool { return counterparts[p] != none })
}

// fingerprints returns the fingerprint of each member. A reference is hashed as the path of labels of its target,
// because IDs shift from one edition to the next.
func fingerprints(e *edition, seed maphash.Seed) []fingerprint {
	order := e.topDown()
	paths := make([]uint64, len(order))
	for _, p := range order {
		if n := e.members[p].name; n.label != "" {
			paths[p] = maphash.String(seed, n.label)
			if n.scope != none {
				paths[p] = maphash.Comparable(seed, [...]uint64{paths[n.scope], paths[p]})
			}
		}
	}
	encoder := codec.Encoder{Scope: plan.Saved, TranslateID: func(id ids.ID) ids.ID {
		path := paths[placeOf(id)]
		return ids.New(uint32(path), uint32(path>>32)|1)
	}}
	prints := make([]fingerprint, len(order))
	var encoded []byte
	for _, p := range slices.Backward(order) {
		m := &e.members[p]
		encoded = codec.AppendBool(append(encoded[:0], m.value.Type.SavedName()...), m.isDisabled)
		_ = fault.Catch(func() { // a value that fails to marshal only makes the fingerprint weaker
			for _, f := range m.value.Type.EntityFields(plan.Saved) {
				encoded = encoder.Field(encoded, f, m.value.Field(f))
			}
		})
		own := maphash.Bytes(seed, encoded)
		prints[p] = fingerprint{own, own}
		for _, child := range m.children {
			prints[p].tree = maphash.Comparable(seed, [...]uint64{prints[p].tree, paths[child], prints[child].tree})
		}
	}
	return prints
}
