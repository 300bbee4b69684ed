// Package asset implements snapshot.Assets. It spawns files into a world, and updates the spawned entities when the
// files change.
//
// An edition is one version of a file, parsed together with its prefabs. The entities of an edition are its members,
// and a member's place is its index. An Instance is a copy of an edition in the game's world. When a file gets a new
// edition, a match pairs the old members with the new members, a patch lists the differences between them, and an
// update applies the patch to each instance.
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

// A Library implements snapshot.Assets. See that type for what the methods do.
type Library struct {
	world *world.World
	disk  Disk
	load  Loader

	current map[string]*edition // by the file's name
	// tried holds the editions that a failed Reload has read, so that the next Reload need not parse the same bytes
	// again.
	tried map[string]*edition
	read  contents // the bytes of all the files that the current editions were read from

	instances   []*Instance // in the order of their spawning; some may be dead
	swept       int         // len(instances) after the last sweep
	excess      int         // how far swept exceeded the world's entity count; empty files can cause this
	isBehind    bool        // some instance may be of an edition that is not current
	isReloading bool
}

// NewLibrary returns a Library that has read no file yet.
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
	if len(e.members) > 0 || isFirstUse { // instances of an empty file never die, so only the first is tracked
		l.instances = append(l.instances, instance)
	}
	l.isBehind = l.isBehind || e.isOutdated // a hook may have called Reload during the Merge
	return instance, nil
}

// sweepIfDue forgets the dead instances, in amortized constant time. It sweeps when the list has doubled since the last
// sweep, or when the world has so few entities that most of the list must be dead.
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

// readAgain returns the latest edition of each file, and the first error. It leaves out a file that is missing, or
// whose prefab is missing, if no living instance uses the file.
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

// patchInstances updates every living instance of an outdated edition. It loops over a copy of the list, because hooks
// may spawn more instances.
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
