package image

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/save/codec"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/shape"
)

// A prefab is a file that $like names. All of them are opened and weighed before any is built,
// so that those which multiply each other are refused before the work is done. Each is built once.
type prefab struct {
	name   string
	reader *jsonReader // nil while it is being opened, which is how a cycle shows

	members []member // the root first, and each parent before its children; nil until it is built
	index   map[ids.ID]int
	labels  []memberLabel
}

type member struct {
	entity *schema.Entity
	at     mem.Addr
	id     ids.ID
	parent int
}

type memberLabel struct {
	name   string
	member int // -1 if it was left out
}

// A like is one use of a prefab.
type like struct {
	*prefab
	offset int // of its name
}

// findPrefabs opens the prefabs of an object of entities. It passes over what is malformed, for tables to report.
func (r *jsonReader) findPrefabs() {
	r.within('{', func(name string) {
		known := r.types.directory.Find(name) != nil || r.Migrations.directory.Find(name) != nil
		r.binder.Enter(name)
		r.within('[', func(string) {
			entity := r.Offset()
			r.within('{', func(key string) {
				r.binder.Enter(key)
				switch {
				case strings.EqualFold(key, schema.ChildrenKey):
					r.findPrefabs()
				case strings.EqualFold(key, schema.LikeKey) && known:
					r.addLike(entity)
				default:
					schema.Skip(r.JSONReader)
				}
				r.binder.Leave()
			})
		})
		r.binder.Leave()
	})
}

// within visits the members of the next value if it begins with the given bracket, and otherwise skips it.
func (r *jsonReader) within(bracket byte, visit func(name string)) {
	if r.Peek() == bracket {
		r.Read().Members(visit)
	} else {
		schema.Skip(r.JSONReader)
	}
}

func (r *jsonReader) addLike(entity int) {
	if _, twice := r.likes[entity]; twice {
		schema.Raise("duplicate key: %s is given twice; keep one of the two", schema.LikeKey)
	}
	name := r.Read().Want(schema.StringForm).Text
	if r.Files == nil {
		schema.Raise("only snapshot.LoadFS can follow %s; load the level with that, as in LoadFS(os.DirFS(folder), name, w)", schema.LikeKey)
	}
	p := r.openPrefab(strings.TrimPrefix(path.Clean(strings.ReplaceAll(name, `\`, "/")), "/"))
	if p.reader.weight > r.MaxBytes-r.weight {
		schema.Raise("with each use of a prefab counted, the data is over %d bytes, and so %w", r.MaxBytes, codec.ErrTooLarge)
	}
	if r.likes == nil {
		r.likes = map[int]like{}
	}
	r.weight, r.likes[entity] = r.weight+p.reader.weight, like{p, r.Mark}
}

// Opening notes that a file is being opened, so that it cannot be its own prefab.
func (l *Loader) Opening(name string) { l.prefabs[name] = &prefab{name: name} }

func (l *Loader) openPrefab(name string) *prefab {
	if p := l.prefabs[name]; p != nil && p.reader == nil {
		schema.Raise("cycle: %s is a prefab of itself; take out one %s", schema.Quote(name), schema.LikeKey)
	} else if p != nil {
		return p
	}
	l.Opening(name)
	p := l.prefabs[name]
	schema.Within(p.where, func() { p.reader = l.open(l.readPrefab(name)) })
	return p
}

func (p *prefab) where() string { return schema.Quote(p.name) }

func (l *Loader) readPrefab(name string) (data []byte) {
	err := schema.Catch(func() {
		if !fs.ValidPath(name) {
			schema.Check(fs.ErrInvalid)
		}
		file, err := l.Files.Open(name)
		schema.Check(err)
		defer func() { _ = file.Close() }() // it was only read
		data = codec.ReadAll(file, codec.SizeOf(file), l.MaxBytes-l.bytesOpen, nil)
	})
	if err != nil && !errors.Is(err, codec.ErrTooLarge) {
		// It is not wrapped, since fs.ErrNotExist would say that there is no level.
		schema.Raise("%v; give a file's path from the root of the file system", err.Error())
	}
	schema.Check(err)
	l.bytesOpen += int64(len(data))
	return data
}

func (p *prefab) build() {
	r := p.reader
	r.builder = r.newBuilder(r.maxSlots)
	defer r.builder.release() // which leaves the rows alone
	r.build()
	all, order := map[ids.ID]member{}, []ids.ID{}
	for _, e := range r.builder.entities {
		list := r.builder.img.table(e.Go)
		for row, id := range list.Owners() {
			if all[id] = (member{entity: e, at: list.At(row), id: id}); r.builder.tree.Parent(id).IsZero() {
				order = append(order, id)
			}
		}
	}
	if len(order) != 1 {
		schema.Raise("a prefab needs exactly one entity without a parent, but this has %d; put the others in its %s", len(order), schema.ChildrenKey)
	}
	p.index = map[ids.ID]int{}
	for i, id := range r.builder.tree.AppendDescendants(order, order[0]) {
		m := all[id]
		m.parent = p.index[r.builder.tree.Parent(id)]
		p.index[id], p.members = i, append(p.members, m)
	}
	for _, name := range slices.Sorted(maps.Keys(r.given)) {
		p.labels = append(p.labels, memberLabel{name, p.index[r.given[name].id()]})
	}
	for _, name := range slices.Sorted(maps.Keys(r.skipped)) {
		p.labels = append(p.labels, memberLabel{name, -1})
	}
}

// stamp makes the zero entity root a copy of a prefab's, adds copies of the rest, and returns them all.
func (r *jsonReader) stamp(l like, e *schema.Entity, root place) []place {
	r.Mark = l.offset
	r.binder.Enter(e.Name)
	r.binder.Enter(schema.LikeKey)
	if l.members == nil {
		schema.Within(l.where, l.build)
	}
	top := l.members[0]
	if other := top.entity; !slices.Contains(r.Migrations.stages(other), e) {
		schema.Raise("the root of %s is a %s, and not a %s; list the entity under that type and version", l.where(), other.Title(), e.Title())
	} else if other != e { // the overrides are for a later version than the prefab
		own, err := other.Go.Fresh(top.at)
		schema.Check(err)
		top.entity, top.at = e, r.Migrations.run(top.id, other.Go, e.Go, own)
	}
	copies := []place{root}
	for _, m := range l.members[1:] {
		copies = append(copies, r.add(m.entity, copies[m.parent]))
	}
	standIns := make([]ids.ID, len(copies))
	renamer := shape.NewRenamer(func(id ids.ID) ids.ID {
		i, isMember := l.index[id]
		if !isMember {
			return ids.ID{}
		}
		if standIns[i].IsZero() {
			standIns[i] = r.standIn(standIn{place: copies[i]})
		}
		return standIns[i]
	})
	for i, m := range l.members {
		if i == 0 {
			m = top
		}
		s, at := m.entity.Go, copies[i].at()
		schema.Restart(s, at, m.at)
		*mem.Field[ids.ID](at, s.Base) = ids.ID{} // its own, which needs no stand-in
		schema.Check(renamer.Rename(s, at))
	}
	r.binder.Leave()
	r.binder.Leave()
	return copies
}
