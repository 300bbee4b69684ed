package snapshot

import (
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"

	"github.com/entities/entities/internal/asset"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/level"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/save/read"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// Assets spawns prefabs and levels into a world from their files, and can bring what it has spawned up to date when a
// designer changes those files. It changes its world, so it is for one goroutine at a time.
//
// It keeps the bytes and the entities of each file that has been used, and a few words for each living instance.
type Assets struct{ in *asset.Library }

// NewAssets returns the assets of w that lie in fsys, which may be an embed.FS or os.DirFS(folder). It reads nothing
// yet. The world must know a file's types by the time that the file is spawned.
//
// The options are those of [LoadFS]. NewAssets panics on [Labels], since [Instance.ID] does that job.
func NewAssets(w *store.World, fsys fs.FS, options ...Option) *Assets {
	const op = "snapshot.NewAssets"
	option.MustBeAmong(op, options, "Default", "Types", "Migrate", "SkipUnknown", "MaxBytes", "Prefabs")
	options = slices.Clone(options)
	set, inside := option.Gather(op, options), (*world.World)(w)
	load := func(name string, src io.Reader, from level.Source, into *world.World) (labels level.Labels, err error) {
		err = replace(fmt.Sprintf("%q", name), into, inside, options, func(l *read.Loader) (*world.Contents, level.Labels) {
			var contents *world.Contents
			contents, labels = readAny(l, src, from)
			return contents, labels
		})
		return labels, err
	}
	return &Assets{asset.NewLibrary(inside, asset.Disk{Files: fsys, Prefabs: set.Prefabs, MaxBytes: set.MaxBytes}, load)}
}

// Spawn adds a copy of all of a file's entities to the world, as [store.Merge] does, and at about its cost. The file may
// be a level, a prefab or a save. It is read on its first use, and after that only by [Assets.Reload].
//
// After an error nothing has been spawned, and the next Spawn reads the file again. The error wraps [fs.ErrNotExist] if
// there is no such file, but not for a missing prefab.
func (a *Assets) Spawn(name string) (Instance, error) {
	instance, err := a.in.Spawn(name)
	if err != nil {
		return Instance{}, fmt.Errorf("snapshot.Assets.Spawn: %w", err)
	}
	return Instance{instance}, nil
}

// Reload reads again the files that have been used, prefabs included, and gives the living instances what the designer
// has changed, and nothing else. It is no Flush. If no file's bytes have changed it costs only the reading, so a game
// may call it every second.
//
//   - A field that has another value in the file gets that value, whatever the game had made of it. Structs go field
//     by field, and a slice, an array or a map goes whole. Any other field stays as the game has it.
//   - The same goes for a sidecar, "$disabled", the parent and the order of children. Hooks run as for any change.
//   - An entity that is new in the file is spawned, unless its parent is dead.
//   - An entity that is gone from the file is despawned, with any children that the game has given it.
//   - An entity that has another type in the file is despawned likewise, and spawned anew in its place. It has the
//     children that the file gives it, and references within the instance follow it.
//   - An entity that the game has despawned, or turned into another type, is left so.
//
// To tell which entity is which, Reload matches a file's only root with the one before, and other entities by their
// labels. Siblings of one type without labels match first where they are unchanged. The rest of those match by place
// if as many remain, and are otherwise replaced.
//
// If any file has a mistake, Reload changes nothing, and returns that error until the file is mended. A deleted file is
// a mistake only while a living instance uses it. Reload panics inside a hook that Reload has called.
func (a *Assets) Reload() error {
	if err := a.in.Reload(); err != nil {
		return fmt.Errorf("snapshot.Assets.Reload: %w", err)
	}
	return nil
}

// An Instance is the entities that one [Assets.Spawn] has made. It follows reloads, and may be kept for as long as the
// world, or dropped at once. The zero Instance has no entities.
//
// It never names a newcomer that a load or a rollback has given one of its IDs. After a [Load] every entity is new, and
// belongs to no instance. An instance whose entities are all dead is forgotten, and no longer reloaded.
type Instance struct{ in *asset.Instance }

// Root returns the entity that all the others are below. It returns the zero ID unless the file has just one entity
// without a parent.
func (i Instance) Root() store.ID { return store.ID(i.in.Root()) }

// ID returns the entity with a label, or the zero ID if there is none. Labels are as in a level: "guard/torch" is the
// torch in the prefab of the guard. If the game has despawned the entity, the result is its dead ID.
func (i Instance) ID(label string) store.ID { return store.ID(i.in.ID(label)) }

// All yields the instance's entities that are alive.
func (i Instance) All() iter.Seq[store.ID] {
	return func(yield func(store.ID) bool) {
		i.in.All(func(id ids.ID) bool { return yield(store.ID(id)) })
	}
}
