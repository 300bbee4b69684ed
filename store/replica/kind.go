package replica

import (
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// A kind is an entity type that a server sends.
type kind struct {
	*layout
	label  string
	values mem.Slab[scalar] // a row for each entity

	deep     []*leaf // the blobs that are neither strings nor flat
	personal []*leaf

	// audiences has the names that its private fields have been found to give, each at the place of its bit.
	audiences []string
	gates     []audiences // beside blobs: who gets a private one, and otherwise 0
	gated     audiences   // all of those together
}

// audiences has a bit for the owners of an entity, and one for each audience of its kind.
type audiences uint16

const owners audiences = 1

const maxAudiences = 15

func newKind(table *world.Table) *kind {
	t := table.Plan()
	fault.Check(t.CheckEntity(plan.Sent))
	d, adapter := describe(t), new(codec.Adapter)
	adapter.Match(d.name, d.schema, t)
	k := &kind{layout: newLayout(d, table, adapter), label: d.label, audiences: []string{""}}
	k.values.Width = len(k.scalars)
	t.WalkFields(func(_ string, f *plan.Field) bool {
		if f.In(plan.Sent) {
			k.addAudience(f.Audience)
		}
		return f.In(plan.Sent)
	})
	for _, f := range k.blobs {
		k.addBlob(f)
	}
	return k
}

// isFlat reports whether a leaf lies wholly in its entity, so that its encoding follows from those bytes and cannot
// fail.
func (f *leaf) isFlat() bool { return f.pool == nil && f.typ.Dense() }

func (k *kind) addBlob(f *leaf) {
	if !f.isText && !f.isFlat() {
		k.deep = append(k.deep, f)
	}
	if f.isPersonal {
		k.personal = append(k.personal, f)
	}
	var gate audiences
	if f.field.Private {
		gate = k.whoGets(f.field)
	}
	k.gates = append(k.gates, gate)
	k.gated |= gate
}

// addAudience reports whether the name is new.
func (k *kind) addAudience(name string) bool {
	if slices.Contains(k.audiences, name) {
		return false
	}
	if len(k.audiences) > maxAudiences {
		fault.Raise("%v has more than %d audiences in its private= tags; merge some", k.table.Type(), maxAudiences)
	}
	k.audiences = append(k.audiences, name)
	return true
}

// audience returns the bit of a name, or 0 if no field is for that.
func (k *kind) audience(name string) audiences {
	if i := slices.Index(k.audiences, name); i >= 0 {
		return 1 << i
	}
	return 0
}

// whoGets returns the audiences of a private field.
func (k *kind) whoGets(f *plan.Field) audiences { return owners | k.audience(f.Audience) }

// withholds reports whether a blob is kept from a peer that is in some audiences.
func (k *kind) withholds(f *leaf, from audiences) bool {
	gate := k.gates[f.index]
	return gate != 0 && gate&from == 0
}
