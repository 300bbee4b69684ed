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
// On the embedded field that is or holds store.Entity, the words cap, name, was, v,
// nosave and nosync describe the whole type, and a type that embeds that one
// does not inherit them, except that it is not sent if that one is not. Any other struct takes name, was and v on a
// blank field. An unknown word is an error.
type Tags struct {
	Sidecar bool // sidecar: the pointer's value lives in a pool
	NoQuery bool // noquery: queries see neither the field nor its contents
	Extern  bool // extern: the field's pointers to entities point outside the store
	NoSave  bool // nosave: left out of saves, diffs and replication
	NoSync  bool // nosync: left out of diffs and replication

	Cap  int      // cap=N: the type's first capacity
	Name string   // name=N: what saves call the type
	Was  []string // was=N, any number of times: names in older saves

	Column  bool // column: the pointer is never nil, and the values of all entities of the type lie in one slice
	Own     bool // own: the field's pointers or interfaces own what they hold, so it is saved and copied with the entity
	Version int  // v=N: the type's version in saves; 0 if it is not given, which counts as 1

	Private  bool    // private: package replica sends it only to a peer whose Own names the entity
	Audience string  // private=A: it is Private, but also goes to a peer whose Reveal("A", …) names the entity
	Step     float64 // step=X: package replica sends the field's floats rounded to a multiple of X

	ByNumber bool // bynumber: saves do not note the names of the field's enums, whose String may be translated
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
