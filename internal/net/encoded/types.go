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
	catalogued int // how many types the world knew when catalog was made
	// The types of every catalog so far, and the concrete types found in interfaces.
	byChecksum map[uint32][]*wire.Description
	concretes  int // how many concrete types have been found in interfaces
}

// Catalog returns the types that the world knew at the last Update, and the types that the options name.
func (t *Types) Catalog() *wire.Catalog { return t.catalog }

// With returns the types whose Checksums.Whole equals checksum.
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
