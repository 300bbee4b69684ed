package store

// Flush packs the world: afterwards each entity type and each sidecar type is
// one slice without holes, and vacated memory is zeroed. It may reorder rows, and
// it ends every pointer into the world. Call it once a frame, outside any loop.
//
// Its amortised cost follows what changed, not the size of the world. A world
// that is never flushed is correct, but keeps growing.
//
// Flush panics inside a hook, SpawnN or Parallel, and a loop that goes on after it panics.
func (w *World) Flush() { w.in().Flush() }

// Shrink makes the next Flush give spare memory back. What stays is 24 bytes for
// each slot ever used, which keep dead IDs dead.
func (w *World) Shrink() { w.in().Shrink() }

// Check walks the whole world and returns what is wrong with it, or nil. It finds
// the bugs that the store survives but cannot prevent: an entity overwritten as a
// whole, a written ID, and a sidecar field set by hand. Each finding names the
// entity and the remedy. Check changes nothing.
func (w *World) Check() error { return w.in().Check() }
