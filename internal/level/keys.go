package level

import (
	"slices"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
)

// dialect is the save.Dialect of a level. This file has its keys, and shorthand.go its values.
type dialect struct{ *file }

// Route takes a field's saved name, then its json name, and then either with any '_', '-' and spaces.
func (dialect) Route(t *plan.Type, key string) save.Route {
	saved := save.SavedRoute(t, key)
	if saved != nil && !yieldsToJSONName(saved.Field(t), key) {
		return saved
	}
	tagged := save.FindRoute(t, func(t *plan.Type) []int { return save.MembersCalled(t, key, jsonName) })
	switch {
	case tagged != nil:
		return tagged
	case saved != nil:
		return saved
	}
	return save.FindRoute(t, func(t *plan.Type) []int { return save.MembersCalled(t, squeeze(key), squeezedNames) })
}

// yieldsToJSONName reports whether a key that is a field's saved name goes to one with that json name, if there is one.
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

func squeezedNames(f *plan.Field) (names []string) {
	for _, name := range slices.Concat([]string{f.Name}, jsonName(f), f.Tags.Was) {
		if squeezed := squeeze(name); squeezed != "" {
			names = append(names, squeezed)
		}
	}
	return names
}

// Member lets SkipUnknown pass over a key such as $comment, but not over what looks like a slip of the pen.
func (d dialect) Member(key string) bool {
	const reason = "unknown key; those that begin with $ are " + save.SchemaKey +
		" and, in an entity, " + likeKey + ", " + withoutKey + ", " + disabledKey + " and " + childrenKey
	const slips = 2
	if !strings.HasPrefix(key, "$") {
		return false
	}
	switch _, distance := nearest(key, slices.Values([]string{likeKey, withoutKey, disabledKey, childrenKey})); {
	case strings.EqualFold(key, save.SchemaKey):
		d.Skip()
	case distance <= slips:
		fault.Raise(reason)
	default:
		d.SkipUnknown(func() string { return reason + "; remove it" })
	}
	return true
}
