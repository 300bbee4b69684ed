package fragment

import (
	"slices"
	"strconv"
	"strings"

	"github.com/entities/entities/internal/plan"
)

// Tags holds the comma-separated words of a struct tag with the key "entity":
//
//	Mount *Mount `entity:"sidecar,was=Horse"`
//
// An entity type's base is the embedded field through which the type gets store.Entity. On the base, the words cap,
// name, was, v, nosave and nosync describe the whole type rather than the field:
//
//	type Enemy struct {
//		store.Actor `entity:"name=Monster,v=2"`
//	}
//
// A type that embeds Enemy does not inherit these words. There is one exception: if nosave or nosync keeps Enemy from
// being replicated, a type that embeds Enemy is not replicated either.
//
// A struct that is not an entity takes name, was and v on a blank field (_ struct{}). An unknown word is an error.
type Tags struct {
	Sidecar bool // sidecar: the pointer's value lives in a pool
	NoQuery bool // noquery: queries see neither the field nor its contents
	Extern  bool // extern: the field may hold pointers to entity structs, because they point outside the store
	NoSave  bool // nosave: left out of saves, diffs and replication
	NoSync  bool // nosync: left out of diffs and replication

	Cap  int      // cap=N: the initial capacity of the type's slice
	Name string   // name=N: what saves call the type
	Was  []string // was=N, any number of times: what older saves call the field or the type

	Column  bool // column: the pointer is never nil, and the values of all entities of the type lie in one slice
	Own     bool // own: the data behind the field's pointers or interfaces is saved and copied with the entity
	Version int  // v=N: the type's version in saves; 0 if it is not given, which counts as 1

	Private  bool    // private: package replica sends the field only to peers that own the entity (see Peer.Own)
	Audience string  // private=A: as private, but also sent to a peer whose Reveal("A", …) names the entity
	Step     float64 // step=X: package replica sends the field's floats rounded to a multiple of X

	// bynumber: saves hold the field's enums as numbers only, without the names that their String methods return. Use
	// it where those names can vary, as when they are translated.
	ByNumber bool
}

func publicTags(tags plan.Tags) Tags {
	tags.Was = slices.Clone(tags.Was)
	return Tags(tags)
}

// String returns the tags as they would be written.
func (t Tags) String() string {
	var words []string
	add := func(set bool, word string) {
		if set {
			words = append(words, word)
		}
	}
	add(t.Sidecar, "sidecar")
	add(t.Column, "column")
	add(t.Own, "own")
	add(t.NoQuery, "noquery")
	add(t.Extern, "extern")
	add(t.NoSave, "nosave")
	add(t.NoSync, "nosync")
	add(t.Private && t.Audience == "", "private")
	add(t.Audience != "", "private="+t.Audience)
	add(t.ByNumber, "bynumber")
	add(t.Step > 0, "step="+strconv.FormatFloat(t.Step, 'g', -1, 64))
	add(t.Cap > 0, "cap="+strconv.Itoa(t.Cap))
	add(t.Version > 0, "v="+strconv.Itoa(t.Version))
	add(t.Name != "", "name="+t.Name)
	for _, old := range t.Was {
		words = append(words, "was="+old)
	}
	return strings.Join(words, ",")
}
