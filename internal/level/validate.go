package level

import (
	"cmp"
	"slices"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/migrate"
)

// A complaint is an error from a value's Validate method. A complaint in a prefab is not yet a fault, because an entity
// that uses the prefab may complete the value. For example, a prefab may give only the Value of a gauge, and each of
// its variants the Max.
type complaint struct {
	path   string // the names of the fields that lead to the value, each followed by a dot
	err    error
	prefab *prefab // the prefab that the complaint is inherited from, or nil if it arose in this file
}

// Given implements bind.Dialect.
func (d dialect) Given(v plan.Value, at int) {
	e := d.reading
	if !v.Type.Validates && len(e.complaints) == 0 {
		return
	}
	path := pathOf(d.Fields())
	isWhole := v.Type.Kind != plan.Struct && !v.Type.Kind.IsOwner() // as opposed to overridden field by field
	e.withdraw(func(c complaint) bool { return c.path == path || isWhole && strings.HasPrefix(c.path, path) })
	err := v.Validate()
	isKnown := func(c complaint) bool { return c.path == path }
	if err != nil && !slices.ContainsFunc(e.complaints, isKnown) {
		d.Mark = at
		e.complaints = append(e.complaints, complaint{path: path, err: d.Locate(err)})
	}
}

// Replacing implements bind.Dialect.
func (d dialect) Replacing(v plan.Value, token jsonc.Token, by *migrate.Migration) {
	overrides := d.reading.prefab != nil
	if by != nil && overrides && !plan.Equal(plan.Saved, v, v.Type.New()) && d.IsPartial(token, v.Type) {
		fault.Raise("this is migrated to a %v, so it cannot change just a part of the prefab's; "+
			"give all of its fields, or bring the file up to date", by.New.Go)
	}
	d.withdrawAll()
}

// withdrawAll drops the inherited complaints about the value that is being read, and about its parts.
func (d dialect) withdrawAll() {
	if e := d.reading; len(e.complaints) > 0 {
		path := pathOf(d.Fields())
		e.withdraw(func(c complaint) bool { return strings.HasPrefix(c.path, path) })
	}
}

// withdraw drops the inherited complaints that isAbout selects. It is for values that the file has given again.
func (e *entity) withdraw(isAbout func(complaint) bool) {
	e.complaints = slices.DeleteFunc(e.complaints, func(c complaint) bool { return c.prefab != nil && isAbout(c) })
}

func pathOf(fields []*plan.Field) string {
	var path strings.Builder
	for _, f := range fields {
		path.WriteString(f.Name + ".")
	}
	return path.String()
}

// inherit returns the complaints of a prefab's member, for a copy.
func inherit(complaints []complaint, from *prefab) (inherited []complaint) {
	for _, c := range complaints {
		inherited = append(inherited, complaint{c.path, c.err, cmp.Or(c.prefab, from)})
	}
	return inherited
}

// refuseComplaints raises the first complaint that remains after the whole level has been read.
func (f *file) refuseComplaints() {
	for row := range f.Builder.Rows() {
		for _, c := range f.complaints[row] {
			if c.prefab != nil {
				fault.Raise("%s: %w", c.prefab.where(), c.err)
			}
			fault.Check(c.err)
		}
	}
}
