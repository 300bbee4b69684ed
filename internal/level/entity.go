package level

import (
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
)

// The keys of an entity that are not fields.
const (
	likeKey     = "$like"
	childrenKey = "$children"
)

// readEntities reads an object from the names of types to their entities, which become children of parent.
func (f *file) readEntities(parent save.Row) {
	for t := range f.Entities() {
		if t == nil {
			f.SkipEntity(func(key string) bool { return f.skippedMember(key, parent) })
		} else {
			f.readEntity(t, parent)
		}
	}
}

func (f *file) readEntity(t *plan.Type, parent save.Row) {
	e := &entity{file: f}
	use, isLike := f.likes[f.Offset()]
	var members []save.Row
	if isLike {
		members = f.stamp(use, t, parent)
		e.row = members[0]
	} else {
		e.row = f.Add(t)
		f.adopt(parent, e.row)
	}
	outer := f.Overrides
	f.Overrides = isLike
	f.Entity(e.row.Value(), e)
	f.Overrides = outer
	if isLike && e.label != "" {
		f.Mark = use.offset
		f.labelMembers(e.label, use.prefab, members)
	}
}

func (f *file) adopt(parent, child save.Row) {
	if parent.Exists() {
		f.links = append(f.links, link{parent, child})
	}
}

// An entity is the save.EntityReader of one that is being read.
type entity struct {
	file        *file
	row         save.Row
	label       string
	hasChildren bool
}

func (e *entity) OwnID(token jsonc.Token) {
	switch {
	case token.Form == jsonc.Number:
		fault.Raise("ID is the entity's own, and cannot be the number %.20s; "+
			"write a label in quotes, or leave it out. "+
			"To keep a map editor's number, give the type a field such as EditorID int `json:\"id\"`", token.Text)
	case isLabel(token):
		e.label = token.Text
		e.file.define(e.label, e.row)
	default:
		e.file.SetID(e.row, token)
	}
}

func (e *entity) Member(key string) bool {
	switch {
	case strings.EqualFold(key, likeKey): // findPrefabs has read it
		e.file.Skip()
	case !strings.EqualFold(key, childrenKey):
		return false
	case e.hasChildren:
		fault.Raise("duplicate key: %s is given twice; merge the two", childrenKey)
	default:
		e.hasChildren = true
		e.file.readEntities(e.row)
	}
	return true
}

// skippedMember reads what counts of an entity that is left out: its label, and its children, which take its place.
func (f *file) skippedMember(key string, parent save.Row) bool {
	switch {
	case strings.EqualFold(key, childrenKey) && f.NextIs(jsonc.Object):
		f.readEntities(parent)
		return true
	case save.IsOwnIDKey(key) && f.NextIs(jsonc.String):
		token := f.Next()
		if isLabel(token) {
			f.skipped[token.Text] = true
			return true
		}
		f.Seek(token.At)
	}
	return false
}
