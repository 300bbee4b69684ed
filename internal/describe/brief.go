package describe

import (
	"fmt"
	"strings"

	"github.com/entities/entities/internal/plan"
)

// maxBriefArray is the longest array whose elements Brief spells.
const maxBriefArray = 64

// Brief formats the saved parts of a value on one line. Leaves are written in full, since two values may differ only in
// their last letter. For a slice or a map, Brief gives only the length.
func Brief(v plan.Value) string {
	switch t := v.Type; {
	case isLeaf(t):
		return Terminal.spell(v, noLimit)
	case t.Kind == plan.Struct:
		return briefStruct(v)
	case t.Kind == plan.Array && t.Len <= maxBriefArray:
		elements := make([]string, t.Len)
		for i := range elements {
			elements[i] = Brief(v.List().At(i))
		}
		return "[" + strings.Join(elements, " ") + "]"
	case t.Kind.CanBeNil() && v.IsNil():
		return "nil"
	case t.Kind == plan.Pointer:
		return "&" + Brief(v.Held())
	case t.Kind == plan.Interface:
		return v.Held().Type.SavedName() + "(" + Brief(v.Held()) + ")"
	}
	switch n := v.Reflect().Len(); n {
	case 0:
		return "empty"
	case 1:
		return "1 element"
	default:
		return fmt.Sprint(n, " elements")
	}
}

func briefStruct(v plan.Value) string {
	var fields []string
	for _, f := range v.Type.Stored(plan.Saved) {
		fields = append(fields, f.Name+": "+Brief(v.Field(&f)))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
