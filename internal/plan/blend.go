package plan

// Blend interpolates linearly: it moves each float in v towards the corresponding float in to. A share of 0 leaves v as
// it is, and a share of 1 goes all the way. Blend looks inside structs, arrays, columns, and the sidecars that both
// values have, but only at the fields in the scope Sent. Everything else stays as it is. It writes through column and
// sidecar pointers, so v must not share those values with any other value.
func (v Value) Blend(to Value, share float64) {
	switch kind := v.Type.Kind; {
	case !v.Type.HoldsFloats() || v.Absent() || to.Absent():
	case kind == Float32 || kind == Float64:
		if from := v.Float(); from != to.Float() { // two equal infinities would otherwise give NaN
			v.SetFloat(from + float64((to.Float()-from)*share))
		}
	case kind == Complex64 || kind == Complex128:
		v.Halves().blend(to.Halves(), share)
	case kind == Array:
		v.List().blend(to.List(), share)
	case v.Type.As(Sent).Kind == Struct:
		leaves := v.Type.Structure.Leaves(Sent)
		for i := range leaves {
			v.Field(&leaves[i]).Blend(to.Field(&leaves[i]), share)
		}
	}
}

func (l List) blend(to List, share float64) {
	for i := range l.Len {
		l.At(i).Blend(to.At(i), share)
	}
}
