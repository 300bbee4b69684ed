package main

import (
	"go/types"
	"slices"
)

// checkRefusals finds the entity types that would make the library panic at their first use. For each kind of report, a
// test shows that the library does panic.
func (c *checker) checkRefusals() {
	for _, entity := range c.entities {
		c.checkFieldsOf(entity)
	}
	for t := range c.stored {
		for _, f := range fieldsOf(t) {
			if f.Embedded() && is[*types.Pointer](f.Type()) && isEntity(pointee(f.Type())) && !isEntity(t) {
				c.report(f.Pos(), "the base %s is embedded as a pointer; embed it by value", f.Name())
			}
		}
	}
}

func (c *checker) checkFieldsOf(entity *types.Named) {
	var sidecars []field
	c.walk(entity, func(at site) bool {
		c.checkWords(at)
		if reason := c.refusalOf(at); reason != "" {
			c.report(at.pos, "%s: %s", at.Name(), reason)
		} else if c.isMeantToBeStored(entity) {
			c.checkEntityPointer(at)
		}
		if at.isManaged() && at.has("sidecar") && !at.nested {
			c.checkSecondSidecar(at, sidecars)
			sidecars = append(sidecars, at.field)
		}
		return true
	})
}

func (c *checker) checkSecondSidecar(at site, earlier []field) {
	i := slices.IndexFunc(earlier, func(f field) bool { return types.Identical(f.Type(), at.Type()) })
	if i >= 0 {
		c.report(at.pos, "%s is already a sidecar of type %s, and an entity can have only one; "+
			"give one of them a type of its own", earlier[i].Name(), c.spell(at.fragment()))
	}
}

// refusalOf returns why the library would refuse a field, usually because its tag does not suit its type. It returns ""
// if the field is acceptable.
func (c *checker) refusalOf(at site) string {
	parts := slices.Collect(partsOf(at.Type(), false))
	if slices.ContainsFunc(parts, isTypeParameter) {
		return ""
	}
	managed := at.has("sidecar") || at.has("column")
	basic, _ := at.Type().Underlying().(*types.Basic)
	isReference := libraryType(at.Type()) == "store.ID" || libraryType(at.Type()) == "store.Ref"
	switch {
	case !at.holdsBase() && (at.sets("cap") || (at.sets("v") || at.sets("name")) && at.Name() != "_"):
		return "cap=, name= and v= describe a whole type; " +
			"move them to the embedded field that is or holds store.Entity, or in another struct to a blank field"
	case at.isPrivate() && at.holdsBase():
		return "private is for a field; to hide a whole entity from a peer, leave it out of Peer.See"
	case at.sets("step") && basic != nil && basic.Info()&(types.IsFloat|types.IsComplex) == 0:
		return "step= rounds floats, and this is none; drop it"
	case at.has("own") && managed:
		return "a sidecar or a column is the entity's own already; " +
			"drop own here, and put it on the fields inside that need it"
	case at.has("own") && !slices.ContainsFunc(parts, points):
		return "own is for a pointer, an interface, or a slice, array or map of them; drop it here"
	case at.has("sidecar") && at.has("column"):
		return "a field is a column or a sidecar, not both; keep column if every entity has it"
	case managed && !is[*types.Pointer](at.Type()):
		return "a sidecar or column field must be a pointer; declare it as *" + c.spell(at.Type())
	case managed && !isTypeParameter(pointee(at.Type())) && points(at.fragment()):
		return "a sidecar or a column cannot be a pointer or an interface; wrap it in a struct"
	case managed && at.nested:
		return "the sidecar and column tags work only in the entity and the structs that it embeds; " +
			"embed the struct, or move the field to the entity"
	case at.Embedded() && !at.nested && isReference:
		return "an embedded ID or Ref would promote methods that hide the rest of the entity; give the field a name"
	}
	return ""
}

func (c *checker) checkEntityPointer(at site) {
	for t := range partsOf(at.Type(), at.has("own")) {
		if is[*types.Pointer](t) && isEntity(pointee(t)) && !at.extern {
			c.report(at.pos, "%s points at an entity, and would dangle after a Flush; keep a store.Ref[%s] or a store.ID, "+
				"or tag the field `entity:\"extern\"` if it points outside the store",
				at.Name(), c.spell(pointee(t)))
		}
	}
}
