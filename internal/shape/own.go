package shape

import "cmp"

// finish works out the lists that look into embedded structs.
//
// Fields that share a name are all named by their paths, as in "Enemy.Speed" and
// ".Speed", so that one which is added never takes over what was saved for another.
// A field of package store keeps its name, since it was always there first.
func (s *Shape) finish() {
	type located struct {
		Field
		path  string
		stock bool
	}
	var all []located
	uses := map[string]int{}
	var add func(holder *Shape, outer Field, prefix string)
	add = func(holder *Shape, outer Field, prefix string) {
		for _, f := range holder.Fields {
			if f.Offset += outer.Offset; f.HoldsBase() {
				f.Tags = Tags{} // they are about the type
			}
			f.Tags.NoSave, f.Tags.NoSync = f.Tags.NoSave || outer.Tags.NoSave, f.Tags.NoSync || outer.Tags.NoSync
			switch path := cmp.Or(prefix, ".") + f.Name; {
			case f.Name == "_":
			case f.HoldsBase(), f.Embedded && sidecarFields(f.Shape) != nil:
				s.Flattened = append(append(s.Flattened, f.Name), f.Tags.Was...)
				add(f.Shape, f, prefix+f.Name+".")
			default:
				all = append(all, located{f, path, holder.Type.PkgPath() == storePath})
				uses[f.Name]++
			}
		}
	}
	add(s, Field{}, "")
	for _, f := range all {
		if uses[f.Name] > 1 && !f.stock {
			f.Name = f.path
		}
		s.Own = append(s.Own, f.Field)
	}
	s.Sidecars = sidecarFields(s)
}

func sidecarFields(s *Shape) (all []Field) {
	for _, f := range s.Fields {
		if f.Sidecar != nil {
			all = append(all, f)
		} else if f.Embedded {
			for _, inner := range sidecarFields(f.Shape) {
				inner.Offset += f.Offset
				all = append(all, inner)
			}
		}
	}
	return all
}
