package encoded

import (
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// A Kind is an entity type that a server sends.
type Kind struct {
	*wire.Layout
	Label    string
	Personal []*wire.Leaf // the blobs for which IsPersonal is set
	Gated    Audiences    // the audiences that receive at least one of the kind's private blobs

	blobSet wire.LeafSet
	scalars mem.Slab[Scalar] // a row for each entity
	// audiences has the audience names found so far in the tags of the kind's private fields. The name at index n has
	// bit n in Audiences.
	audiences []string
	// Parallel to Blobs: the audiences that receive a private blob, or 0 if the blob is not private.
	gates []Audiences
}

// Audiences is a set of audiences, which are the groups of peers that may see private fields. It has one bit for the
// owners of an entity, and one for each audience that the entity's kind names in a private= tag.
type Audiences uint16

// Owners is the audience of the peers that own an entity. They receive all of its private fields.
const Owners Audiences = 1

const maxAudiences = 15

func newKind(table *world.Table) *Kind {
	t := table.Plan()
	fault.Check(t.CheckEntity(plan.Sent))
	k := &Kind{Layout: wire.OwnLayout(table), Label: wire.Describe(t).Label, audiences: []string{""}}
	k.scalars.Width = len(k.Scalars)
	t.WalkFields(func(_ string, f *plan.Field) bool {
		if f.In(plan.Sent) {
			k.addAudience(f.Audience)
		}
		return f.In(plan.Sent)
	})
	k.gates = make([]Audiences, len(k.Blobs))
	for i, f := range k.Blobs {
		k.blobSet |= f.Set()
		if f.IsPersonal {
			k.Personal = append(k.Personal, f)
		}
		if f.Field.Private {
			k.gates[i] = k.WhoGets(f.Field)
			k.Gated |= k.gates[i]
		}
	}
	return k
}

// addAudience gives an audience name a bit unless it has one, and reports whether the name is new.
func (k *Kind) addAudience(name string) bool {
	if slices.Contains(k.audiences, name) {
		return false
	}
	if len(k.audiences) > maxAudiences {
		fault.Raise("%v has more than %d audiences in its private= tags; merge some", k.Table.Type(), maxAudiences)
	}
	k.audiences = append(k.audiences, name)
	return true
}

// Audience returns the bit of the named audience, or 0 if no field of the kind names it. The empty name means Owners.
func (k *Kind) Audience(name string) Audiences {
	if i := slices.Index(k.audiences, name); i >= 0 {
		return 1 << i
	}
	return 0
}

// WhoGets returns the audiences of a private field.
func (k *Kind) WhoGets(f *plan.Field) Audiences { return Owners | k.Audience(f.Audience) }

// Withholds reports whether the blob f must be withheld from a peer that belongs to the audiences in from.
func (k *Kind) Withholds(f *wire.Leaf, from Audiences) bool {
	gate := k.gates[f.Index]
	return gate != 0 && gate&from == 0
}
