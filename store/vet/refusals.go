package main

import (
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// checkRefusals finds the entity types that the library would panic on at their first use. A test shows that it does on each kind.
func (c *checker) checkRefusals() {
	for _, entity := range c.entities {
		var sidecars []field
		c.walk(entity, func(at site) bool {
			c.checkWords(at)
			if reason := c.refusalOf(at); reason != "" {
				c.report(at.pos, "%s: %s", at.Name(), reason)
			} else if c.isMeantToBeStored(entity) {
				c.checkEntityPointer(at)
			}
			if at.isManaged() && at.has("sidecar") && !at.nested {
				if i := slices.IndexFunc(sidecars, func(f field) bool { return types.Identical(f.Type(), at.Type()) }); i >= 0 {
					c.report(at.pos, "%s is already a sidecar of type %s, and an entity can have only one; give one of them a type of its own", sidecars[i].Name(), c.spell(at.fragment()))
				}
				sidecars = append(sidecars, at.field)
			}
			return true
		})
	}
	for t := range c.stored {
		for _, f := range fieldsOf(t) {
			if f.Embedded() && is[*types.Pointer](f.Type()) && isEntity(pointee(f.Type())) && !isEntity(t) {
				c.report(f.Pos(), "the base %s is embedded as a pointer; embed it by value", f.Name())
			}
		}
	}
}

var (
	switches = []string{"sidecar", "column", "own", "noquery", "extern", "nosave", "nosync", "private"}
	settings = map[string]func(value string) bool{
		"was": func(value string) bool { return value != "" }, "name": func(value string) bool { return value != "" },
		"v": isCount, "cap": isCount,
		"step": func(value string) bool {
			step, err := strconv.ParseFloat(value, 64)
			return err == nil && step >= 1e-30 && step <= 1e30
		},
	}
)

func isCount(value string) bool {
	n, err := strconv.ParseInt(value, 10, 32)
	return err == nil && n > 0
}

func (c *checker) checkWords(at site) {
	if _, found := reflect.StructTag(at.tag).Lookup("entity"); !found && strings.Contains(" "+at.tag, " entity:") {
		c.report(at.pos, "%s: the tag is malformed; write it as `entity:\"word,word\"`", at.Name())
	}
	for _, word := range at.words() {
		key, value, _ := strings.Cut(word, "=")
		switch valid := settings[key]; {
		case slices.Contains(switches, word), valid != nil && valid(value):
		case valid != nil:
			c.report(at.pos, "%s: the tag word %q needs a value, as in was=Old, name=New, v=2, cap=1024 or step=0.01", at.Name(), word)
		default:
			meant := slices.DeleteFunc(slices.Clone(switches), func(known string) bool { return slips(strings.ToLower(word), known) > min(2, len(known)/3) })
			if len(meant) == 1 {
				c.reportWithFix(at.pos, c.wordFix(at.field, word, meant[0]), "%s: unknown tag word %q; write %s", at.Name(), word, meant[0])
			} else {
				c.report(at.pos, "%s: unknown tag word %q; use %s, step=X, was=Old, name=New, v=N or cap=N", at.Name(), word, strings.Join(switches, ", "))
			}
		}
	}
}

// slips returns how many letters must be added, dropped, changed or swapped to turn one word into another.
func slips(a, b string) int {
	table := make([][]int, len(a)+1)
	for i := range table {
		table[i] = make([]int, len(b)+1)
		for j := range table[i] {
			switch {
			case i == 0 || j == 0:
				table[i][j] = i + j
			case a[i-1] == b[j-1]:
				table[i][j] = table[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				table[i][j] = 1 + min(table[i-2][j-2], table[i-1][j], table[i][j-1])
			default:
				table[i][j] = 1 + min(table[i-1][j-1], table[i-1][j], table[i][j-1])
			}
		}
	}
	return table[len(a)][len(b)]
}

func (c *checker) wordFix(f field, word, meant string) *analysis.SuggestedFix {
	declared := c.declarationOf(f)
	if declared == nil || declared.Tag == nil || strings.Count(declared.Tag.Value, word) != 1 {
		return nil
	}
	from := declared.Tag.Pos() + token.Pos(strings.Index(declared.Tag.Value, word))
	return newFix("Write "+meant, replace(from, from+token.Pos(len(word)), meant))
}

func (f field) sets(key string) bool {
	return slices.ContainsFunc(f.words(), func(word string) bool { return strings.HasPrefix(word, key+"=") })
}

// refusalOf returns why a field's words do not suit it, or "".
func (c *checker) refusalOf(at site) string {
	managed, holds := at.has("sidecar") || at.has("column"), false
	basic, _ := at.Type().Underlying().(*types.Basic)
	for t := range partsOf(at.Type(), false) {
		if _, generic := types.Unalias(t).(*types.TypeParam); generic {
			return ""
		}
		holds = holds || is[*types.Pointer](t) || is[*types.Interface](t)
	}
	_, generic := types.Unalias(pointee(at.Type())).(*types.TypeParam)
	switch {
	case !at.holdsBase() && (at.sets("cap") || at.sets("v") || at.sets("name") && at.Name() != "_"):
		return "cap=, name= and v= describe a whole type; move them to the embedded field that is or holds store.Entity"
	case at.has("private") && at.holdsBase():
		return "private is for a field; to hide a whole entity from a peer, leave it out of Peer.See"
	case at.sets("step") && basic != nil && basic.Info()&(types.IsFloat|types.IsComplex) == 0:
		return "step= rounds floats, and this is none; drop it"
	case at.has("own") && managed:
		return "a sidecar or a column is the entity's own already; drop own here, and put it on the fields inside that need it"
	case at.has("own") && !holds:
		return "own is for a pointer, an interface, or a slice, array or map of them; drop it here"
	case at.has("sidecar") && at.has("column"):
		return "a field is a column or a sidecar, not both; keep column if every entity has it"
	case managed && !is[*types.Pointer](at.Type()):
		return "a sidecar or column field must be a pointer; declare it as *" + c.spell(at.Type())
	case managed && !generic && (is[*types.Pointer](at.fragment()) || is[*types.Interface](at.fragment())):
		return "a sidecar or a column cannot be a pointer or an interface; wrap it in a struct"
	case managed && at.nested:
		return "the sidecar and column tags work only in the entity and the structs that it embeds; embed the struct, or move the field to the entity"
	case at.Embedded() && !at.nested && (libraryType(at.Type()) == "store.ID" || libraryType(at.Type()) == "store.Ref"):
		return "an embedded ID or Ref would promote methods that hide the rest of the entity; give the field a name"
	}
	return ""
}

func (c *checker) checkEntityPointer(at site) {
	for t := range partsOf(at.Type(), at.has("own")) {
		if is[*types.Pointer](t) && isEntity(pointee(t)) && !at.extern {
			c.report(at.pos, "%s points at an entity, and would dangle after a Flush; keep a store.Ref[%s] or a store.ID, or tag the field `entity:\"extern\"` if it points outside the store",
				at.Name(), c.spell(pointee(t)))
		}
	}
}
