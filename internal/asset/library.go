// Package asset spawns files into a world, and brings what it has spawned up to date when the files change.
//
// An edition is a file as it was read once, with its prefabs. An Instance is a copy of an edition in the game's world.
// When a file has a new edition, a match says which of the old entities are which of the new, and a patch made from that
// is applied to each instance.
package asset

import (
	"io"
	"maps"
	"slices"

	"github.com/entities/entities/internal/level"
	"github.com/entities/entities/internal/world"
)

// A Loader reads a file into an empty world.
type Loader func(name string, src io.Reader, from level.Source, into *world.World) (level.Labels, error)

// A Library is snapshot.Assets, which says what its methods do.
type Library struct {
	world *world.World
	disk  Disk
	load  Loader

	current map[string]*edition // by the file's name
	// tried has the editions that a failed Reload has read, so that the next need not parse the same bytes again.
	tried map[string]*edition
	read  contents // of all the files of the current editions

	instances   []*Instance // in the order of their spawning; some may be dead
	swept       int         // the length of that list after the last sweep
	excess      int         // by how much that passed the number of entities, as instances of empty files can
	isBehind    bool        // some instance may be of an edition that is not current
	isReloading bool
}

// NewLibrary returns one that has read nothing.
func NewLibrary(w *world.World, disk Disk, load Loader) *Library {
	return &Library{world: w, disk: disk, load: load, current: map[string]*edition{}, read: contents{}}
}

// Spawn returns a new instance of a file.
func (l *Library) Spawn(name string) (*Instance, error) {
	e := l.current[name]
	isFirstUse := e == nil
	if isFirstUse {
		e = readEdition(name, l.disk, l.read, l.load)
		if e.err != nil {
			return nil, e.err
		}
		l.current[name] = e
		maps.Copy(l.read, e.files)
	}
	l.sweepIfDue()
	instance := &Instance{world: l.world, edition: e, era: l.world.Era(), members: l.world.Merge(e.world).List}
	if len(e.members) > 0 || isFirstUse { // the instances of an empty file never die, so they must not pile up
		l.instances = append(l.instances, instance)
	}
	l.isBehind = l.isBehind || e.isOutdated // by a Reload in a hook
	return instance, nil
}

// sweepIfDue forgets the dead instances, in constant time on average. It does so when the list has doubled, or when the
// world has so few entities that most of the list must be dead.
func (l *Library) sweepIfDue() {
	const slack = 64
	if len(l.instances) <= slack+2*min(l.swept, l.world.Len()+l.excess) {
		return
	}
	l.instances = slices.Clone(slices.DeleteFunc(l.instances, (*Instance).isDead)) // the clone gives the memory back
	l.swept = len(l.instances)
	l.excess = max(0, l.swept-l.world.Len())
}

// Reload reads the files again, and patches the instances of those that have changed.
func (l *Library) Reload() error {
	if l.isReloading {
		world.Panicf("snapshot.Assets.Reload: called inside a hook that Reload has called; call it between systems")
	}
	l.isReloading = true
	defer func() { l.isReloading = false }()
	l.sweepIfDue()
	latest, err := l.readAgain()
	if err != nil {
		l.tried = latest
		return err
	}
	l.read = contents{}
	for name, e := range l.current {
		if latest[name] != e {
			e.isOutdated, l.isBehind = true, true
		}
	}
	for _, e := range latest {
		maps.Copy(l.read, e.files)
	}
	l.current, l.tried = latest, nil
	if l.isBehind {
		l.patchInstances()
		l.isBehind = false
	}
	return nil
}

// readAgain returns the latest edition of each file that is still wanted, and the first mistake.
func (l *Library) readAgain() (latest map[string]*edition, err error) {
	latest = make(map[string]*edition, len(l.current))
	onDisk := contents{}
	for _, name := range slices.Sorted(maps.Keys(l.current)) {
		e := l.current[name]
		if !onDisk.includes(e.files, l.disk) {
			e = l.tried[name]
			if e == nil || !onDisk.includes(e.files, l.disk) {
				e = readEdition(name, l.disk, onDisk, l.load)
				maps.Copy(onDisk, e.files)
			}
		}
		if e.files.hasMissing() && !l.isInUse(name) {
			continue
		}
		latest[name] = e
		if err == nil {
			err = e.err
		}
	}
	return latest, err
}

func (l *Library) isInUse(name string) bool {
	return slices.ContainsFunc(l.instances, func(i *Instance) bool { return i.edition.name == name && i.hasLiving() })
}

// patchInstances goes through a copy of the list, since hooks may spawn.
func (l *Library) patchInstances() {
	updates := map[*edition]*update{}
	for _, instance := range slices.Clone(l.instances) {
		old := instance.edition
		if !old.isOutdated || instance.isDead() || l.current[old.name] == nil {
			continue
		}
		if updates[old] == nil {
			updates[old] = newUpdate(l.world, newPatch(old, l.current[old.name]))
		}
		updates[old].apply(instance)
	}
}
