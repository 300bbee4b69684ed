package level

import (
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/save/read"
)

// This file has the first pass over a level, which finds its prefabs.

// A head is what must be known about an entity before its fields are read. The keys of an object may come in any order,
// so the first pass collects the head.
type head struct {
	like    *prefab
	likeAt  int // the offset of the prefab's name
	without []jsonc.Token
	label   string // recorded only for an entry of $children
}

func (f *file) headAt(entity int) *head {
	if f.heads[entity] == nil {
		f.heads[entity] = new(head)
	}
	return f.heads[entity]
}

// findPrefabs opens the prefabs that an object of entities uses, and records the heads of the entities. It skips
// malformed parts, which build reports later.
func (f *file) findPrefabs(areChildren bool) {
	if !f.skipUnless(jsonc.Object) {
		return
	}
	for name := range f.Keys() {
		f.Enter(name)
		if f.skipUnless(jsonc.List) {
			bytes := f.library.BytesOf(name)
			for range f.Items() {
				f.addMemory(bytes)
				f.findPrefabsOfEntity(bytes, areChildren)
			}
		}
		f.Leave()
	}
}

// findPrefabsOfEntity does the work of findPrefabs for one entity. bytes is the result of BytesOf for the entity's
// type, and so is 0 if the type is unknown.
func (f *file) findPrefabsOfEntity(bytes int64, isChild bool) {
	entity := f.Offset()
	if !f.skipUnless(jsonc.Object) {
		return
	}
	for key := range f.Keys() {
		f.Enter(key)
		switch {
		case strings.EqualFold(key, childrenKey):
			f.findPrefabs(true)
		case strings.EqualFold(key, likeKey) && bytes > 0:
			f.addLike(f.headAt(entity), bytes)
		case strings.EqualFold(key, withoutKey) && bytes > 0:
			h := f.headAt(entity)
			for range f.Items() {
				h.without = append(h.without, f.Next().Want(jsonc.String))
			}
		case isChild && read.IsOwnIDKey(key) && f.NextIs(jsonc.String):
			h := f.headAt(entity)
			if name := f.Next().Text; h.label == "" || key == "ID" { // "id" may be another field's json name
				h.label = name
			}
		default:
			f.Skip()
		}
		f.Leave()
	}
}

// skipUnless reports whether the next value has a form, and skips it if it has not.
func (f *file) skipUnless(form jsonc.Form) bool {
	if f.NextIs(form) {
		return true
	}
	f.Skip()
	return false
}

func (f *file) addLike(h *head, rootBytes int64) {
	if h.like != nil {
		fault.Raise("duplicate key: %s is given twice; keep one of the two", likeKey)
	}
	name := f.Next().Want(jsonc.String).Text
	if f.library.openFile == nil {
		fault.Raise("%s needs to know where the prefabs are; pass snapshot.Prefabs(os.DirFS(folder)), or use LoadFS", likeKey)
	}
	p := f.library.openPrefab(cleanPath(name))
	if limit := f.library.MaxBytes; p.file.weight > limit-f.weight {
		fault.Raise("with each use of a prefab counted, the data is over %d bytes, and so %w", limit, fault.ErrTooLarge)
	}
	f.weight += p.file.weight
	f.depth = max(f.depth, p.file.depth+1)
	checkDepth(f.depth)
	f.addMemory(max(0, p.file.memory-rootBytes))
	h.like, h.likeAt = p, f.Mark
}

func (f *file) addMemory(bytes int64) {
	f.memory += bytes
	fault.Check(f.library.Budget.Check(1, f.memory))
}
