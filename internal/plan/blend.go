package plan

// Blend moves each float in a value a share of the way to its like in another. It goes through structs, arrays, columns
// and the sidecars that both have. All else stays as it is. The value must share none of those with any other.
func (v Value) Blend(to Value, share float64) {
	switch kind := v.Type.Kind; {
	case !v.Type.HoldsFloats() || v.Absent() || to.Absent():
	case kind == Float32 || kind == Float64:
		if from := v.Float(); from != to.Float() { // an infinity that stays is no NaN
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
