package ids

// Splice returns a forest without the members for which isLeftOut is true. The arguments and the results are in the
// form that AppendFamilies gives. A member that is left out is replaced among its siblings by its own children, so its
// descendants stay below their nearest ancestor that is kept.
func Splice(families []Family, children []ID, isLeftOut func(ID) bool) (keptFamilies []Family, kept []ID) {
	below := map[ID][]ID{} // the children of each parent that is left out
	rest := children
	for _, f := range families {
		if isLeftOut(f.Parent) {
			below[f.Parent] = rest[:f.Len]
		}
		rest = rest[f.Len:]
	}
	kept = make([]ID, 0, len(children))
	var pending [][]ID // lists of siblings, the innermost last
	for _, f := range families {
		before := len(kept)
		if !isLeftOut(f.Parent) {
			pending = append(pending, children[:f.Len])
		}
		children = children[f.Len:]
		for len(pending) > 0 {
			siblings := &pending[len(pending)-1]
			if len(*siblings) == 0 {
				pending = pending[:len(pending)-1]
				continue
			}
			child := (*siblings)[0]
			*siblings = (*siblings)[1:]
			if isLeftOut(child) {
				pending = append(pending, below[child])
			} else {
				kept = append(kept, child)
			}
		}
		if len(kept) > before {
			keptFamilies = append(keptFamilies, Family{f.Parent, len(kept) - before})
		}
	}
	return keptFamilies, kept
}
