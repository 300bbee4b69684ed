package level

import (
	"cmp"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/read"
)

// The keys of an entity that are not fields.
const (
	likeKey     = "$like"
	withoutKey  = "$without"
	disabledKey = "$disabled"
	childrenKey = "$children"
)

// readEntities reads an object that maps type names to lists of entities, which become children of parent. If parent is
// part of a prefab's copy, an entry that has the label of a member of the prefab overrides that member instead.
func (f *file) readEntities(parent read.Row, prefab *overriding) {
	for t := range f.Entities() {
		h := cmp.Or(f.heads[f.Offset()], new(head))
		switch original, inner := prefab.find(h.label); {
		case t == nil:
			f.skipEntity(parent)
		case original.Exists():
			f.override(t, original, h, inner)
		default:
			f.refuseNearMiss(h, prefab)
			f.readEntity(t, parent, h)
		}
	}
}

func (f *file) readEntity(t *plan.Type, parent read.Row, h *head) {
	e := &entity{file: f}
	if h.like == nil {
		f.refuseWithout(h)
		e.row = f.Add(t)
		f.adopt(parent, e.row)
		f.readKeys(e)
		return
	}
	var labels rowsByLabel
	e.row, labels = f.stamp(h, t, parent)
	e.prefab = &overriding{of: h.like, labels: labels, done: map[read.Row]bool{e.row: true}}
	f.readKeys(e)
	if !parent.Exists() {
		f.inherited[e.row] = labels
	}
	if e.label != "" {
		f.Mark = h.likeAt
		f.labelMembers(e.label, labels)
	}
}

func (f *file) readKeys(e *entity) {
	outer := f.reading
	f.reading = e
	e.complaints = f.complaints[e.row]
	f.Entity(e.row.Value(), e)
	f.noteComplaints(e.row, e.complaints)
	f.reading = outer
}

func (f *file) noteComplaints(row read.Row, complaints []complaint) {
	delete(f.complaints, row)
	if len(complaints) > 0 {
		f.complaints[row] = complaints
	}
}

func (f *file) adopt(parent, child read.Row) { f.links = append(f.links, link{parent, child}) }

// An entity is the bind.EntityReader for the entity that is being read.
type entity struct {
	file       *file
	row        read.Row
	prefab     *overriding // nil unless the entity is a copy of a prefab's member
	isOverride bool        // the entity is such a copy, and an entry of $children is overriding it
	label      string
	complaints []complaint

	hasChildren, hasDisabled bool
}

func (e *entity) OwnID(token jsonc.Token) {
	switch {
	case token.Form == jsonc.Number:
		fault.Raise("ID is the entity's own, and cannot be the number %.20s; "+
			"write a label in quotes, or leave it out. "+
			"To keep a map editor's number, give the type a field such as EditorID int `json:\"id\"`", token.Text)
	case e.isOverride:
		e.file.defineOverride(token.Text, e.row)
	case isLabel(token):
		e.label = token.Text
		e.file.define(e.label, e.row)
		e.file.labelled = append(e.file.labelled, Label[read.Row]{Entity: e.row, Text: e.label})
	default:
		e.file.SetID(e.row, token)
	}
}

func (e *entity) Member(key string) bool {
	switch f := e.file; strings.ToLower(key) {
	case likeKey, withoutKey: // findPrefabs has read it
		f.Skip()
	case disabledKey:
		mustBeFirst(disabledKey, &e.hasDisabled)
		f.disabled[e.row] = f.Next().IsTrue()
	case childrenKey:
		mustBeFirst(childrenKey, &e.hasChildren)
		f.readEntities(e.row, e.prefab)
	case likeKey[1:], withoutKey[1:], disabledKey[1:], childrenKey[1:]:
		f.SkipUnknown(func() string { return "unknown field; write it as $" + strings.ToLower(key) })
	default:
		return false
	}
	return true
}

func mustBeFirst(key string, isGiven *bool) {
	if *isGiven {
		fault.Raise("duplicate key: %s is given twice; merge the two", key)
	}
	*isGiven = true
}

// skipEntity reads an entity that is left out. Its children take its place, and are disabled if it is.
func (f *file) skipEntity(parent read.Row) {
	isDisabled, firstLink := false, len(f.links)
	f.SkipEntity(func(key string) bool {
		if !strings.EqualFold(key, disabledKey) {
			return f.skippedMember(key, parent)
		}
		isDisabled = f.Next().IsTrue()
		return true
	})
	for i := firstLink; isDisabled && i < len(f.links); i++ {
		if f.links[i].parent == parent {
			f.disabled[f.links[i].child] = true
		}
	}
}

// skippedMember reads the two keys that still matter in an entity that is left out: its label, and its children, which
// take its place. It reports whether it has read the key's value.
func (f *file) skippedMember(key string, parent read.Row) bool {
	switch {
	case strings.EqualFold(key, childrenKey) && f.NextIs(jsonc.Object):
		f.readEntities(parent, nil)
		return true
	case read.IsOwnIDKey(key) && f.NextIs(jsonc.String):
		token := f.Next()
		if isLabel(token) {
			f.skipped[token.Text] = true
			return true
		}
		f.Seek(token.At)
	}
	return false
}
