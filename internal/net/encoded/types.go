package encoded

import (
	"maps"
	"slices"

	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/world"
)

// Types has the description of every type that a packet may have named.
type Types struct {
	catalog    *wire.Catalog
	catalogued int                            // how many types the world knew when that was made
	byChecksum map[uint32][]*wire.Description // those of all catalogs so far, and those that interfaces have held
	concretes  int                            // how many there are of the latter
}

// Catalog returns the types that the world knew at the last Update, and those of the options.
func (t *Types) Catalog() *wire.Catalog { return t.catalog }

// With returns the types that have a checksum.
func (t *Types) With(checksum uint32) []*wire.Description { return t.byChecksum[checksum] }

func (t *Types) update(w *world.World, options *option.Set, held map[string]*plan.Type) {
	if t.catalog == nil || w.NumKnown() != t.catalogued {
		t.catalog, t.catalogued = wire.NewCatalog(w, options), w.NumKnown()
		for _, d := range t.catalog.Types {
			t.add(d)
		}
	}
	if len(held) != t.concretes {
		t.concretes = len(held)
		for _, name := range slices.Sorted(maps.Keys(held)) {
			t.add(wire.Describe(held[name]))
		}
	}
}

func (t *Types) add(d *wire.Description) {
	if t.byChecksum == nil {
		t.byChecksum = map[uint32][]*wire.Description{}
	}
	if !slices.Contains(t.byChecksum[d.Checksums.Whole], d) {
		t.byChecksum[d.Checksums.Whole] = append(t.byChecksum[d.Checksums.Whole], d)
	}
}
