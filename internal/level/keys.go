package level

import (
	"slices"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/bind"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/save/read"
)

// dialect is the bind.Dialect of a level. This file has its matching of keys, shorthand.go has its extra forms of
// values, and validate.go has its validation.
type dialect struct{ *file }

// Route implements bind.Dialect.
func (dialect) Route(t *plan.Type, key string) (names.Route, bool) { return findRoute(t, key), false }

// findRoute finds the field that a key names. It tries the saved names first, then the names in json tags, and then
// both again with every '_', '-' and space ignored, so that "max_speed" finds MaxSpeed.
func findRoute(t *plan.Type, key string) names.Route {
	saved := names.SavedRoute(t, key)
	if saved != nil && !yieldsToJSONName(saved.Field(t), key) {
		return saved
	}
	tagged := names.FindRoute(t, func(t *plan.Type) []int { return names.MembersCalled(t, key, jsonName) })
	switch {
	case tagged != nil:
		return tagged
	case saved != nil:
		return saved
	}
	return names.FindRoute(t, func(t *plan.Type) []int { return names.MembersCalled(t, squeeze(key), squeezedNames) })
}

// yieldsToJSONName reports whether a key that matches the saved name of f should go to another field instead, if that
// field has the key as its json name. For example, "id" goes to a field tagged `json:"id"`, and not to the entity's ID.
func yieldsToJSONName(f *plan.Field, key string) bool {
	return f.OwnID && key != f.Name || f.JSONOmits || !f.In(plan.Saved)
}

func jsonName(f *plan.Field) []string {
	if f.JSONName == "" {
		return nil
	}
	return []string{f.JSONName}
}

var squeeze = strings.NewReplacer("_", "", "-", "", " ", "").Replace

func squeezedNames(f *plan.Field) (all []string) {
	for _, name := range slices.Concat([]string{f.Name}, jsonName(f), f.Tags.Was) {
		if squeezed := squeeze(name); squeezed != "" {
			all = append(all, squeezed)
		}
	}
	return all
}

// Unknown implements bind.Dialect. Its messages are for a designer, who has most likely made a typo.
func (d dialect) Unknown(_ *bind.Binder, in *plan.Type, key string) {
	switch {
	case in.Kind == plan.Interface:
		d.SkipUnknown(func() string {
			return explainUnknown("concrete type "+fault.Quote(key), key, d.library.Concretes.Names())
		})
	case strings.HasPrefix(key, "$"):
		d.unknownDirective(key)
	default:
		d.SkipUnknown(func() string { return explainUnknown("field", key, names.Keys(in, d.Scope)) })
	}
}

func adviseOnType(name string, known []string) string {
	if names.Suggest(name, known) == "" {
		return read.AdviseProgrammer(name, known)
	}
	return explainUnknown("type "+fault.Quote(name), name, known)
}

func explainUnknown(what, name string, known []string) string {
	return "unknown " + what + names.Suggest(name, known) + "; use one of " + fault.Choices(known)
}

// unknownDirective handles an unknown key that begins with $. The option SkipUnknown may skip a key such as $comment. A
// key that looks like a typo of a real directive, such as $lke, is always refused.
func (d dialect) unknownDirective(key string) {
	const reason = "unknown key; those that begin with $ are " + save.SchemaKey +
		" and, in an entity, " + likeKey + ", " + withoutKey + ", " + disabledKey + " and " + childrenKey
	const slips = 2
	switch _, distance := names.Nearest(key, slices.Values([]string{likeKey, withoutKey, disabledKey, childrenKey})); {
	case strings.EqualFold(key, save.SchemaKey):
		d.Skip()
	case distance <= slips:
		fault.Raise(reason)
	default:
		d.SkipUnknown(func() string { return reason + "; remove it" })
	}
}
