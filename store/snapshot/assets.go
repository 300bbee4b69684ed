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

// Assets spawns prefabs and levels from files into a world. When a designer changes the files, [Assets.Reload] updates
// the entities that were spawned from them. Assets changes its world, so only one goroutine may use it at a time.
//
// Assets keeps in memory the bytes and the parsed entities of each file that has been used, and a few machine words for
// each living instance.
type Assets struct{ in *asset.Library }

// NewAssets returns an Assets that spawns into w from the files in fsys, which may be an embed.FS or os.DirFS(folder).
// NewAssets reads no file yet. The world must know a file's types by the time that the file is spawned.
//
// The options are those of [LoadFS], except that NewAssets panics on [Labels]. Use [Instance.ID] to look up a label.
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

// Spawn adds a copy of all of a file's entities to the world. It works like [store.Merge], and costs about the same.
// The file may be a level, a prefab or a save. The file is read on its first use, and after that only by
// [Assets.Reload].
//
// After an error nothing has been spawned, and the next Spawn reads the file again. The error wraps [fs.ErrNotExist] if
// the named file does not exist, but not if a prefab that the file refers to is missing.
func (a *Assets) Spawn(name string) (Instance, error) {
	instance, err := a.in.Spawn(name)
	if err != nil {
		return Instance{}, fmt.Errorf("snapshot.Assets.Spawn: %w", err)
	}
	return Instance{instance}, nil
}

// Reload rereads the files that have been used, including prefabs, and applies the designer's changes to the living
// instances. It changes nothing else, and it does not flush the world. If no file's bytes have changed, Reload costs
// only the reading of the files, so a game may call it every second.
//
//   - A field whose value has changed in the file gets the new value, even if the game has changed that field too.
//     Structs are compared and updated field by field. A slice, an array or a map is replaced as a whole. A field that
//     has not changed in the file keeps the game's value.
//   - The same rule applies to a sidecar, "$disabled", the parent and the order of children. Hooks run as they do for
//     any other change.
//   - An entity that is new in the file is spawned, unless its parent is dead.
//   - An entity that has been removed from the file is despawned, with any children that the game has given it.
//   - An entity whose type has changed in the file is despawned in the same way, and a replacement is spawned in its
//     place. The replacement has the children that the file gives it, and references from within the instance are
//     redirected to the replacement.
//   - An entity that the game has despawned, or turned into another type, is left alone.
//
// Reload must decide which entity of the old file corresponds to which entity of the new file. If both versions have a
// single root, the two roots match. Other entities match by their labels. Among unlabelled siblings of one type, the
// unchanged siblings are matched first. If equally many siblings then remain in both versions, they match in order.
// Otherwise the remaining old siblings are despawned and the remaining new siblings are spawned.
//
// If any file has an error, Reload changes nothing, and keeps returning that error until the file is fixed. A deleted
// file is an error only while a living instance uses it. Reload panics if it is called from a hook that Reload has
// triggered.
func (a *Assets) Reload() error {
	if err := a.in.Reload(); err != nil {
		return fmt.Errorf("snapshot.Assets.Reload: %w", err)
	}
	return nil
}

// An Instance is the set of entities that one call of [Assets.Spawn] has made. Reloads keep the set up to date. The
// game may keep an Instance for as long as the world, or drop it at once. The zero Instance has no entities.
//
// A load or a rollback can give one of the instance's IDs to a different entity. The Instance never returns such an
// entity. After a [Load] every entity counts as new, and belongs to no instance. Once all the entities of an instance
// are dead, Assets forgets the instance and stops reloading it. The same goes for an instance that is spawned from a
// file without entities, unless that Spawn was the file's first use.
type Instance struct{ in *asset.Instance }

// Root returns the ancestor of all the other entities of the instance. It returns the zero ID unless the file has
// exactly one entity without a parent.
func (i Instance) Root() store.ID { return store.ID(i.in.Root()) }

// ID returns the entity with the given label, or the zero ID if there is none. Labels are written as in a level file:
// "guard/torch" is the entity labelled torch inside the prefab labelled guard. If the game has despawned the entity,
// the result is its dead ID.
func (i Instance) ID(label string) store.ID { return store.ID(i.in.ID(label)) }

// All yields the instance's entities that are alive.
func (i Instance) All() iter.Seq[store.ID] {
	return func(yield func(store.ID) bool) {
		i.in.All(func(id ids.ID) bool { return yield(store.ID(id)) })
	}
}
