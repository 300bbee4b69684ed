package read

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/outline"
	"github.com/entities/entities/internal/world"
)

// Peek returns the first entity of a save that has the wanted type, or is migrated to that type. It skips all other
// entities, and raises a fault if there is no such entity.
func (l *Loader) Peek(in save.Input, wanted *plan.Type) plan.Value {
	var builder *Builder
	if in.IsBinary() {
		builder = l.openBinarySave(in).peek(wanted)
	} else {
		builder = l.OpenJSON(in.ReadText(l.MaxBytes)).peek(wanted)
	}
	for row := range builder.Rows() {
		entity := l.EntityMigrations.Run(row.ID(), row.Value(), wanted)
		world.HeaderOf(entity).Set(row.ID())
		return entity
	}
	fault.Raise("the save has no %s", wanted.SavedName())
	return plan.Value{}
}

// leadsTo reports whether the entities that a file lists under a name load as a type.
func (l *Loader) leadsTo(name string, wanted *plan.Type) bool {
	t := l.newestNamed(name)
	return t != nil && l.EntityMigrations.Last(t) == wanted
}

// peek returns a builder with the wanted entity, or with none.
func (r *binaryReader) peek(wanted *plan.Type) *Builder {
	r.begin(&outline.Outline{})
	for range r.Count(minPairBytes) {
		r.Below(1) // the table's number in the base, which must be 0 since a save has no base
		head := r.tableHead()
		if r.loader.leadsTo(head.name, wanted) && len(head.owners) > 0 {
			head.owners = head.owners[:1]
			r.newTable(head)
			break
		}
		r.Skip(r.storedSchema(head), len(head.owners), r.concreteSchema)
	}
	return r.builder
}

// peek returns a builder with the wanted entity of a JSON save, or with none.
func (d *Document) peek(wanted *plan.Type) *Builder {
	if !d.IsSave() {
		fault.Damaged(`this is a level and not a save, since it has no key "slots"; use Load`)
	}
	d.Begin()
	r := &saveReader{Document: d}
	d.Within(func() {
		d.top.Read("slots", func() { save.ReadSections(&d.Reader).Read("compacted", r.readCompacted) })
		d.SeekEntities()
		for name := range d.Keys() {
			list := d.Next().Want(jsonc.List)
			var t *plan.Type
			if d.loader.leadsTo(name, wanted) {
				t = d.loader.entityType(name, d.versionOf(name), plan.Saved, d.adviseOnType)
			}
			if t == nil {
				d.SkipRest(list)
			} else if d.More(jsonc.List) {
				d.Note = d.Notes.Entities.PartOfType(name, t)
				r.row = d.Add(t)
				d.Entity(r.row.Value(), r)
				return
			}
		}
	})
	return d.Builder
}
